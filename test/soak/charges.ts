// What the tickets paid. A person sees that only once one is parked, so this part of the audit reads the store.

import { nameOf } from '../../lib/plan/actions.ts';
import type { JobRow } from '../../lib/store/jobs.ts';

const DISK = /disk|no space|ENOSPC/i;
const ACCOUNT = /spend limit|API usage limits/i;
const USAGE = /usage limit/i;

/**
 * The soak's agent never fails, so no job may cost an attempt. A kill or an outage counts as an interruption, and a
 * request that hangs is an outage. The disk and Claude's account must cost neither.
 */
export function wrongCharges(jobs: JobRow[]): string[] {
  const isFree = (error: string): boolean => [DISK, ACCOUNT, USAGE].some((words) => words.test(error));
  return jobs
    .filter(({ outcome, error }) => outcome === 'failed' || (outcome === 'cut' && isFree(error ?? '')))
    .map(({ job, outcome, error }) => `${nameOf(job)}, ${job.kind}, ${outcome}: ${error}`);
}

export function stoppedFor(jobs: JobRow[]): { disk: number; account: number } {
  const count = (words: RegExp): number =>
    jobs.filter(({ outcome, error }) => outcome === 'stopped' && words.test(error ?? '')).length;
  return { disk: count(DISK), account: count(ACCOUNT) };
}
