import { ServiceError } from '../domain/errors.ts';

/** The share of each hourly rate limit that is left for the user's own tools. */
const RESERVE = 0.1;
/** A service that refuses without saying for how long gets the minute that GitHub's documentation asks for. */
export const DEFAULT_BACKOFF_MS = 60_000;

/** Remembers, across processes, until when a service must not be called. */
export interface RateLimits {
  spentUntil(name: string): number;
  spend(name: string, until: number): void;
}

export function isInReserve(remaining: number, limit: number): boolean {
  return remaining < limit * RESERVE;
}

export function rateLimitError(service: ServiceError['service'], until: number): ServiceError {
  return new ServiceError(
    service,
    'temporary',
    `waiting for its rate limit to reset at ${new Date(until).toISOString()}`,
  );
}
