import type { Job, Subject } from '../domain/job.ts';
import { describeAction, subjectOf } from '../plan/actions.ts';
import { type JobRow, jobsSince } from '../store/jobs.ts';
import type { Store } from '../store/store.ts';

/** More bars than a screen has room for. */
const MAX_JOBS = 1_000;

/** One job, as the API shows it. */
export interface Bar extends Subject, Pick<JobRow, 'id' | 'startedAt' | 'endedAt' | 'outcome' | 'error' | 'costUsd'> {
  kind: Job['kind'];
  task: string;
  /** Set if it ran on another machine. */
  machine?: string;
}

export function timeline(store: Store, since: number): Bar[] {
  return jobsSince(store, since)
    .slice(-MAX_JOBS)
    .map(({ id, job, machine, startedAt, endedAt, outcome, error, costUsd }) => {
      return {
        id,
        ...subjectOf(job),
        kind: job.kind,
        machine: machine ?? undefined,
        task: describeAction(job),
        startedAt,
        endedAt,
        outcome,
        error,
        costUsd,
      };
    });
}
