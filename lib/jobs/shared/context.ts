import type { Agent } from '../../bridge/turn.ts';
import type { Config } from '../../config/config.ts';
import type { Bound, Job, Outcome, SavedResult } from '../../domain/job.ts';
import type { Place } from '../../domain/machines.ts';
import type { View } from '../../domain/view.ts';
import { isSameJob } from '../../plan/actions.ts';
import type { Prover } from '../../proof/prover.ts';
import type { Planner } from '../../roadmap/planner.ts';
import type { BrowserOptions } from '../../screenshots/browser.ts';
import type { Screenshot } from '../../screenshots/capture.ts';
import type { Confine } from '../../workspace/sandbox.ts';
import type { WarmWorkspaces } from '../../workspace/warm.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Journal } from './journal.ts';
import type { Sources } from './reread.ts';

/** What the machine that runs a job provides for it. */
export interface JobEnvironment {
  id: string;
  /** The whole environment of anything that runs an agent's code. */
  env: Record<string, string>;
  tempDir: string;
  /** Aborted when the job is asked to stop. */
  signal: AbortSignal;
  /** What an agent may not read. */
  privatePaths: string[];
  confine: Confine;
  browser: BrowserOptions | null;
  /** Starts the app in `cwd`, takes one screenshot or response for each view, and stops the app. */
  takeScreenshots(cwd: string, views: View[]): Promise<Screenshot[]>;
}

/** All that a job can use. It has no store, so that it can run on another machine. */
export interface JobContext extends Sources, JobEnvironment {
  config: Config;
  workspace: Workspace;
  warm?: WarmWorkspaces;
  agent: Agent;
  journal: Journal;
  /** Set if the job runs on another machine than the gate. */
  place?: Place;
  prover: Prover;
  /** Behind the agents' Linear tools. Null when it runs on GitHub alone. */
  planner: Planner | null;
  redact(text: string): string;
}

/** Ends a job without its product. Any other error is a failure. */
export class JobEnd extends Error {
  readonly outcome: Exclude<Outcome, 'done'>;
  /** Parks the work at once, because another try would end the same way. */
  readonly obstacle: Bound | undefined;

  constructor(outcome: JobEnd['outcome'], message: string, obstacle?: Bound) {
    super(message);
    this.obstacle = obstacle;
    this.outcome = outcome;
  }
}

/** Produces a result and saves it before anything is posted, so that a retry does not pay for it again. */
export async function produceOnce<T>(
  { id, journal }: JobContext,
  job: Job,
  produce: () => Promise<T>,
): Promise<SavedResult<T>> {
  const earlier = journal.savedResult();
  if (earlier && isSameJob(earlier.job, job)) return earlier as SavedResult<T>;
  const result = { id, job, value: await produce() };
  journal.saveResult(result);
  return result;
}
