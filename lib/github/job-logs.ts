import type { Check } from '../domain/pull.ts';
import { printable, tail } from '../text/format.ts';
import { type Connection, restRepo } from './connection.ts';

/** A test runner prints its failures last. */
const LOG_TAIL = 6_000;
/** More failed checks than this share a cause. */
const MAX_LOGS = 5;

export async function readFailureLogs(github: Connection, failed: Check[]): Promise<{ name: string; log: string }[]> {
  const logs = [];
  for (const { name, failure } of failed.slice(0, MAX_LOGS)) {
    const log = failure?.jobId ? await readLog(github, failure.jobId) : null;
    logs.push({ name, log: log ?? `No log could be read. The check says: ${failure?.summary}` });
  }
  return logs;
}

async function readLog(github: Connection, jobId: number): Promise<string | null> {
  try {
    const { data } = await github.octokit.rest.actions.downloadJobLogsForWorkflowRun({
      ...restRepo(github),
      job_id: jobId,
    });
    const log = String(data);
    // The job's clean-up follows the failure, and with service containers it is longer than the tail.
    const ending = (/^.*##\[error\][^\n]*/s.exec(log)?.[0] ?? log).slice(-10 * LOG_TAIL);
    return tail(printable(ending).replace(/^\S+Z /gm, ''), LOG_TAIL);
  } catch {
    // Logs expire and need a permission of their own. The agent can still run the check itself.
    return null;
  }
}
