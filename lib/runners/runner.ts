import type { Order } from '../domain/job.ts';
import type { WorkerMachine } from '../domain/machines.ts';
import type { Machine, RunningJob } from '../domain/world.ts';
import type { Setup } from './setup.ts';

/** What a runner finds where its jobs run. */
export interface Host {
  machine: Machine;
  /** The jobs whose workers are alive. */
  running: RunningJob[];
  /** The names of the worktrees on disk, by their repository's scope. */
  folders: Record<string, string[]>;
  /** Set if jobs run on other machines. */
  machines?: WorkerMachine[];
  /** Why nothing is known of those now. */
  problem?: string;
}

/** Where jobs run, and how they are started, stopped and found again. Each job has its row in the store first. */
export interface Runner {
  start(order: Order, setup: Setup): Promise<void>;
  /** Sends a message to the job's agent. */
  send(id: string, text: string): void;
  /** Asks the job to stop. Its session can be resumed, and its work is kept. */
  stop(id: string, reason: string): void;
  /** Ends all of the job's processes now. */
  kill(id: string): Promise<void>;
  isRunning(id: string): boolean;
  observe(): Promise<Host>;
  /** Ends the jobs whose workers have died, and cleans up after them. */
  recover(warn: (text: string) => void): Promise<void>;

  // Only a runner with other machines has these.
  /** Passes on what `send` and `stop` have noted, and takes in what has been reported. */
  synchronize?(): Promise<void>;
  /** Does that all the time, for the gate. */
  watch?(wake: () => void, log: (text: string) => void): void;
  /** Asks a machine to remove a worktree, unless it holds unpushed work. */
  clean?(machine: string, repo: string, folder: string): Promise<void>;
}
