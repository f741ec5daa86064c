import type { Pause } from './pause.ts';
import type { PushBlock } from './rules.ts';

/** What a machine that runs jobs for the gate says of itself, every few seconds. */
export interface MachineReport {
  /** How many jobs it has room for, with those that it runs. A job that calls no model may fit when another does not. */
  capacity: { withModel: number; withoutModel: number };
  /** How that came about: its memory, or the limit that was lower. */
  capacityText: string;
  /** Of its own Claude account. */
  pause: Pause | null;
  whyNoNewTickets: string | null;
  diskProblem: string | null;
  /** The id of the user or agent that it is in Linear. Null without a key. */
  linearUser: string | null;
  repositories: ServedRepository[];
}

export interface ServedRepository {
  /** owner/name */
  repo: string;
  /** Null if it failed its checks there. */
  login: string | null;
  problem: string | null;
  runsChecks: boolean;
  screenshotBlocker: string | null;
  /** That of `doctor`, when it joined. */
  failedTrialScreenshot?: boolean;
}

export interface MachineWorktree {
  repo: string;
  folder: string;
  key: string | null;
  /** Its path, if it was due for removal and holds work that was never pushed. */
  keptAt: string | null;
}

/** Keeps some of a repository's jobs, or all, from one machine for a while. `key` says which, as for any push block. */
export interface MachineBlock extends PushBlock {
  repo: string;
  key: string;
}

/** What a machine tells only its gate, since it can hold the words of tickets. */
export interface MachineDetails {
  worktrees: MachineWorktree[];
  blocks: MachineBlock[];
}

/** A machine that has joined at some time, as the gate last saw it. */
export interface WorkerMachine extends MachineReport, MachineDetails {
  name: string;
  /** `left` was stopped on purpose, and `gone` fell silent. */
  state: 'joined' | 'left' | 'gone' | 'refused';
  /** Why it is refused. */
  refusal?: string;
  /** When the gate last saw it answer. */
  seenAt: number;
  /** How much of the time since then the gate was stopped, asleep or cut off. That is not held against the machine. */
  unwatchedMs?: number;
}

/** The machine that has a piece of work's worktree and session. */
export interface Home {
  machine: string;
  /** Since when its next job has waited for a slot there. */
  waitingSince?: number;
}

/** Where a job is to run. */
export interface Place {
  machine: string;
  /** The machine that had its ticket before. */
  movedFrom?: string;
}
