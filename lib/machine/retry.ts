import { setTimeout as sleep } from 'node:timers/promises';
import { ServiceError } from '../domain/errors.ts';

/** Enough to get past one bad gateway. A longer outage is the next probe's business. */
const PAUSES_MS = [100, 400];

/** Tries again after a failure that may pass. Only for what does no harm when it is done twice. */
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
