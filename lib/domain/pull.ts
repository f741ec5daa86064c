import type { BotFinding, SkippedComment, UnansweredComment } from './comment.ts';
import type { PostedMarker } from './marker.ts';

export interface Check {
  /** What a re-run shares with the run that it replaces. */
  identity: string;
  name: string;
  /** Higher is later. */
  order: number;
  /** `expected` is required and has not reported. `gone` was seen on this commit, and GitHub no longer lists it. */
  state: 'passed' | 'failed' | 'running' | 'skipped' | 'cancelled' | 'needs-approval' | 'expected' | 'gone';
  startedAt?: number;
  /** The slug of a check run's app, or the login that posted a status. */
  source?: string;
  /** Only a check run has one. */
  appId?: number;
  /** A status that was posted with a person's token. */
  isByPerson?: boolean;
  /** For a job of GitHub Actions. `workflow` is an id, since two workflows can have one name. */
  run?: { id: number; workflow: number; file: string | null };
  /** It stands for a workflow run whose state no job shows. */
  isWholeRun?: boolean;
  /** For a failed check: its own summary, and the CI job whose log may say more. */
  failure?: { summary: string; jobId: number | null };
}

/** What a base requires before a merge: a check by its name, from one app or from any, or a whole workflow. */
export type RequiredCheck = { name: string; appId: number | null } | { workflowFile: string };

/** The pull request that a layer is stacked on, and the commit of it that the layer holds. */
export interface StackLink {
  pr: number;
  commit: string;
}

/** The ticket that a pull request was opened for, as it was when we took it. */
export interface Origin {
  key: string;
  label: string;
  assignee: string | null;
  /** By the ticket's clock. Earlier comments on it are background, later ones steer. */
  since: number;
  /** What it was stacked on when it was opened. */
  below?: StackLink;
  /** Its ticket has a pull request in another repository too, so it answers its own copy of each comment there. */
  isCompanion?: boolean;
}

/** A thread of comments on a line. */
export interface ReviewThread {
  /** GitHub's id of its first comment. */
  id: string;
  path: string;
  url: string;
  /** The ids of the last comment by a person, and of the thanks and bots' comments after it. Ours are left out. */
  latest: string[];
}

/** Who was asked to review a pull request. A name is a login or `organisation/team`, in lower case. */
export interface ReviewRequests {
  author: string;
  /** Those who have not reviewed since. */
  pending: string[];
  /** Oldest first. `ready` is a move out of draft. */
  events: { kind: 'ready' | 'asked' | 'removed'; reviewer: string | null }[];
}

/** One of our pull requests. */
export interface Pull {
  /** owner/name */
  repo: string;
  number: number;
  nodeId: string;
  url: string;
  title: string;
  origin: Origin;
  state: 'open' | 'merged' | 'closed';
  isDraft: boolean;
  draftToggles: number;
  /** Who last marked it ready, if they may steer. Our own promotions show under our login. */
  markedReady: { by: string; at: number } | null;
  /** The people who may steer, and whose latest review on GitHub requests changes. */
  changeRequests: { by: string; at: number; isBot?: true }[];
  branch: string;
  /** The branch that it would be merged into. */
  base: string;
  /** When it was last pointed at another base. */
  baseChangedAt?: number;
  /** When its base branch was deleted. GitHub then closes it. */
  baseDeletions?: number[];
  /** What its merge put on the base: the merge, the squash, or the last rebased commit. */
  mergeCommit?: string;
  head: string;
  headSeenAt: number;
  /** Its latest commits, oldest first. */
  commits: string[];
  createdAt: number;
  closedAt: number | null;
  wasReopened?: boolean;
  mergeable: 'yes' | 'no' | 'unknown';
  checks: Check[] | 'forbidden';
  /** By the rules of its base. */
  requiredChecks: RequiredCheck[];
  /** It is in the merge queue. */
  isQueued?: boolean;
  /** The last time that it left the merge queue. */
  dequeued?: { reason: string; at: number };
  size: { files: number; added: number; removed: number };
  markers: PostedMarker[];
  unanswered: UnansweredComment[];
  skipped: SkippedComment[];
  /** The approvals that have no text, by people who may steer. */
  approvals?: UnansweredComment[];
  /** Those that were neither fixed nor declined, oldest first. */
  botFindings?: BotFinding[];
  threads?: ReviewThread[];
  /** The digest of the checklist that its body shows. */
  checklist: string | null;
  /** Why it could not be read again after it changed. All other fields are then stale. */
  unreadable: string | null;
}
