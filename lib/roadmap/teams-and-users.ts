import type { LinearDocument } from '@linear/sdk';
import { UsageError } from '../domain/errors.ts';
import { oneLine } from '../text/format.ts';
import { isUuid, onlyMatch, sameName, unknownNameError } from './names.ts';
import type { Planner } from './planner.ts';
import { type Connection, type Nodes, PAGE_INFO, readAll } from './requests.ts';

export interface Status {
  id: string;
  name: string;
  type: string;
  position: number;
}

export interface Team {
  id: string;
  key: string;
  name: string;
  /** In the order of the board. */
  statuses: Status[];
}

export interface Workspace {
  id: string;
  name: string;
  url: string;
  teams: { id: string; key: string; name: string; isDefault: boolean; statuses: string[] }[];
}

const BOARD_ORDER = ['triage', 'backlog', 'unstarted', 'started', 'completed', 'canceled', 'duplicate'];

const TEAMS = `query PlanningTeams($after: String) {
  teams(first: 25, after: $after) {
    nodes { id key name states(first: 100) { nodes { id name type position } } }
    ${PAGE_INFO}
  }
}`;

export async function readTeams({ api }: Planner): Promise<Team[]> {
  type Data = { teams: Connection<Omit<Team, 'statuses'> & { states: Nodes<Status> }> };
  const teams = await readAll(async (after) => (await api.request<Data>(TEAMS, { after })).teams);
  const inBoardOrder = (a: Status, b: Status): number =>
    BOARD_ORDER.indexOf(a.type) - BOARD_ORDER.indexOf(b.type) || a.position - b.position;
  return teams.map(({ states, ...team }) => ({ ...team, statuses: states.nodes.toSorted(inBoardOrder) }));
}

export async function readWorkspace(planner: Planner): Promise<Workspace> {
  const organization = await planner.api.sdk.organization;
  const teams = (await readTeams(planner)).map(({ statuses, ...team }) => ({
    ...team,
    isDefault: team.id === planner.defaults.teamId,
    statuses: statuses.map((status) => status.name),
  }));
  return { id: organization.id, name: organization.name, url: `https://linear.app/${organization.urlKey}`, teams };
}

/** By key, name or id. Without one: the configured team, or the workspace's only team. */
export async function findTeam(planner: Planner, reference: string | undefined): Promise<Team> {
  const teams = await readTeams(planner);
  const describe = (team: Team): string => `${team.name} (${team.key})`;
  const wanted = reference ?? planner.defaults.teamId ?? (teams.length === 1 ? teams[0]?.id : undefined);
  if (!wanted) throw new UsageError(`team is missing. Give one of: ${teams.map(describe).join(', ')}`);
  const named = teams.filter((team) => sameName(team.name, wanted));
  const team =
    teams.find(({ id, key }) => id === wanted || sameName(key, wanted)) ?? onlyMatch('team', wanted, named, describe);
  if (!team) throw unknownNameError('team', wanted, 'the workspace', teams.map(describe));
  return team;
}

export function findStatus(team: Team, reference: string, field = 'status'): Status {
  const status = team.statuses.find(({ id, name }) => id === reference || sameName(name, reference));
  if (status) return status;
  const names = team.statuses.map(({ name }) => name);
  throw unknownNameError(field, reference, team.name, names);
}

export function firstStatus(team: Team, type: 'backlog' | 'started'): Status {
  const status = team.statuses.find((other) => other.type === type);
  if (!status) throw new UsageError(`${team.name} has no status of the kind "${type}". Add one in Linear.`);
  return status;
}

/** Linear cannot create an issue with its blockers, so it starts unassigned in this status, which the gate ignores. */
export function initialStatus({ defaults }: Planner, team: Team): Status {
  return firstStatus(team, defaults.takesUnassignedBacklog ? 'started' : 'backlog');
}

function userFilter(reference: string): LinearDocument.UserFilter {
  if (sameName(reference, 'me')) return { isMe: { eq: true } };
  if (isUuid(reference)) return { id: { eq: reference } };
  const same = { eqIgnoreCase: reference.replace(/^@/, '') };
  return { or: [{ displayName: same }, { name: same }, { email: same }] };
}

export async function findUserId({ api }: Planner, reference: string): Promise<string> {
  const users = await api.sdk.users({ filter: userFilter(reference) });
  const user = onlyMatch('assignee', reference, users.nodes, ({ email }) => email);
  if (user?.app && sameName(reference, 'me')) {
    throw new UsageError(
      'assignee is "me", which is the agent and no person. Give a display name, full name or email.',
    );
  }
  if (user) return user.id;
  throw new UsageError(
    `assignee is "${oneLine(reference)}", but no active member is. Give a display name, full name, email or "me".`,
  );
}
