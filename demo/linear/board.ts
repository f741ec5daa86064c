import { randomBytes, randomUUID } from 'node:crypto';
import type {
  Attachment,
  Authorship,
  Comment,
  Entity,
  Issue,
  Label,
  Project,
  ProjectStatus,
  State,
  StateType,
  Team,
  User,
  Workspace,
} from './records.ts';
import {
  editIssue,
  insertComment,
  insertIssue,
  labelsOf,
  newEntity,
  oneOfEachGroup,
  relate,
  slug,
} from './workspace.ts';

const DEFAULT_COLUMNS: Column[] = [
  { name: 'Backlog', type: 'backlog' },
  { name: 'Todo', type: 'unstarted' },
  { name: 'In Progress', type: 'started' },
  { name: 'In Review', type: 'started' },
  { name: 'Done', type: 'completed' },
  { name: 'Canceled', type: 'canceled' },
];

type Column = { name: string; type: StateType };
export type UserSeed = { name: string } & Partial<Pick<User, 'displayName' | 'email' | 'active' | 'guest' | 'app'>>;

/** A column is given with its type, or by the name of a default column. */
export interface TeamSeed {
  name: string;
  key: string;
  states?: (string | Column)[];
}

/** `bot` and `external` are the name of an integration or an outside person, or `true` for any name. */
interface Origin {
  createdAt?: number;
  bot?: string | boolean;
  external?: string | boolean;
}

/** A label exactly as it is stored, so `{ name: 'repo:api' }` is a plain label with a colon in its name. */
export interface LabelSeed {
  name: string;
  group?: string;
  /** An issue may have several labels of this group. */
  isMultiSelect?: boolean;
  /** It belongs to the workspace, and not to the issue's team. */
  isShared?: boolean;
}

/** Columns, labels and projects go by name; a label or a project that does not exist yet is made. */
export interface IssueChanges
  extends Partial<Pick<Issue, 'title' | 'description' | 'assignee' | 'delegate' | 'priority' | 'parent'>> {
  state?: string;
  labels?: (string | LabelSeed)[];
  project?: string | null;
  archived?: boolean;
}

export interface IssueSeed extends IssueChanges, Origin {
  team: Team;
  title: string;
  creator?: User | null;
  blockedBy?: Issue[];
  attachments?: (Pick<Attachment, 'title' | 'url' | 'creator'> & Partial<Pick<Attachment, 'metadata'>>)[];
}

export type CommentSeed = Origin & { parent?: Comment; quotedText?: string };

export function addUser(workspace: Workspace, seed: UserSeed): User {
  const { name, active = true, guest = false, app = false } = seed;
  const { displayName = slug(name.split(' ')[0] ?? name), email = `${displayName}@example.com` } = seed;
  const key = `lin_api_${randomBytes(20).toString('hex')}`;
  const user = { ...newEntity(workspace), name, displayName, email, active, guest, app, key, gitHubUserId: null };
  workspace.users.push(user);
  return user;
}

export function addTeam(workspace: Workspace, { name, key, states = DEFAULT_COLUMNS }: TeamSeed): Team {
  const team: Team = { ...newEntity(workspace), name, key, states: [], issueCount: 0 };
  team.states = states.map((state, position) => {
    const column = typeof state === 'string' ? named(DEFAULT_COLUMNS, state) : state;
    return { ...newEntity(workspace), ...column, position, team };
  });
  workspace.teams.push(team);
  return team;
}

export function addIssue(workspace: Workspace, seed: IssueSeed): Issue {
  const { team, title, creator = null, createdAt, blockedBy = [] } = seed;
  const state = named(team.states, seed.state ?? 'Todo');
  const given = { ...toChanges(workspace, team, seed), ...authorship(seed), team, title, state, creator, createdAt };
  const issue = insertIssue(workspace, given);
  for (const attachment of seed.attachments ?? []) {
    issue.attachments.push({ ...newEntity(workspace), subtitle: null, metadata: {}, ...attachment, issue });
  }
  for (const blocker of blockedBy) relate(workspace, { type: 'blocks', issue: blocker, relatedIssue: issue });
  return issue;
}

/** As in Linear's project picker, a project gains the team of an issue that joins it. */
function projectNamed(workspace: Workspace, name: string, team: Team): Project {
  const existing = workspace.projects.find((project) => project.name === name);
  if (existing) return Object.assign(existing, { teams: [...new Set([...existing.teams, team])] });
  const status = workspace.projectStatuses[0] as ProjectStatus;
  const project = { ...newEntity(workspace), name, description: '', content: null, status, teams: [team] };
  workspace.projects.push(project);
  return project;
}

export function updateIssue(workspace: Workspace, issue: Issue, changes: IssueChanges, actor: User | null): void {
  editIssue(workspace, issue, toChanges(workspace, issue.team, changes), actor);
}

export function addComment(
  workspace: Workspace,
  comment: Pick<Comment, 'issue' | 'user' | 'body'>,
  seed: CommentSeed,
): Comment {
  const { parent = null, quotedText = null, createdAt } = seed;
  return insertComment(workspace, { ...comment, ...authorship(seed), parent, quotedText, createdAt });
}

function toChanges(workspace: Workspace, team: Team, changes: IssueChanges): Partial<Issue> {
  const { title, description, assignee, delegate, priority, parent, state, labels, project, archived } = changes;
  const all: Partial<Issue> = {
    title,
    description,
    assignee,
    delegate,
    priority,
    parent,
    project: typeof project === 'string' ? projectNamed(workspace, project, team) : project,
    state: state === undefined ? undefined : named<State>(team.states, state),
    labels: labels && oneOfEachGroup(labels.map((seed) => seededLabel(workspace, team, seed))),
    archivedAt: archived === undefined ? undefined : archived ? Date.now() : null,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}

/** As in Linear's label picker, `model:sonnet` and `model/sonnet` are the label `sonnet` in the group `model`. */
function typedLabel(typed: string): LabelSeed {
  const [, group, name = typed] = /^([^:/]+)[:/](.+)$/.exec(typed) ?? [];
  return { name, group };
}

function seededLabel(workspace: Workspace, team: Team, seed: string | LabelSeed): Label {
  const { name, group, isMultiSelect, isShared } = typeof seed === 'string' ? typedLabel(seed) : seed;
  const owner = isShared ? null : team;
  const groupType = isMultiSelect ? 'multiSelect' : 'singleSelect';
  const parent = group ? label(workspace, team, { name: group, groupType, parent: null, team: owner }) : null;
  return label(workspace, team, { name, groupType: null, parent, team: parent ? parent.team : owner });
}

function label(workspace: Workspace, team: Team, wanted: Omit<Label, keyof Entity | 'description'>): Label {
  const existing = labelsOf(workspace, team).find(
    ({ name, parent }) => name === wanted.name && parent === wanted.parent,
  );
  if (existing) return existing;
  const made = { ...newEntity(workspace), ...wanted, description: null };
  workspace.labels.push(made);
  return made;
}

function authorship({ bot, external }: Origin): Authorship {
  const outsider = typeof external === 'string' ? external : 'A customer';
  return {
    botActor: bot ? { id: randomUUID(), name: bot === true ? 'Zapier' : bot, type: 'integration' } : null,
    externalUser: external ? { id: randomUUID(), name: outsider, displayName: outsider } : null,
  };
}

function named<T extends Column>(columns: T[], name: string): T {
  const found = columns.find((column) => column.name === name);
  if (!found) throw new Error(`No column "${name}" among: ${columns.map((column) => column.name).join(', ')}`);
  return found;
}
