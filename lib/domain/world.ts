import type { SkippedComment, TicketComment } from './comment.ts';
import type { CorrectionTally } from './corrections.ts';
import type { Bound, Job } from './job.ts';
import type { Home, WorkerMachine } from './machines.ts';
import type { AgentRemote, PanelRecords } from './panel.ts';
import type { Pause } from './pause.ts';
import type { Check, Pull } from './pull.ts';
import type { Overview, Route } from './routing.ts';
import type { PushBlock } from './rules.ts';
import type { Ticket } from './ticket.ts';
import type { TrialRecords } from './trial.ts';

/** What a probe saw of one repository, as plain data. */
export interface World extends PartialWorld {
  machine: Machine;
  /** Set if jobs run on other machines, through Temporal. */
  machines?: WorkerMachine[];
  /** Why a service could not be read. `remote` is then the last good reading, to be shown and not acted on. */
  unreadable: string | null;
  /** It cannot be read for a reason that will not pass by itself: it was deleted, say, or we lost access. */
  isBroken?: boolean;
}

/** Enough to decide on one piece of work. When that work is read again, `remote` holds nothing else. */
export interface PartialWorld {
  now: number;
  policy: Policy;
  local: Local;
  remote: Remote;
}

/** The settings that decisions depend on. */
export interface Policy {
  /** The repository that tickets are worked in. */
  repo: string;
  /** The repository's name. Set only if the gate serves several. */
  repoName?: string;
  /** What the repository's keys in the store are filed under. */
  scope?: string;
  /** Our login on GitHub. */
  login?: string;
  /** Our user's or agent's id in Linear. */
  linearUser?: string;
  /** LO_MACHINE_WAIT_MINUTES. */
  machineWaitMs?: number;
  /** LO_REPO_MAX_AGENTS. */
  maxRepoAgents?: number;
  /** User ids, one list per tier. */
  tiers: string[][];
  allowUnassigned: boolean;
  allowBacklog: boolean;
  hasReviewColumn: boolean;
  answer: 'mentions' | 'all' | 'off';
  /** LO_FEEDBACK_SINCE. */
  feedbackSince: number | null;
  /** The desk leaves older comments alone. */
  deskSince: number;
  ci: 'required' | 'none' | 'after-ready';
  ciGraceMs: number;
  /** False with LO_CHECK_COMMAND=off. */
  runsChecks: boolean;
  screenshots: 'on' | 'off';
  /** A command or a Compose file starts the app. */
  hasApp: boolean;
  /** What must be set before screenshots can be taken. */
  screenshotBlocker: string | null;
  bytesPerAgent: number;
  maxAgents: number;
  loadFactor: number;
  diskFloorBytes: number;
  maxOpenPulls: number;
  /** How many open pull requests may lie below a new one. */
  stackDepth: number;
  repliesPerHour: number;
  /** How many turns review bots' findings get on one version of a change. */
  botTurns: number;
  ticketBudgetUsd: number;
  dailyBudgetUsd: number;
  usageCeiling: number;
  pollMs: number;
  notifies: boolean;
  /** LO_REVIEWERS. With none listed, the ticket's assignee is asked. */
  reviewers?: string[] | 'off';
}

export interface Machine {
  availableBytes: number;
  /** As macOS reports it. */
  memoryPressure?: 'normal' | 'warning' | 'critical';
  /** The one-minute load average. */
  load: number;
  cores: number;
  freeDiskBytes: number;
  /** Says that the disk is full, or that a job has just filled it, and what to do. */
  diskFull: string | null;
}

export interface Remote {
  pulls: Pull[];
  /** Open pull requests that are not ours. A ticket that one of them names is taken. */
  otherPulls: { number: number; branch: string; title: string }[];
  /** The labels of the tickets that other people's merged pull requests name, each with the time of the merge. */
  mergedByOthers?: Record<string, number>;
  bases: { repo: string; branch: string; checks: Check[] }[];
  /** The branch that work is merged into in the end, and its commit. */
  ownBase?: { branch: string; head: string };
  tickets: Ticket[];
  unanswered: TicketComment[];
  skipped: (SkippedComment & { key: string })[];
  /** One sentence for each list that was too long to read to its end. */
  warnings: string[];
  agent?: AgentRemote;

  // The rest is set only if the gate serves several repositories.
  /** By the ticket's key. */
  routes?: Record<string, Route>;
  overview?: Overview;
  /** Those of the other repositories too. */
  allTickets?: Ticket[];
  /** What belongs to no repository yet. One world has it all. */
  unrouted?: Pick<Remote, 'tickets' | 'unanswered'> & {
    choices: string[];
    /** The replies whose choice is on the ticket already, and which have no answer yet. */
    recorded: TicketComment[];
  };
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
  /** By `pushBlockKey`. */
  pushBlocks: Record<string, PushBlock>;
  spentTodayUsd: number;
  /** The ticket's key for each job of the last hour that answered comments. */
  repliedOn: string[];
  corrections: CorrectionTally;
  panels?: PanelRecords;
  trials?: TrialRecords;
  /** By the work's key, if its jobs have run on other machines. */
  homes?: Record<string, Home>;
}

export interface RunningJob {
  id: string;
  job: Job;
  /** Tells its repository in the store. */
  scope?: string;
  /** Set if it runs on another machine. */
  machine?: string;
  startedAt: number;
  rssBytes: number;
  stopping: boolean;
}

export interface TicketRecord {
  /** Jobs in a row that ended without their product. */
  failures: number;
  /** Jobs in a row that were cut short by a crash or an outage. */
  interruptions: number;
  /** What the last job ran into, if another try would run into it too. */
  obstacle: Bound | null;
  lastError: string | null;
  lastEndedAt: number;
  /** What the ticket's budget counts: the spend since it was last parked. */
  spentUsd: number;
  hold: Hold | null;
  /** `retry` was called, and the pull request has not been told. */
  retry: boolean;
  /** A job that has its model's result, and has not posted all of it. */
  unfinished: Job | null;
  rerun?: Rerun;
  refused: RefusedChore[];
}

/** A chore that GitHub or Linear refused for good. */
export interface RefusedChore {
  /** Tells it from the work's other chores. */
  id: string;
  /** The state of the work when it was refused. Null once the operator has asked for a retry. */
  version: string | null;
  /** What could not be done, and the service's reason. */
  text: string;
}

/** How far the one re-run of a commit's red CI has got, and since when. */
export interface Rerun {
  head: string;
  state: 'due' | 'started' | 'declined';
  at: number;
  /** The `order` of the latest failure that it is for. */
  order: number;
}

export interface Hold {
  kind: 'paused' | 'cancelled' | 'attached' | 'parked';
  at: number;
  /** Who pressed Stop in Linear, if it was not the operator. */
  by?: string;
  /** Why it was parked. */
  cause?: string;
}
