import type { TrialJob } from '../domain/job.ts';
import { TRIAL } from '../plan/actions.ts';
import { openWorktree } from './shared/assignment.ts';
import type { JobContext } from './shared/context.ts';

/** Tries the ready pull requests together. No model takes part, and it writes nothing but a result for the report. */
export async function trial(context: JobContext, job: TrialJob): Promise<void> {
  const { base } = context.github.repository;
  const { worktree } = await openWorktree(context, TRIAL.key, base, base);
  context.journal.saveTrial(await context.prover.tryTogether(worktree, job));
}
