import type { InRepository, Job } from './job.ts';

/** What one job cost. It is kept for good, also once the job is pruned. */
export interface JobCost {
  key: string;
  /** Null for the job that takes a ticket, which starts before the pull request exists. */
  pr: number | null;
  kind: Job['kind'];
  /** Null if no model answered it, or an earlier release ran it. */
  model: string | null;
  startedAt: number;
  endedAt: number | null;
  costUsd: number;
}

export interface Commit {
  sha: string;
  parents: string[];
}

/** How one of our pull requests ended. */
export interface ClosedPull extends InRepository {
  pr: number;
  key: string;
  label: string;
  url: string;
  outcome: 'untouched' | 'reworked' | 'closed';
  /** For one that was reworked, why. For one that was closed unmerged, where it had got to. */
  reason: string | null;
  /** By the people who may steer, on it or on its ticket, while it was open. */
  comments: number;
  createdAt: number;
  /** When we first marked it ready. */
  readyAt: number | null;
  closedAt: number;
}
