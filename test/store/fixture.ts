import { onTestFinished } from 'vitest';
import type { Job } from '../../lib/domain/job.ts';
import { Store } from '../../lib/store/store.ts';
import { scratch } from '../support/scratch.ts';

export const ME = { pid: 100, started: 'first' };
export const review: Job = { kind: 'review', key: 'ENG-1', label: 'ENG-1', pr: 1 };

export function open(dir = scratch()) {
  const store = Store.open(dir);
  onTestFinished(() => store.close());
  return store;
}
