import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { ServiceError } from '../domain/errors.ts';

/** Enough to get past one bad gateway. After a longer outage, the next probe tries again. */
const PAUSES_MS = [100, 400];

/** Retries after a temporary failure. Use it only for work that is safe to repeat. */
export async function withRetries<T>(work: () => Promise<T>): Promise<T> {
  for (const pauseMs of PAUSES_MS) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof ServiceError && error.kind === 'temporary')) throw error;
      await sleep(pauseMs);
    }
  }
  return work();
}

/** Stops waiting for work that cannot be cancelled, and throws `message`. The work itself goes on. */
export function waitAtMost<T>(ms: number, work: Promise<T>, message: string): Promise<T> {
  return withDeadline(ms, (deadline) =>
    Promise.race([work, once(deadline, 'abort').then(() => Promise.reject(new Error(message)))]),
  );
}

/** Unlike `AbortSignal.timeout`, this frees the timer and its listeners as soon as the work is done. */
export async function withDeadline<T>(ms: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), ms);
  try {
    return await work(deadline.signal);
  } finally {
    clearTimeout(timer);
  }
}
