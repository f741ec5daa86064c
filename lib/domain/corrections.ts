/** A comment in which a person asked for a change to one of our pull requests. */
export interface Correction {
  id: string;
  pr: number;
  /** Null for a message in the chat. */
  url: string | null;
  author: string;
  body: string;
  /** When it was answered. */
  at: number;
}

/** A line for `rules.md`. It has no effect until a person copies it there. */
export interface RuleProposal {
  rule: string;
  comments: Omit<Correction, 'body' | 'at'>[];
  at: number;
}

export interface RuleProposals {
  /** When the corrections were last compared. */
  at: number;
  proposals: RuleProposal[];
}

/** What decides whether it is worth a model's turn to look for rules. */
export interface CorrectionTally {
  /** How many pull requests the recent corrections are on. */
  pulls: number;
  latestAt: number;
  /** When the last look started, whatever came of it. */
  lookedAt: number;
}
