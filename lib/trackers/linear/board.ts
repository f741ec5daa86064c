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
  /** The first team of LO_TEAM, and its ready column. New tickets go there unless something names another. */
  team: Team;
  readyId: string;
  otherTeams?: OwnTeam[];
  /** The teams on whose tickets we can be called. */
  teamIds: string[];
  /** Where a ticket of each team goes. */
  moves: Record<string, { working?: string; review?: string }>;
  tiers: string[][];
  /** Null lets every full member steer. */
  steerers: string[] | null;
}

/** A team whose tickets are taken. */
export interface OwnTeam {
  team: Team;
  readyId: string;
}

export function ownTeams({ team, readyId, otherTeams = [] }: Board): OwnTeam[] {
  return [{ team, readyId }, ...otherTeams];
}

export function readyColumnOf(board: Board, teamId: string | undefined): string | undefined {
  return ownTeams(board).find(({ team }) => team.id === teamId)?.readyId;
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

/** A setting may list several names. A name that holds a comma itself is tried whole first. */
export const namesIn = (value: string): string[] =>
  [value, ...value.split(',').map((name) => name.trim())].filter(Boolean);

export function findTeams(value: string, teams: Team[]): Team[] {
  const names = teams.some(({ name }) => same(name, value)) ? [value] : namesIn(value).slice(1);
  return [...new Set(names.map((name) => findTeam('LO_TEAM', name, teams)))];
}

function namedTeams({ LO_TEAM, LO_PREFIX }: BoardSettings, teams: Team[]): [Team, ...Team[]] {
  const named = LO_TEAM ? findTeams(LO_TEAM, teams) : [];
  const prefixed = LO_PREFIX ? findTeam('LO_PREFIX', LO_PREFIX, teams) : undefined;
  if (prefixed && named.length > 0 && !named.includes(prefixed)) {
    throw new UsageError(
      `LO_TEAM is ${named.map(showTeam).join(', ')}, but LO_PREFIX is ${showTeam(prefixed)}. Either one is enough`,
    );
  }
  const [first = prefixed, ...others] = named;
  if (!first) throw new UsageError(`LO_TEAM is not set. The choices are: ${teams.map(showTeam).join(', ')}`);
  return [first, ...others];
}

/** Of the names in a setting, the first that this team has a column for. */
function columnNamed(value: string, columns: Column[]): Column | undefined {
  return namesIn(value).flatMap((name) => columns.filter((column) => same(column.name, name)))[0];
}

/** Checks that a team has the columns that the settings name, and returns its ready column. */
function checkColumns(settings: BoardSettings, columns: Column[], inTeam: string): string {
  const find = (setting: string, value: string): string => {
    const wanted = columnNamed(value, columns)?.name ?? value;
    return pick(
      setting + inTeam,
      wanted,
      columns,
      ({ name }) => [name],
      ({ name }) => name,
    ).id;
  };
  const readyId = find('LO_READY_STATUS', settings.LO_READY_STATUS);
  const workingId = find('LO_WORKING_STATUS', settings.LO_WORKING_STATUS);
  const reviewId = settings.LO_REVIEW_STATUS && find('LO_REVIEW_STATUS', settings.LO_REVIEW_STATUS);
  if (readyId === workingId || readyId === reviewId) {
    const other = readyId === workingId ? 'LO_WORKING_STATUS' : 'LO_REVIEW_STATUS';
    throw new UsageError(
      `LO_READY_STATUS and ${other} are both "${settings.LO_READY_STATUS}"${inTeam}. Name two columns`,
    );
  }
  return readyId;
}

export function resolveBoard(settings: BoardSettings, { me, teams, columns, people }: Directory): Board {
  const named = namedTeams(settings, teams);
  const scope = [...named, ...settings.LO_TEAM_KEYS.map((key) => findTeam('LO_TEAM_KEYS', key, teams))];
  const columnsOf = ({ id }: Team): Column[] => columns.filter((column) => column.team.id === id);
  const persons = (setting: 'LO_TIER1' | 'LO_TIER2' | 'LO_LINEAR_USERS'): string[] =>
    settings[setting].map((value) => {
      if (same(value, 'me') && me.app) {
        throw new UsageError(
          `${setting} contains "me", which does not name a person when the orchestrator runs as a Linear agent. Write your name or email`,
        );
      }
      if (same(value, 'me')) return me.id;
      return pick(setting, value, people, (one) => [one.displayName, one.name, one.email], showPerson).id;
    });

  const [first, ...otherTeams] = named.map((team): OwnTeam => {
    return { team, readyId: checkColumns(settings, columnsOf(team), named.length > 1 ? ` for ${showTeam(team)}` : '') };
  });
  if (settings.LO_TIER1.length === 0) {
    const choices = people.slice(0, CHOICES_SHOWN).map((person) => oneLine(person.displayName));
    throw new UsageError(
      `LO_TIER1 is not set. It says whose tickets are taken. The choices are: ${me.app ? '' : 'me, '}${choices.join(', ')}`,
    );
  }

  const movesOf = (one: Team): Board['moves'][string] => {
    const firstStarted = columnsOf(one).find((column) => column.type === 'started')?.id;
    return {
      working: columnNamed(settings.LO_WORKING_STATUS, columnsOf(one))?.id ?? firstStarted,
      review: columnNamed(settings.LO_REVIEW_STATUS ?? 'In Review', columnsOf(one))?.id,
    };
  };
  return {
    me: me.displayName,
    ...(me.app && { agent: { id: me.id, mentions: [`@${me.displayName}`, ...(me.url ? [me.url] : [])] } }),
    ...(first as OwnTeam),
    ...(otherTeams.length > 0 && { otherTeams }),
    teamIds: scope.map(({ id }) => id),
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

export function columnKindOf(board: Board, state: { id: string; type: string }): ColumnKind {
  const moves = Object.values(board.moves);
  if (ownTeams(board).some(({ readyId }) => readyId === state.id)) return 'ready';
  if (moves.some(({ working }) => working === state.id)) return 'working';
  if (moves.some(({ review }) => review === state.id)) return 'review';
  return PLACES[state.type] ?? 'elsewhere';
}
