import type { Job } from '../plan/actions.ts';
import type { SkippedComment, TicketComment } from './comment.ts';
import type { Check, Pull } from './pull.ts';
import type { Ticket } from './ticket.ts';

/** What a probe saw, as plain data. */
export interface World {
  now: number;
  policy: Policy;
  machine: Machine;
  local: Local;
  remote: Remote;
  /** Why a service could not be read. `remote` is then the last good reading, to be shown and not acted on. */
  unreadable: string | null;
}

/** The settings that decisions depend on. */
export interface Policy {
  /** User ids, one list per tier. */
  tiers: string[][];
  allowUnassigned: boolean;
  allowBacklog: boolean;
  hasReviewColumn: boolean;
  answer: 'mentions' | 'all' | 'off';
  /** The desk leaves older comments alone. */
  deskSince: number;
  ci: 'required' | 'none' | 'after-ready';
  ciGraceMs: number;
  screenshots: 'on' | 'off';
  /** What must be set before pictures can be taken. */
  screenshotBlocker: string | null;
  bytesPerAgent: number;
  maxAgents: number;
  loadFactor: number;
  diskFloorBytes: number;
  maxOpenPulls: number;
  repliesPerHour: number;
  ticketBudgetUsd: number;
  dailyBudgetUsd: number;
  usageCeiling: number;
  pollMs: number;
  notifies: boolean;
}

export interface Machine {
  availableBytes: number;
  load: number;
  cores: number;
  freeDiskBytes: number;
}

export interface Remote {
  pulls: Pull[];
  /** Open pull requests that are not ours. A ticket that one of them names is taken. */
  otherPulls: { number: number; branch: string; title: string }[];
  baseChecks: Check[];
  tickets: Ticket[];
  unanswered: TicketComment[];
  skipped: (SkippedComment & { key: string })[];
}

/** What only this machine knows. */
export interface Local {
  running: RunningJob[];
  records: Record<string, TicketRecord>;
  /** The `once` keys of the chores that were done. */
  done: string[];
  /** `kept` ones were due for removal, and hold work that was never pushed. */
  worktrees: { folder: string; key: string | null; kept: boolean }[];
  /** The user's own `pause`. */
  paused: boolean;
  pause: Pause | null;
  quota: { weeklyUsed: number; resetsAt: number } | null;
  spentTodayUsd: number;
  /** For each turn of the last hour that answered comments, its ticket's key. */
  repliedOn: string[];
}

export interface RunningJob {
  id: string;
  job: Job;
  startedAt: number;
  rssBytes: number;
  stopping: boolean;
}

export interface TicketRecord {
  /** Jobs in a row that ended without their product. */
  failures: number;
  /** Jobs in a row that were cut short by a crash or an outage. */
  interruptions: number;
  lastError: string | null;
  lastEndedAt: number;
  /** Since it was last parked, which is what the ticket's budget counts. */
  spentUsd: number;
  hold: Hold | null;
  /** `retry` was called, and the pull request has not been told. */
  retry: boolean;
  /** A job whose model turn is paid for and whose writes are not all made. */
  unfinished: Job | null;
}

export interface Hold {
  kind: 'paused' | 'cancelled' | 'attached' | 'parked';
  at: number;
}

/** No model can be called. Once `until` has passed, one job tries, and lifts the pause if it gets an answer. */
export interface Pause {
  cause: 'usage' | 'login' | 'credit';
  since: number;
  until: number;
}

export const FRESH_RECORD: TicketRecord = {
  failures: 0,
  interruptions: 0,
  lastError: null,
  lastEndedAt: 0,
  spentUsd: 0,
  hold: null,
  retry: false,
  unfinished: null,
};
