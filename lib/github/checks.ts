import type { Check } from '../domain/pull.ts';
import { oneLine } from '../text/format.ts';
import { allPages, type Page } from './pages.ts';

/** Changes whenever a check is added or changes state, which the pull request's `updatedAt` does not. */
export const CHECKS_FINGERPRINT = `statusCheckRollup { contexts(last: 1) {
  totalCount checkRunCountsByState { state count } statusContextCountsByState { state count }
} } checkSuites(last: 100) { nodes { status conclusion } }`;

const WORKFLOW_RUN = 'workflowRun { databaseId event file { path } workflow { databaseId name } }';

export const CHECKS = `statusCheckRollup { contexts(first: 100, after: $checksAfter) {
  pageInfo { hasNextPage endCursor }
  nodes {
    ... on CheckRun {
      databaseId name status conclusion startedAt title summary
      checkSuite { app { databaseId slug } ${WORKFLOW_RUN} }
    }
    ... on StatusContext { context state description targetUrl createdAt creator { __typename login } }
  }
} } checkSuites(last: 100) { nodes { status conclusion ${WORKFLOW_RUN} } }`;

interface WorkflowRunNode {
  databaseId: number;
  event: string;
  file: { path: string } | null;
  workflow: { databaseId: number; name: string };
}

interface SuiteNode {
  status: string;
  conclusion: string | null;
  workflowRun: WorkflowRunNode | null;
}

interface CheckRunNode {
  databaseId: number;
  name: string;
  status: string;
  conclusion: string | null;
  startedAt: string | null;
  title: string | null;
  summary: string | null;
  checkSuite: { app: { databaseId: number; slug: string } | null; workflowRun: WorkflowRunNode | null };
}

interface StatusNode {
  context: string;
  state: string;
  description: string | null;
  targetUrl: string | null;
  createdAt: string;
  creator: { __typename: string; login: string } | null;
}

type CheckNode = CheckRunNode | StatusNode;

export interface CheckedCommit {
  statusCheckRollup: { contexts: Page<CheckNode> } | null;
  checkSuites: { nodes: SuiteNode[] };
}

const STATES: Record<string, Check['state']> = {
  SUCCESS: 'passed',
  NEUTRAL: 'skipped',
  SKIPPED: 'skipped',
  FAILURE: 'failed',
  ERROR: 'failed',
  TIMED_OUT: 'failed',
  STARTUP_FAILURE: 'failed',
  CANCELLED: 'cancelled',
  STALE: 'cancelled',
  ACTION_REQUIRED: 'needs-approval',
  WAITING: 'needs-approval',
  EXPECTED: 'expected',
};

/** All of a commit's checks. `readOn` gives the commit again, with the page of checks after a cursor. */
export async function readChecks(
  commit: CheckedCommit | undefined,
  readOn: (checksAfter: string) => Promise<CheckedCommit | undefined>,
): Promise<Check[]> {
  const pageOf = (one: CheckedCommit | undefined): Page<CheckNode> | undefined => one?.statusCheckRollup?.contexts;
  const nodes = await allPages(pageOf(commit), async (after) => pageOf(await readOn(after)));
  const checks = nodes.map((node) => ('context' in node ? fromStatus(node) : fromCheckRun(node)));
  return [...checks, ...wholeRuns(commit?.checkSuites.nodes ?? [], checks)];
}

/**
 * A job has no check run until it is queued, and a broken workflow file makes no job at all. So a workflow run counts as
 * a check itself, unless it passed or one of its jobs shows its state. Other apps' suites stay queued for good, and do not.
 */
function wholeRuns(suites: SuiteNode[], jobs: Check[]): Check[] {
  const latest = new Map<string, Check>();
  for (const suite of suites) {
    const { workflowRun } = suite;
    if (!workflowRun) continue;
    const identity = JSON.stringify([workflowRun.workflow.databaseId, workflowRun.event]);
    const name = `workflow ${workflowRun.workflow.name}`;
    const check = { identity, name, order: 0, run: runOf(workflowRun), isWholeRun: true };
    const run = withState(check, stateOf(suite), 'The workflow failed outside any job. Its file may be invalid.', null);
    // As with jobs, a later run that tested nothing must not hide an earlier one.
    const isVoid = run.state === 'skipped' || (run.state === 'cancelled' && latest.has(identity));
    if (!isVoid) latest.set(identity, run);
  }
  return [...latest.values()].filter(
    ({ state, run }) => state !== 'passed' && !jobs.some((job) => job.run?.id === run?.id && job.state === state),
  );
}

function runOf({ databaseId, workflow, file }: WorkflowRunNode): Check['run'] {
  return { id: databaseId, workflow: workflow.databaseId, file: file?.path ?? null };
}

function stateOf({ status, conclusion }: Pick<SuiteNode, 'status' | 'conclusion'>): string {
  return status === 'COMPLETED' ? (conclusion ?? '') : status;
}

function withState(check: Omit<Check, 'state'>, name: string, summary: string, jobId: number | null): Check {
  const state = STATES[name] ?? 'running';
  return state === 'failed'
    ? { ...check, state, failure: { summary: oneLine(summary, 500), jobId } }
    : { ...check, state };
}

function fromStatus({ context, state, description, targetUrl, createdAt, creator }: StatusNode): Check {
  const at = Date.parse(createdAt);
  const by = { source: creator?.login, isByPerson: creator?.__typename === 'User' };
  const check = { identity: context, name: context, order: at, startedAt: at, ...by };
  return withState(check, state, `${description ?? ''} ${targetUrl ?? ''}`, null);
}

function fromCheckRun(node: CheckRunNode): Check {
  const { databaseId, name, startedAt, title, summary } = node;
  const { app, workflowRun } = node.checkSuite;
  const check = {
    identity: JSON.stringify([name, workflowRun?.workflow.databaseId ?? app?.slug, workflowRun?.event]),
    name,
    order: databaseId,
    startedAt: startedAt ? Date.parse(startedAt) : undefined,
    source: app?.slug,
    appId: app?.databaseId,
    run: workflowRun ? runOf(workflowRun) : undefined,
  };
  // Only Actions waits for an approval. Other apps, such as DCO, fail in this way.
  const state = !workflowRun && stateOf(node) === 'ACTION_REQUIRED' ? 'FAILURE' : stateOf(node);
  return withState(check, state, `${title ?? ''} ${summary ?? ''}`, workflowRun ? databaseId : null);
}
