import { isDeepStrictEqual } from 'node:util';
import type { Job } from '../plan/actions.ts';
import { type SavedResult, savedResult, saveResult } from '../store/records.ts';
import type { JobContext } from './context.ts';

/** The result that an earlier try at this very job paid for, and did not finish posting. */
export function earlierResult({ store }: JobContext, job: Job): SavedResult | undefined {
  const saved = savedResult(store, job.key);
  return saved && isDeepStrictEqual(saved.job, job) ? saved : undefined;
}

/** Produces a result and saves it before anything is posted. Its `id` is the same at every later try. */
export async function paidOnce<T>(
  context: JobContext,
  job: Job,
  produce: () => Promise<T>,
): Promise<{ id: string; value: T }> {
  const earlier = earlierResult(context, job);
  if (earlier) return { id: earlier.id, value: earlier.value as T };
  const result = { id: context.id, job, value: await produce() };
  saveResult(context.store, result);
  return result;
}
