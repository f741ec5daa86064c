import type { TicketComment } from './comment.ts';
import type { Place } from './machines.ts';
import type { RepairCause } from './marker.ts';
import type { ReadyPull } from './trial.ts';

export interface InRepository {
  /** Set only if the gate serves several repositories. */
  repoName?: string;
}

/** The key that an action is filed under in the store, and the name that people see it under. */
export interface Subject extends InRepository {
  key: string;
  label: string;
  pr: number | null;
}

/** A piece of work: a ticket in a repository, and its pull request once it has one. */
export interface Work extends Subject {
  /** owner/name */
  repo: string;
}

export type WorkJob = Work &
  (
    | { kind: 'author' }
    | { kind: 'review' | 'recheck' | 'check' | 'fix' | 'advice' | 'screenshot' | 'reply'; pr: number }
    | { kind: 'repair'; pr: number; cause: RepairCause }
  );

/** Answers one comment on a ticket that has no agent of its own. */
export interface DeskJob extends InRepository {
  kind: 'desk';
  comment: TicketComment;
}

/** Looks for a rule in what people have corrected. */
export interface ProposeRulesJob extends InRepository {
  kind: 'propose-rules';
}

/** Tries the ready pull requests together, on one commit of the base. */
export interface TrialJob extends InRepository {
  kind: 'trial';
  base: string;
  pulls: ReadyPull[];
  /** Of all these commits. Attempts are counted by it. */
  digest: string;
}

/** An action that needs a slot. */
export type Job = WorkJob | DeskJob | ProposeRulesJob | TrialJob;

/** What a runner is asked to run. It holds no secret, and the job reads everything else for itself. */
export interface Order {
  id: string;
  job: Job;
  /** Set if it is for another machine. */
  place?: Place;
}

/**
 * How a job ended.
 * - `done`: its product exists.
 * - `failed`: it does not, and trying again may not help. This costs an attempt.
 * - `cut`: a crash or an outage interrupted it, or it was no longer needed when it started.
 * - `stopped`: it was told to stop, or Claude would not answer. This costs nothing.
 */
export type Outcome = 'done' | 'failed' | 'cut' | 'stopped';

/** Why work is parked, and the last error on the way there. */
export interface Bound {
  reason: string;
  detail: string | null;
  /** What a person can do about it, as Markdown. */
  cure?: string;
}

/** What a job's model turn produced. It is kept from the moment that it is paid for until all of it is posted. */
export interface SavedResult<T = unknown> {
  /** The job that produced it. Its writes carry this id, whichever later job makes them. */
  id: string;
  job: Job;
  value: T;
}
