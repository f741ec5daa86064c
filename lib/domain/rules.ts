/** A ruleset's demand on a commit message, an e-mail address or a branch name. */
export interface Pattern {
  operator: 'starts_with' | 'ends_with' | 'contains' | 'regex';
  pattern: string;
  negate?: boolean;
}

/** What a branch's rulesets and classic protection ask of a push. */
export interface BranchRules {
  signatures: boolean;
  linearHistory: boolean;
  messages: Pattern[];
  emails: Pattern[];
  /** These three leave out the rulesets that our login may bypass. */
  names: Pattern[];
  forbidsCreation: boolean;
  forbidsUpdates: boolean;
}

/** By commitlint's names. */
export type LintRule = 'subject-case' | 'subject-full-stop' | 'header-max-length' | 'body-max-line-length';

/** How a repository wants its commits and titles, by its linters, its history and its rules. */
export interface Conventions {
  /** Conventional Commits: `linted` if a linter reads every commit, `customary` if only titles or habit say so. */
  conventional: 'linted' | 'customary' | null;
  lintRules: LintRule[];
  /** The types that it knows, such as `fix`. */
  types: string[];
  /** The type, and the scope if it needs one, for a commit of our own. */
  prefix: string;
  /** The Developer Certificate of Origin. */
  signOff: boolean;
  signatures: boolean;
  /** The branch takes no merge commit. */
  linearHistory: boolean;
  messages: Pattern[];
  emails: Pattern[];
  /** The subjects of the base's latest commits. */
  examples: string[];
}

/** Why nothing can be pushed for some work. No change to the work would help, so it waits and is not charged. */
export interface PushBlock {
  reason: string;
  /** When to look again. */
  until: number;
  needsPerson: boolean;
}
