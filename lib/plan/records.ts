// How each event changes a ticket's record.
import type { UnansweredComment } from '../domain/comment.ts';
import type { Outcome } from '../domain/job.ts';
import type { Local, TicketRecord } from '../domain/world.ts';
import type { BoardItem } from './decision.ts';

/** GitHub's times are whole seconds, and its clock may differ from ours. */
const CLOCK_SLACK_MS = 2_000;

export const NO_ATTEMPTS = { failures: 0, interruptions: 0, obstacle: null } as const;

export const FRESH_RECORD: TicketRecord = {
  ...NO_ATTEMPTS,
  lastError: null,
  lastEndedAt: 0,
  spentUsd: 0,
  hold: null,
  retry: false,
  unfinished: null,
  refused: [],
};

type Change = Partial<TicketRecord>;

export function recordOf({ records }: Local, key: string): TicketRecord {
  return records[key] ?? FRESH_RECORD;
}

export function afterJob(record: TicketRecord, outcome: Outcome, error: string | null, now: number): Change {
  switch (outcome) {
    case 'done':
      return { ...NO_ATTEMPTS, lastError: null, lastEndedAt: now };
    case 'failed':
      return { failures: record.failures + 1, lastError: error, lastEndedAt: now };
    case 'cut':
      return { interruptions: record.interruptions + 1, lastError: error, lastEndedAt: now };
    case 'stopped':
      return {};
  }
}

/** A comment gives the ticket its attempts back, and ends a park or a `cancel` that came before it. */
export function afterComment({ hold }: TicketRecord, { createdAt }: UnansweredComment): Change {
  const isLifted = hold && ['parked', 'cancelled'].includes(hold.kind) && createdAt > hold.at - CLOCK_SLACK_MS;
  return { ...NO_ATTEMPTS, hold: isLifted ? null : hold };
}

/** A parked pull request is held by its marker, and a ticket without one by its record. The operator's hold stays. */
export function afterPark({ hold }: TicketRecord, needsHold: boolean, now: number): Change {
  return { ...NO_ATTEMPTS, spentUsd: 0, hold: hold ?? (needsHold ? { kind: 'parked', at: now } : null) };
}

/** A pull request that is not moving is told of the retry, which lifts whatever halted it. */
export function afterRetry({ pr, stage }: BoardItem, record: TicketRecord): Change {
  const retry = pr !== null && stage !== 'ready' && stage !== 'working';
  const refused = record.refused.map((refusal) => ({ ...refusal, version: null }));
  return { ...NO_ATTEMPTS, spentUsd: 0, hold: null, retry, refused };
}
