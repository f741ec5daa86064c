import { ServiceError } from '../domain/errors.ts';
import { type Connection, restRepo } from './connection.ts';

export type RerunAnswer = { state: 'started' } | { state: 'busy' } | { state: 'declined'; reason: string };

/**
 * Runs the failed jobs of these workflow runs again. GitHub's own count of attempts keeps that to once, whoever asked
 * the first time, so neither a lost response nor a deleted store repeats it.
 */
export async function rerunOnce(github: Connection, runIds: number[]): Promise<RerunAnswer> {
  const { actions } = github.octokit.rest;
  const targets = runIds.map((id) => ({ ...restRepo(github), run_id: id }));
  try {
    for (const target of targets) {
      const { data } = await actions.getWorkflowRun(target);
      if (data.status !== 'completed') return { state: 'busy' };
      if ((data.run_attempt ?? 1) > 1) return { state: 'declined', reason: 'it has been run again already' };
    }
    for (const target of targets) await actions.reRunWorkflowFailedJobs(target);
    return { state: 'started' };
  } catch (error) {
    if (!(error instanceof ServiceError && error.kind === 'refused')) throw error;
    // Only the words tell this 403 from the one for a token that may not, or for a run that is too old.
    return /already running/i.test(error.message) ? { state: 'busy' } : { state: 'declined', reason: error.message };
  }
}
