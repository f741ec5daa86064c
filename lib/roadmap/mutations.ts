import { ServiceError } from '../domain/errors.ts';

/** For work that is safe to repeat: a lost response or a hiccup then costs one more try, and not the call. */
export async function withOneRetry<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ServiceError && error.kind === 'temporary') return work();
    throw error;
  }
}
