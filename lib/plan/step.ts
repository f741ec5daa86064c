import type { SkippedComment, UnansweredComment } from '../domain/comment.ts';
import type { Chore, Job, Work } from './actions.ts';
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

/** The order of work. */
export const RANK = { unfinished: 0, comment: 1, wentBad: 2, draft: 3, newTicket: 4 } as const;

/** A job that would start if it had a slot. */
export interface WantedJob {
  job: Job;
  rank: number;
  /** Within a rank, lower goes first. */
  order: number;
}

/** What should happen next to one ticket, and the sentence that says why. */
export interface Step {
  stage: Stage;
  reason: string;
  wish?: WantedJob;
  chores?: Chore[];
}

/** One line of the board. */
export interface BoardItem extends Work {
  title: string;
  ticketUrl: string | null;
  prUrl: string | null;
  isDraft: boolean | null;
  stage: Stage;
  reason: string;
  evidence: Evidence | null;
  unanswered: number;
  skipped: SkippedComment[];
}

/** A ticket, a pull request or the desk, before the rules that apply to all of them. */
export interface Case {
  item: Omit<BoardItem, 'stage' | 'reason' | 'unanswered'>;
  step: Step;
  notes: UnansweredComment[];
  /** Why an agent that is changing its code must stop. */
  calledOff: string | null;
  /** When its pull request was merged or closed. */
  closedAt?: number | null;
  /** It is wanted, and no code has been pushed for it yet. */
  isUnwritten?: boolean;
  /** Its pull request could not be read. */
  isStale?: boolean;
  /** Chores that are right whatever else happens to it. */
  upkeep: Chore[];
}

export function subjectOf({ key, label, pr }: Work): Work {
  return { key, label, pr };
}
