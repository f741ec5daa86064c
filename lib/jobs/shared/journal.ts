import type { Quota } from '../../bridge/request.ts';
import type { Activity } from '../../domain/activity.ts';
import type { Correction, RuleProposals } from '../../domain/corrections.ts';
import type { Bound, SavedResult } from '../../domain/job.ts';
import type { Pause } from '../../domain/pause.ts';
import type { TreeResult } from '../../domain/proof.ts';
import type { PushBlock } from '../../domain/rules.ts';
import type { FiledTicket } from '../../domain/ticket.ts';
import type { Trial } from '../../domain/trial.ts';
import type { Refusal } from '../../plan/pauses.ts';

export interface Session {
  /** The worktree that it belongs to. */
  folder: string;
  id: string;
  /** The CLI's running total over all its turns, as far as it has been counted. */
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
  /** Adds what a turn has cost since the last call, and records its session if that is to be resumed. */
  recordTurn(costUsd: number, tokens: { input: number; output: number }, session: Session | null): void;
  /** By all jobs, those that still run too. */
  spentTodayUsd(): number;
  endSession(folder: string): void;
  /** What the desk's next session is told of the earlier ones. */
  deskSummary(): string | undefined;
  saveDeskSummary(summary: string): void;

  recordCorrection(correction: Correction): void;
  /** The recent ones, oldest first. */
  corrections(): Correction[];
  ruleProposals(): RuleProposals | undefined;
  saveRuleProposals(proposals: RuleProposals): void;

  /** The result of a check that has run before, by a digest of its tree and its command. */
  checkResult(key: string): TreeResult | undefined;
  saveCheckResult(key: string, result: TreeResult): void;
  saveTrial(trial: Trial): void;

  savedResult(): SavedResult | undefined;
  saveResult(result: SavedResult): void;
  dropResult(): void;
  recordObstacle(obstacle: Bound): void;
  /** Nothing can be pushed for some work, or, with null, that is over. */
  recordPushBlock(key: string, met: Omit<PushBlock, 'until'> | null): void;

  recordFailedServers(names: string[]): void;
  recordQuota(quota: Quota): void;
  /** Claude has answered, so the account works, and so does this model. */
  recordAnswer(model: string): void;
  /** Claude has refused, which pauses every job. */
  recordRefusal(refusal: Refusal): Pause;
  /** False while another job has claimed a ticket, and Claude has not yet answered anyone. */
  mayClaim(): boolean;
}
