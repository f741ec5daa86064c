import type { SkippedComment, UnansweredComment } from './comment.ts';
import type { View } from './view.ts';

export type RepairCause = 'conflict' | 'ci' | 'screenshot';

export const MARKER_KINDS = [
  'work', // a first version, or a rework, was pushed
  'finding', // the ticket asked a question, and the answer is the whole product
  'review',
  'fix',
  'repair',
  'screenshot',
  'answer',
  'resumed', // a person spoke somewhere other than on the pull request
  'blocked',
  'parked',
  'ready',
  'draft',
] as const;

/** What one of our comments records. A conclusion belongs to a commit, never to a time. */
export interface Marker {
  kind: (typeof MARKER_KINDS)[number];
  /** The job that posted it, so that a second try finds the first. */
  job?: string;
  /** How many marks came before it. GitHub's times are whole seconds, too coarse to order them by. */
  seq?: number;
  head?: string;
  /** The commit that a push started from, when everything between it and `head` is our own. */
  from?: string;
  acks?: string[];
  /** It promises a change. */
  owes?: boolean;
  findings?: number;
  cause?: RepairCause | 'change';
  visible?: boolean;
  /** The pictures taken so far no longer show this commit. */
  reshoot?: boolean;
  views?: View[];
  failed?: boolean;
  /** How often the pull request had gone into or out of draft when this was posted. */
  draftToggles?: number;
}

export interface PostedMarker extends Marker {
  id: string;
  createdAt: number;
  /** What the comment says. A probe keeps it only for the marks that halt the work. */
  text: string;
}

export interface Check {
  /** What a re-run shares with the run that it replaces. */
  identity: string;
  name: string;
  /** Higher is later. */
  order: number;
  state: 'passed' | 'failed' | 'running' | 'skipped' | 'cancelled' | 'needs-approval';
  /** Of a failed check: what it says of itself, and the job whose log may say more. */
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
  number: number;
  nodeId: string;
  url: string;
  title: string;
  origin: Origin;
  state: 'open' | 'merged' | 'closed';
  isDraft: boolean;
  draftToggles: number;
  branch: string;
  head: string;
  headSeenAt: number;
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
  /** It changed and could not be read again, so all of the above is stale. */
  unreadable: string | null;
}
