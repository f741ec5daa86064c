import type { SkippedComment, UnansweredComment } from './comment.ts';
import type { PostedMarker } from './marker.ts';

export interface Check {
  /** What a re-run shares with the run that it replaces. */
  identity: string;
  name: string;
  /** Higher is later. */
  order: number;
  state: 'passed' | 'failed' | 'running' | 'skipped' | 'cancelled' | 'needs-approval';
  /** For a failed check: its own summary, and the CI job whose log may say more. */
  failure?: { summary: string; jobId: number | null };
}

/** The ticket that a pull request was opened for, as it was when we took it. */
export interface Origin {
  key: string;
  label: string;
  assignee: string | null;
  /** By the ticket's clock. Earlier comments on it are background, later ones steer. */
  since: number;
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
  changeRequests: { by: string; at: number }[];
  branch: string;
  /** The branch that it would be merged into. */
  base: string;
  head: string;
  headSeenAt: number;
  /** Its latest commits, oldest first. */
  commits: string[];
  createdAt: number;
  closedAt: number | null;
  mergeable: 'yes' | 'no' | 'unknown';
  checks: Check[] | 'forbidden';
  size: { files: number; added: number; removed: number };
  markers: PostedMarker[];
  unanswered: UnansweredComment[];
  skipped: SkippedComment[];
  /** The digest of the checklist that its body shows. */
  checklist: string | null;
  /** Why it could not be read again after it changed. All other fields are then stale. */
  unreadable: string | null;
}
