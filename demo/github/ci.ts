import { trialMerge } from './diff.ts';
import type { Check, CiRun, Pull, Status, Suite } from './records.ts';
import { found, Refusal } from './refusal.ts';
import type { Site } from './site.ts';
import { now } from './time.ts';

export type NewCheck = Pick<Check, 'name'> & Partial<Omit<Check, 'id' | 'sha'>>;
export type NewStatus = Pick<Status, 'context' | 'state'> & Partial<Omit<Status, 'sha'>>;

/** No two repositories have a check or a run of the same id. */
const FIRST_CHECK_ID = 9000;
const CHECK_IDS_EACH = 1_000_000;

const WORST_FIRST = ['startup_failure', 'failure', 'timed_out', 'cancelled', 'action_required', 'success'] as const;

/** A passed Actions job, unless `fields` say otherwise. It joins its workflow's latest run, or starts another if that has a job of its name. */
export function addCheck(site: Site, sha: string, fields: NewCheck): Check {
  const status = fields.status ?? 'completed';
  const id = (site.checks.at(-1)?.id ?? FIRST_CHECK_ID + site.sites.indexOf(site) * CHECK_IDS_EACH) + 1;
  const check: Check = {
    id,
    runId: id,
    attempt: 1,
    sha,
    workflow: 'CI',
    event: 'pull_request',
    status,
    conclusion: status === 'completed' ? 'success' : null,
    startedAt: now(),
    title: null,
    summary: null,
    log: '',
    ...fields,
  };
  const latest = site.checks.findLast(
    (it) => it.sha === sha && it.event === check.event && fileOf(it) === fileOf(check),
  );
  if (latest && !fields.runId && !jobsOf(site, latest.runId).some(({ name }) => name === check.name))
    check.runId = latest.runId;
  site.checks.push(check);
  return check;
}

export function fileOf({ workflow, workflowFile }: Suite): string | null {
  return workflow && (workflowFile ?? `.github/workflows/${workflow.toLowerCase()}.yml`);
}

export function jobsOf(site: Site, runId: number): Check[] {
  return site.checks.filter((check) => check.runId === runId && check.workflow && !check.isReplaced);
}

/** A workflow run is what its jobs add up to. */
export function runOf(jobs: Check[]): Suite & { attempt: number } {
  const { sha, workflow, workflowFile, event, runId } = found(jobs[0]);
  const run = { sha, workflow, workflowFile, event, runId, attempt: Math.max(...jobs.map((job) => job.attempt)) };
  const unfinished = jobs.find(({ status }) => status !== 'completed');
  if (unfinished) return { ...run, status: unfinished.status, conclusion: null };
  const conclusion = WORST_FIRST.find((one) => jobs.some((job) => job.conclusion === one)) ?? 'skipped';
  return { ...run, status: 'completed', conclusion };
}

export function rerunFailedJobs(site: Site, runId: number): void {
  const jobs = jobsOf(site, runId);
  const { status, attempt } = runOf(jobs);
  if (status !== 'completed') throw new Refusal(403, 'This workflow is already running');
  const failed = jobs.filter(({ conclusion }) => ['failure', 'timed_out', 'cancelled'].includes(conclusion ?? ''));
  if (failed.length === 0) throw new Refusal(403, 'This workflow run cannot be retried');
  for (const job of failed) {
    const { id: _, sha, ...fields } = job;
    job.isReplaced = true;
    const next = addCheck(site, sha, { ...fields, attempt: attempt + 1, startedAt: now() });
    job.rerun?.(next);
  }
}

export function addStatus(site: Site, sha: string, fields: NewStatus): Status {
  const status = { sha, description: null, targetUrl: null, createdAt: now(), ...fields };
  site.statuses.push(status);
  return status;
}

export function startCi(site: Site, run: CiRun): void {
  const callHook = async (): Promise<void> => site.ci(run);
  callHook().catch((error) => site.ciErrors.push(error));
}

/** Workflows do not run on a pull request that conflicts. */
export function startPullCi(site: Site, pull: Pull): void {
  if (trialMerge(site, pull).clean) startCi(site, { sha: pull.head, branch: pull.branch, pull });
}
