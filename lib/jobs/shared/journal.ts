import type { Quota } from '../../bridge/request.ts';
import type { Activity } from '../../domain/activity.ts';
import type { SavedResult } from '../../domain/job.ts';
import type { TreeResult } from '../../domain/proof.ts';
import type { FiledTicket } from '../../domain/ticket.ts';
import type { Pause } from '../../domain/world.ts';

export interface Session {
  /** The worktree that it belongs to. */
  folder: string;
  id: string;
  /** The CLI's running total, over all its turns. */
  costUsd: number;
}

/** How one job reports its activity, its spend, its session and its result, and finds what an earlier job reported. */
export interface Journal {
  report(activity: Activity): void;
  /** Keeps a screenshot for the live view, and returns its file's name. */
  keepScreenshot(png: Buffer, caption: string): string;
  readScreenshot(file: string): Buffer;
  recordFiled(ticket: FiledTicket): void;
  /** The messages that were sent to the job since the last call. */
  takeInbox(): string[];

  /** Call it before the folder is made, so that clean-up never sees a worktree without its owner. */
  recordWorktree(folder: string, branch: string): void;
  session(folder: string): Session | null;
  /** Records what a turn has cost so far, and its session if that is to be resumed. */
  recordTurn(costUsd: number, tokens: { input: number; output: number }, session: Session | null): void;
  endSession(folder: string): void;
  /** What the desk's next session is told of the earlier ones. */
  deskSummary(): string | undefined;
  saveDeskSummary(summary: string): void;

  /** The result of a check that has run before, by a digest of its tree and its command. */
  checkResult(key: string): TreeResult | undefined;
  saveCheckResult(key: string, result: TreeResult): void;

  savedResult(): SavedResult | undefined;
  saveResult(result: SavedResult): void;
  dropResult(): void;

  recordFailedServers(names: string[]): void;
  recordQuota(quota: Quota): void;
  /** Claude has answered, so the login works. */
  recordAnswer(): void;
  /** Claude has refused, which pauses every job. */
  recordRefusal(refusal: { cause: Pause['cause']; until?: number }): Pause;
  /** False while another job has claimed a ticket, and Claude has not yet answered anyone. */
  mayClaim(): boolean;
}
