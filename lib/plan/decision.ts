import type { SkippedComment, UnansweredComment } from '../domain/comment.ts';
import type { Job, Work } from '../domain/job.ts';
import type { Route } from '../domain/routing.ts';
import type { Chore } from './actions.ts';
import type { Evidence } from './evidence.ts';

export type Stage =
  | 'skipped' // in the column, and not ours to take
  | 'queued'
  | 'working'
  | 'draft'
  | 'ready'
  | 'blocked'
  | 'answered'
  | 'parked'
  | 'stopped'
  | 'merged'
  | 'closed';

/** Which jobs get the free slots first. `redrafted` is a ready pull request that went back to draft. */
export const RANK = { unfinished: 0, comment: 1, redrafted: 2, draft: 3, newTicket: 4, proposeRules: 5 } as const;

/** A job that would start if it had a slot. */
export interface WantedJob {
  job: Job;
  rank: number;
  /** Within a rank, lower goes first. */
  order: number;
}

/** What should happen next, and the sentence that says why. */
export interface Step {
  stage: Stage;
  reason: string;
  wanted?: WantedJob;
  chores?: Chore[];
}

/** One line of the board. */
export interface BoardItem extends Work {
  title: string;
  ticketUrl: string | null;
  prUrl: string | null;
  isDraft: boolean | null;
  stage: Stage;
  /** While a hold such as `pause` is on it: the stage that it would have otherwise. */
  stageUnderHold?: Stage;
  reason: string;
  /** Why it cannot go on until a person changes its ticket, such as one that was cancelled. */
  withdrawn?: string;
  /** The whole of what a person must read or answer, while it is blocked, answered or parked. */
  question: string | null;
  evidence: Evidence | null;
  /** For one that is marked ready: what is known against merging it, and what else was not proven. */
  objections: string[];
  caveats: string[];
  /** The open pull request that this one builds on. */
  stackedOn?: number;
  unanswered: number;
  /** The chores that a service refused, which wait for `retry` or for the work to change. */
  refused: string[];
  skipped: SkippedComment[];
  /** With several repositories: which the ticket belongs to, and by which rule. */
  route?: Route;
}

/** All that was decided about one piece of work, or about the desk. */
export interface Decision {
  item: Omit<BoardItem, 'stage' | 'reason' | 'unanswered' | 'refused'>;
  step: Step;
  /** The comments that it is to answer. */
  comments: UnansweredComment[];
  /** They wait behind a park, for a retry or a further comment. */
  areCommentsParked?: boolean;
  /** Chores that are due whatever the step is, such as keeping the description current. */
  routineChores: Chore[];
  /** Why nobody wants the change any more. Comments are still answered. */
  whyUnwanted: string | null;
  /** Why it is still wanted, but no job other than a reply may go on. */
  whyStopped?: string | null;
  /** It is wanted, and no code has been pushed for it yet. */
  isUnwritten: boolean;
}

export const IN_MERGE_QUEUE = 'it is in the merge queue, and is left alone';

/** Most urgent first. */
export const NEEDS_PERSON: Stage[] = ['blocked', 'answered', 'parked'];

export function isOver(stage: Stage): boolean {
  return stage === 'merged' || stage === 'closed';
}

/** A pull request stays ready while a comment on it is being answered, and while it is paused. */
export function isReady({ isDraft, stage, stageUnderHold }: BoardItem): boolean {
  return isDraft === false && ((stageUnderHold ?? stage) === 'ready' || stage === 'working');
}
