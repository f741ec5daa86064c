// A trial merges the ready pull requests in a scratch tree, and runs the check on the result.

/** A ready pull request, with what decides its place in the order to merge. */
export interface ReadyPull {
  pr: number;
  branch: string;
  head: string;
  /** The pull request whose branch it aims at, if it is a layer of a stack. */
  below: number | null;
  caveats: number;
  lines: number;
}

/** Pull requests that do not work together, though they do without any one of them. A layer comes with those below it. */
export interface Clash {
  prs: number[];
  /** Of git, or of the check. */
  output: string;
}

/** What the check did on the pull requests that merge. */
export type TrialCheck =
  /** `flaky` failed, and then passed. `unclear` failed, and the runs were used up before the cause was found. */
  | { state: 'passed' | 'flaky' | 'not-run' }
  | { state: 'fails-on-base' | 'unclear'; output: string }
  /** `passing` are the ones before the last of `prs`, which were seen to pass together. */
  | ({ state: 'failed'; passing: number[] } & Clash);

export interface TrialResult {
  /** The last of each, and the layers above it, are not in `merged`. */
  conflicts: Clash[];
  /** In the order in which they were merged. */
  merged: number[];
  check: TrialCheck;
}

/** The commits that a trial is about. */
export interface TrialCommits {
  base: string;
  pulls: Pick<ReadyPull, 'pr' | 'head'>[];
}

export interface Trial extends TrialCommits, TrialResult {
  /** Null if none could be inferred. */
  command: string | null;
}

/** What the store knows of trials. */
export interface TrialRecords {
  latest?: Trial;
  /** The jobs that ended without a result, for the latest commits that had any. */
  failures?: { digest: string; count: number; lastAt: number; error: string };
}
