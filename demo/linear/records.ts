/** What the stand-in stores: plain, mutable, and linked by reference. Times are epoch milliseconds. */
export interface Entity {
  id: string;
  /** Orders records that were made in the same millisecond. */
  serial: number;
  createdAt: number;
  updatedAt: number;
  archivedAt: number | null;
}

export interface User extends Entity {
  name: string;
  displayName: string;
  email: string;
  active: boolean;
  guest: boolean;
  app: boolean;
  /** Null until the user connects a GitHub account. */
  gitHubUserId: string | null;
  /** The API key with which this user signs in. */
  key: string;
}

export interface Team extends Entity {
  name: string;
  key: string;
  states: State[];
  issueCount: number;
}

export type StateType = 'triage' | 'backlog' | 'unstarted' | 'started' | 'completed' | 'canceled' | 'duplicate';

export interface State extends Entity {
  name: string;
  type: StateType;
  position: number;
  team: Team;
}

export interface Label extends Entity {
  name: string;
  description: string | null;
  /** Null for a label of the whole workspace. */
  team: Team | null;
  /** Set for a group, which holds labels and cannot be put on an issue itself. */
  groupType: 'singleSelect' | 'multiSelect' | null;
  parent: Label | null;
}

export interface ProjectStatus extends Entity {
  name: string;
  type: string;
}

export interface Project extends Entity {
  name: string;
  description: string;
  content: string | null;
  status: ProjectStatus;
  teams: Team[];
}

/** Who wrote something. An integration or a person outside the workspace has no user. */
export interface Authorship {
  botActor: { id: string; name: string; type: string } | null;
  externalUser: { id: string; name: string; displayName: string } | null;
}

export interface Issue extends Entity, Authorship {
  number: number;
  identifier: string;
  title: string;
  description: string | null;
  branchName: string;
  priority: number;
  dueDate: string | null;
  trashed: true | null;
  team: Team;
  state: State;
  assignee: User | null;
  creator: User | null;
  project: Project | null;
  parent: Issue | null;
  labels: Label[];
  relations: Relation[];
  inverseRelations: Relation[];
  comments: Comment[];
  attachments: Attachment[];
  history: Change[];
  reactions: Reaction[];
  /** The id of the DocumentContent that holds the description. */
  contentId: string;
}

/** An entry of an issue's history. Linear keeps the old title, and not the old description. */
export interface Change extends Entity, Pick<Authorship, 'botActor'> {
  actor: User | null;
  addedLabels: Label[] | null;
  fromTitle: string | null;
  toTitle: string | null;
  updatedDescription: true | null;
  descriptionUpdatedBy: User[] | null;
}

/** With the type `blocks`, `issue` blocks `relatedIssue`. */
export interface Relation extends Entity {
  type: string;
  issue: Issue;
  relatedIssue: Issue;
}

export interface Comment extends Entity, Authorship {
  body: string;
  editedAt: number | null;
  issue: Issue;
  user: User | null;
  parent: Comment | null;
  /** The selected text of the description. Only the first comment of such a thread has it. */
  quotedText: string | null;
  reactions: Reaction[];
}

export interface Reaction extends Entity {
  emoji: string;
  user: User;
}

export interface Attachment extends Entity {
  title: string;
  subtitle: string | null;
  url: string;
  metadata: Record<string, unknown>;
  issue: Issue;
  /** Null for an integration's. */
  creator: User | null;
}

export interface Workspace {
  organization: { id: string; name: string; urlKey: string };
  /** Every id that was ever given out: none can be used twice. */
  ids: Set<string>;
  users: User[];
  teams: Team[];
  labels: Label[];
  projectStatuses: ProjectStatus[];
  projects: Project[];
  issues: Issue[];
  comments: Comment[];
  uploads: Map<string, { bytes: Buffer; contentType: string }>;
}

/** A request in progress: the workspace, and whose key it came with. */
export interface Caller {
  workspace: Workspace;
  viewer: User;
}
