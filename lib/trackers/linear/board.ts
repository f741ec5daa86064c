import { UsageError } from '../../domain/errors.ts';
import type { ColumnKind } from '../../domain/ticket.ts';
import { oneLine } from '../../text/format.ts';
import type { Column, Directory, Person, Team } from './directory.ts';

export interface BoardSettings {
  LO_TEAM?: string;
  LO_PREFIX?: string;
  LO_TEAM_KEYS: string[];
  LO_TIER1: string[];
  LO_TIER2: string[];
  LO_LINEAR_USERS: string[];
  LO_READY_STATUS: string;
  LO_WORKING_STATUS: string;
  LO_REVIEW_STATUS?: string;
}

/** The settings' names, turned into Linear's ids. */
export interface Board {
  me: string;
  /** Set if we write as an OAuth app. `mentions` are the ways in which a mention of it can read. */
  agent?: { id: string; mentions: string[] };
  team: Team;
  /** The teams on whose tickets we can be called. */
  teamIds: string[];
  readyId: string;
  /** Where a ticket of each team goes. */
  moves: Record<string, { working?: string; review?: string }>;
  tiers: string[][];
  /** Null lets every full member steer. */
  steerers: string[] | null;
}

/** Enough to spot the right one; a large workspace would fill the screen. */
const CHOICES_SHOWN = 40;

/** A name that was copied from a web page may hold a no-break space, which no error message could show. */
const folded = (name: string): string => name.normalize('NFKC').toLowerCase();
const same = (a: string, b: string): boolean => folded(a) === folded(b);

function pick<T>(setting: string, value: string, among: T[], names: (one: T) => string[], show: (one: T) => string): T {
  const fitting = among.filter((one) => names(one).some((name) => same(name, value)));
  const [only, second] = fitting;
  if (only && !second) return only;
  const choices = only ? fitting : among;
  const more = choices.length > CHOICES_SHOWN ? `, and ${choices.length - CHOICES_SHOWN} more` : '';
  const list =
    choices
      .slice(0, CHOICES_SHOWN)
      .map((one) => oneLine(show(one)))
      .join(', ') + more;
  const problem = only
    ? `which fits more than one: ${list}. Use a name that only one has`
    : `but the choices are: ${list}`;
  throw new UsageError(`${setting} is "${value}", ${problem}`);
}

export const showTeam = (team: Team): string => `${team.name} (${team.key})`;
export const showPerson = (person: Person): string => `${person.name} (${person.displayName}, ${person.email})`;

export function findTeam(setting: string, value: string, teams: Team[]): Team {
  return pick(setting, value, teams, (team) => [team.name, team.key, `${team.key}-`], showTeam);
}

function ownTeam({ LO_TEAM, LO_PREFIX }: BoardSettings, teams: Team[]): Team {
  const named = LO_TEAM ? findTeam('LO_TEAM', LO_TEAM, teams) : undefined;
  const prefixed = LO_PREFIX ? findTeam('LO_PREFIX', LO_PREFIX, teams) : undefined;
  if (named && prefixed && named !== prefixed) {
    throw new UsageError(`LO_TEAM is ${showTeam(named)}, but LO_PREFIX is ${showTeam(prefixed)}. Either one is enough`);
  }
  const team = named ?? prefixed;
  if (!team) throw new UsageError(`LO_TEAM is not set. The choices are: ${teams.map(showTeam).join(', ')}`);
  return team;
}

export function resolveBoard(settings: BoardSettings, { me, teams, columns, people }: Directory): Board {
  const team = ownTeam(settings, teams);
  const scope = [team, ...settings.LO_TEAM_KEYS.map((key) => findTeam('LO_TEAM_KEYS', key, teams))];
  const columnsOf = ({ id }: Team): Column[] => columns.filter((column) => column.team.id === id);
  const ownColumn = (setting: string, value: string): string =>
    pick(
      setting,
      value,
      columnsOf(team),
      ({ name }) => [name],
      ({ name }) => name,
    ).id;
  const persons = (setting: 'LO_TIER1' | 'LO_TIER2' | 'LO_LINEAR_USERS'): string[] =>
    settings[setting].map((value) => {
      if (same(value, 'me') && me.app) {
        throw new UsageError(
          `${setting} holds "me", which is nobody when it runs as an agent. Write your name or email`,
        );
      }
      if (same(value, 'me')) return me.id;
      return pick(setting, value, people, (one) => [one.displayName, one.name, one.email], showPerson).id;
    });

  const readyId = ownColumn('LO_READY_STATUS', settings.LO_READY_STATUS);
  const workingId = ownColumn('LO_WORKING_STATUS', settings.LO_WORKING_STATUS);
  const reviewId = settings.LO_REVIEW_STATUS && ownColumn('LO_REVIEW_STATUS', settings.LO_REVIEW_STATUS);
  if (readyId === workingId || readyId === reviewId) {
    const other = readyId === workingId ? 'LO_WORKING_STATUS' : 'LO_REVIEW_STATUS';
    throw new UsageError(`LO_READY_STATUS and ${other} are both "${settings.LO_READY_STATUS}". Name two columns`);
  }
  if (settings.LO_TIER1.length === 0) {
    const choices = people.slice(0, CHOICES_SHOWN).map((person) => oneLine(person.displayName));
    throw new UsageError(
      `LO_TIER1 is not set. It says whose tickets are taken. The choices are: ${me.app ? '' : 'me, '}${choices.join(', ')}`,
    );
  }

  const movesOf = (one: Team): Board['moves'][string] => {
    const named = (name: string): string | undefined => columnsOf(one).find((column) => same(column.name, name))?.id;
    const firstStarted = columnsOf(one).find((column) => column.type === 'started')?.id;
    return {
      working: named(settings.LO_WORKING_STATUS) ?? firstStarted,
      review: named(settings.LO_REVIEW_STATUS ?? 'In Review'),
    };
  };
  return {
    me: me.displayName,
    ...(me.app && { agent: { id: me.id, mentions: [`@${me.displayName}`, ...(me.url ? [me.url] : [])] } }),
    team,
    teamIds: scope.map(({ id }) => id),
    readyId,
    moves: Object.fromEntries(scope.map((one) => [one.id, movesOf(one)])),
    tiers: [persons('LO_TIER1'), persons('LO_TIER2')],
    steerers: settings.LO_LINEAR_USERS.length > 0 ? persons('LO_LINEAR_USERS') : null,
  };
}

const PLACES: Record<string, ColumnKind> = {
  backlog: 'backlog',
  completed: 'done',
  canceled: 'cancelled',
  duplicate: 'cancelled',
};

export const CLOSED_TYPES = ['completed', 'canceled', 'duplicate'];

export function columnKindOf(board: Board, teamId: string, state: { id: string; type: string }): ColumnKind {
  if (state.id === board.readyId) return 'ready';
  if (state.id === board.moves[teamId]?.working) return 'working';
  if (state.id === board.moves[teamId]?.review) return 'review';
  return PLACES[state.type] ?? 'elsewhere';
}
