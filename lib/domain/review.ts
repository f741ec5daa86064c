import type { Concern } from './proof.ts';

export type Verdict = 'approve' | 'changes' | 'unverified';

/** What the fix pass says of a finding. It is a claim until a fresh session has looked. */
export interface FixResponse {
  id: number;
  outcome: 'fixed' | 'disputed';
  reason: string;
}

/** A review bot's finding that the author says it has fixed, and how. */
export interface BotFix {
  bot: string;
  where: string;
  problem: string;
  reason: string;
}

export interface Finding {
  id: number;
  severity: 'blocking' | 'minor';
  where: string;
  problem: string;
  /** The concern that the reviewer rejected, if that is what it is. */
  concern?: string;
  /** The review bot whose words `problem` holds. */
  bot?: string;
  response?: FixResponse;
  /** A later reviewer's word on it. Without one, it stands. */
  ruling?: { stands: boolean; reason: string };
  waivedBy?: string;
}

export interface JudgedConcern extends Concern {
  accepted: boolean;
  reason: string;
}

/** All that is known after a review or a re-check, including what was carried over from earlier ones. */
export interface Review {
  summary: string;
  findings: Finding[];
  concerns: JudgedConcern[];
  /** If the reviewer could not verify the change: what Claude Code denied it, and the cure, as Markdown. */
  denied?: string;
}
