// How each event changes a ticket's record.
import type { UnansweredComment } from '../domain/comment.ts';
import type { Outcome } from '../domain/job.ts';
import type { Local, TicketRecord } from '../domain/world.ts';
import { type BoardItem, NEEDS_PERSON } from './decision.ts';
import { isPleasantry } from './pleasantries.ts';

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

/** A comment gives the ticket its attempts back, and ends a park or a `cancel` that came before it. Thanks end no `cancel`. */
export function afterComment({ hold }: TicketRecord, { createdAt, body, ownWords = body }: UnansweredComment): Change {
  const canLift = hold?.kind === 'parked' || (hold?.kind === 'cancelled' && !isPleasantry(ownWords));
  const isLifted = canLift && createdAt > hold.at - CLOCK_SLACK_MS;
  return { ...NO_ATTEMPTS, hold: isLifted ? null : hold };
}

/** A parked pull request is held by its marker. A ticket without one is held by its record, which keeps the `cause`. */
export function afterPark({ hold }: TicketRecord, cause: string | null, now: number): Change {
  // The operator's own hold stays.
  return { ...NO_ATTEMPTS, spentUsd: 0, hold: hold ?? (cause ? { kind: 'parked', at: now, cause } : null) };
}

/** A pull request that is not moving is told of the retry, which lifts whatever halted it. A ready one needs no telling. */
export function afterRetry({ pr, stage, stageUnderHold, isDraft }: BoardItem, record: TicketRecord): Change {
  const isUnfinished = isDraft !== false || NEEDS_PERSON.includes(stageUnderHold ?? stage);
  const retry = pr !== null && stage !== 'working' && isUnfinished;
  const refused = record.refused.map((refusal) => ({ ...refusal, version: null }));
  return { ...NO_ATTEMPTS, spentUsd: 0, hold: null, retry, refused };
}

/** Why `retry` would change nothing. A write that was refused, such as closing an empty draft, can always be tried again. */
export function whyNoRetry({ withdrawn, repo, stage, refused }: BoardItem, record: TicketRecord): string | null {
  if (refused.length + record.refused.length > 0) return null;
  if (withdrawn) return `${withdrawn}. Undo that in Linear first`;
  return repo === '' && stage === 'blocked' ? 'it has no repository yet. Reply on the ticket with its name' : null;
}
