// What the orchestrator saw for itself, as opposed to what an agent says.

/** What a command did on one tree of files, after one more try if it failed. */
export interface TreeResult {
  state: 'passed' | 'flaky' | 'failed';
  output?: string;
}

/** LO_CHECK_COMMAND on one commit. */
export interface CheckRun {
  /** Null if it is off, or none could be inferred. */
  command: string | null;
  /** `flaky` failed once and then passed. `fails-on-base` is not the ticket's fault. */
  state: 'passed' | 'flaky' | 'failed' | 'fails-on-base' | 'not-run';
  /** The end of the output of the run that failed. */
  output?: string;
}

/** The same command, with the branch's test files on the code that the branch started from. */
export interface TestsWithoutChange {
  /** `not-run` when the check itself gave no result to compare with. */
  state: 'fail' | 'pass' | 'no-test-changed' | 'not-run';
  /** The lines that say how they fail. */
  output?: string;
}

export interface Proof {
  check: CheckRun;
  withoutChange: TestsWithoutChange;
}

/** Something in a diff that may make the checks easier to pass. A reviewer must accept or reject it. */
export interface Concern {
  /** It stays the same for as long as that part of the diff does. */
  id: string;
  text: string;
}

/** Something that must not be pushed. It never holds the value itself. */
export interface ScanHit {
  /** Null for a commit's message. */
  file: string | null;
  line: number | null;
  commit: string;
  problem: string;
  /** A person may allow the file. Not so for the orchestrator's own credentials. */
  mayBeAllowed: boolean;
}
