import type { Order } from '../domain/job.ts';
import type { Machine, RunningJob } from '../domain/world.ts';
import type { Setup } from './setup.ts';

/** What a runner finds where its jobs run. */
export interface Host {
  machine: Machine;
  /** The jobs whose workers are alive. */
  running: RunningJob[];
  /** The names of the worktrees on disk, by their repository's scope. */
  folders: Record<string, string[]>;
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
}
