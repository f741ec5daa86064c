import type { TicketRecord } from '../domain/world.ts';

/**
 * How a job ended.
 * - `done`: its product exists.
 * - `failed`: it does not, and trying again may not help. This costs an attempt.
 * - `cut`: a crash or an outage ended it, or it was no longer needed when it started.
 * - `stopped`: it was told to stop, or Claude would not answer. This costs nothing.
 */
export type Outcome = 'done' | 'failed' | 'cut' | 'stopped';

export const CLEAN_SLATE = { failures: 0, interruptions: 0 } as const;

type Tally = Pick<TicketRecord, 'failures' | 'interruptions' | 'lastError' | 'lastEndedAt'>;

export function tally(record: Tally, outcome: Outcome, error: string | null, now: number): Partial<Tally> {
  switch (outcome) {
    case 'done':
      return { ...CLEAN_SLATE, lastError: null, lastEndedAt: now };
    case 'failed':
      return { failures: record.failures + 1, lastError: error, lastEndedAt: now };
    case 'cut':
      return { interruptions: record.interruptions + 1, lastError: error, lastEndedAt: now };
    case 'stopped':
      return {};
  }
}
