// What the stand-in knows, as plain records that a test may read and change. Times are ISO strings.

import type { KeyObject } from 'node:crypto';

export interface User {
  id: number;
  /** Without the `[bot]` that REST adds to a bot's login. */
  login: string;
  permission: 'admin' | 'write' | 'read' | 'none';
  bot: boolean;
  /** What REST calls it on line comments, where Copilot has another name. */
  loginOnLines?: string;
  token: string;
  /** Null for a fine-grained token, which has none. */
  scopes: string[] | null;
  /** The token may only read contents, whatever its user may do. */
  isReadOnlyToken?: boolean;
  /** What is left of the two hourly rate limits, and when (epoch milliseconds) they are refilled. */
  quota: { core: number; graphql: number; resetAt: number };
}

/** A team of the organisation, with access to the repository. */
export interface Team {
  slug: string;
}

export type Reviewer = User | Team;

export type Permissions = Record<string, 'read' | 'write'>;

export interface App {
  id: number;
  clientId: string;
  slug: string;
  /** GitHub shows it once, and keeps only the public half. */
  privateKey: string;
  publicKey: KeyObject;
  /** Its account. That has an id of its own, which is not the App's. */
  bot: User;
  permissions: Permissions;
  /** It keeps its permissions until someone accepts the App's new ones. */
  installation: { id: number; permissions: Permissions; isSuspended: boolean } | null;
  tokens: { token: string; validFrom: number; expiresAt: number }[];
  tokenLifeMs: number;
  /** For so long a new token is refused, as it is until all of GitHub's servers know of it. */
  tokenDelayMs: number;
  /** What `POST /app-manifests/:code/conversions` takes, once. */
  manifestCode?: string;
}

export interface Comment {
  id: number;
  /** Null once the account is deleted. */
  user: User | null;
  body: string;
  createdAt: string;
  updatedAt: string;
  reactions: { content: string; login: string }[];
}

export interface Review extends Comment {
  state: 'COMMENTED' | 'APPROVED' | 'CHANGES_REQUESTED';
  /** Null while the review is pending, when only its author sees it. */
  submittedAt: string | null;
  commit: string;
}

export interface LineComment extends Comment {
  review: Review;
  path: string;
  /** Null once a push has changed that line. */
  line: number | null;
  originalLine: number;
  diffHunk: string;
  /** The first comment of the thread. */
  replyTo: LineComment | null;
  /** On the first comment of a thread that is resolved. Neither a reply nor a push changes it. */
  resolvedBy?: User;
}

export interface TimelineEvent {
  type:
    | 'ReadyForReviewEvent'
    | 'ConvertToDraftEvent'
    | 'LabeledEvent'
    | 'UnlabeledEvent'
    | 'BaseRefChangedEvent'
    | 'BaseRefDeletedEvent'
    | 'AutomaticBaseChangeSucceededEvent'
    | 'RemovedFromMergeQueueEvent'
    | 'ReopenedEvent'
    | 'ReviewRequestedEvent'
    | 'ReviewRequestRemovedEvent';
  actor: User | null;
  createdAt: string;
  label?: string;
  reason?: string;
  reviewer?: Reviewer;
}

export interface Pull {
  number: number;
  user: User | null;
  title: string;
  body: string;
  state: 'open' | 'closed' | 'merged';
  isDraft: boolean;
  /** Going back to draft does not take it out. */
  isInMergeQueue?: boolean;
  branch: string;
  /** The owner of the fork that holds the branch, if it is not in this repository. */
  fork: string | null;
  base: string;
  /** The tips of `branch` and `base`. They stop following once the pull request is closed. */
  head: string;
  baseHead: string;
  /** Set it to have the pull request go on showing this commit, as it does for a while after a push. */
  staleHead?: string;
  /** What its merge put on the base. */
  mergeCommit?: string;
  /** The two tips for which somebody has already asked whether they merge. */
  mergeabilityAskedFor: string | null;
  createdAt: string;
  updatedAt: string;
  closedAt: string | null;
  labels: string[];
  comments: Comment[];
  reviews: Review[];
  requestedReviewers: Reviewer[];
  lineComments: LineComment[];
  events: TimelineEvent[];
}

export interface Check {
  id: number;
  sha: string;
  name: string;
  /** Null for a check from another app than Actions, which has no job log. */
  workflow: string | null;
  /** What identifies the workflow, since two may have one name. By default it follows from the name. */
  workflowFile?: string;
  /** The app of a check that has no workflow. */
  app?: { id: number; slug: string };
  event: string;
  runId: number;
  attempt: number;
  /** A later attempt has taken its place, and the rollup leaves it out. */
  isReplaced?: boolean;
  /** Runs the job's next attempt. Without it, that ends as this one did. */
  rerun?: (next: Check) => void;
  status: 'queued' | 'in_progress' | 'completed' | 'waiting' | 'requested' | 'pending';
  conclusion:
    | 'success'
    | 'neutral'
    | 'skipped'
    | 'failure'
    | 'cancelled'
    | 'timed_out'
    | 'action_required'
    | 'stale'
    | 'startup_failure'
    | null;
  startedAt: string | null;
  title: string | null;
  summary: string | null;
  log: string;
}

/** A workflow run that its checks do not show: its next job is not queued yet, or it never started. */
export type Suite = Pick<Check, 'sha' | 'workflow' | 'workflowFile' | 'event' | 'status' | 'conclusion'> & {
  runId?: number;
};

export interface Status {
  sha: string;
  context: string;
  state: 'success' | 'pending' | 'failure' | 'error' | 'expected';
  description: string | null;
  targetUrl: string | null;
  creator?: Pick<User, 'login' | 'bot'>;
  createdAt: string;
}

export interface Push {
  login: string;
  ref: string;
  /** Null where the ref was created or deleted. */
  from: string | null;
  to: string | null;
  forced: boolean;
}

export interface Upload {
  url: string;
  name: string;
  contentType: string;
  bytes: Buffer;
  /** As in a private repository: only a signed link serves it. */
  isPrivate?: boolean;
}

export interface CiRun {
  sha: string;
  branch: string;
  /** Absent for a commit on the base. */
  pull?: Pull;
}

export type CiHook = (run: CiRun) => Promise<void> | void;
