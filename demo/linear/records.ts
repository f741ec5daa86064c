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
  delegate: User | null;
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
  fromDelegate: User | null;
  toDelegate: User | null;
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

/** An OAuth application that is installed as a user of its own. */
export interface App {
  user: User;
  clientId: string;
  clientSecret: string;
  /** Two switches in its settings: client credentials tokens, and agent session events. */
  hasClientCredentials: boolean;
  hasSessions: boolean;
  /** Every request that touches sessions or activities is refused, as after a change of the preview's schema. */
  isPreviewBroken: boolean;
  scopes: string[];
  tokenSeconds: number;
  /** When each expires. */
  tokens: Map<string, number>;
  webhook: { url: string; secret: string } | null;
}

export interface Session extends Entity {
  appUser: User;
  creator: User | null;
  issue: Issue;
  /** The root of its thread. */
  comment: Comment;
  /** The mention that started it, if that is in another thread. */
  sourceComment: Comment | null;
  status: 'pending' | 'active' | 'stopping' | 'awaitingInput' | 'complete' | 'error' | 'stale';
  plan: { content: string; status: string }[] | null;
  externalLinks: { label: string; url: string }[];
  dismissedAt: number | null;
  dismissedBy: User | null;
  activities: Activity[];
}

export interface Activity extends Entity {
  agentSession: Session;
  user: User;
  content: { type: string; body: string };
  signal: 'stop' | null;
  ephemeral: boolean;
  sourceComment: Comment | null;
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
  apps: App[];
  sessions: Session[];
  uploads: Map<string, { bytes: Buffer; contentType: string }>;
}

/** A request in progress: the workspace, and whose key it came with. */
export interface Caller {
  workspace: Workspace;
  viewer: User;
}
