import type { Check } from '../domain/pull.ts';
import { oneLine, printable, tail } from '../text/format.ts';
import { type Connection, restRepo } from './connection.ts';
import { allPages, type Page } from './pages.ts';

/** A test runner prints its failures last. */
const LOG_TAIL = 6_000;
/** More failed checks than this share a cause. */
const MAX_LOGS = 5;

/** Changes whenever a check is added or changes state, which the pull request's `updatedAt` does not. */
export const CHECKS_FINGERPRINT = `statusCheckRollup { contexts(last: 1) {
  totalCount checkRunCountsByState { state count } statusContextCountsByState { state count }
} } checkSuites(last: 100) { nodes { status } }`;

export const CHECKS = `statusCheckRollup { contexts(first: 100, after: $checksAfter) {
  pageInfo { hasNextPage endCursor }
  nodes {
    ... on CheckRun {
      databaseId name status conclusion title
      checkSuite { app { slug } workflowRun { event workflow { name } } }
    }
    ... on StatusContext { context state description targetUrl createdAt }
  }
} } checkSuites(last: 100) { nodes { status conclusion workflowRun { event workflow { name } } } }`;

interface WorkflowRunNode {
  event: string;
  workflow: { name: string };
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
  title: string | null;
  checkSuite: { app: { slug: string } | null; workflowRun: WorkflowRunNode | null };
}

interface StatusNode {
  context: string;
  state: string;
  description: string | null;
  targetUrl: string | null;
  createdAt: string;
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
};

/** All of a commit's checks. `readOn` gives the commit again, with the page of checks after a cursor. */
export async function readChecks(
  commit: CheckedCommit | undefined,
  readOn: (checksAfter: string) => Promise<CheckedCommit | undefined>,
): Promise<Check[]> {
  const pageOf = (one: CheckedCommit | undefined): Page<CheckNode> | undefined => one?.statusCheckRollup?.contexts;
  const nodes = await allPages(pageOf(commit), async (after) => pageOf(await readOn(after)));
  return [...nodes, ...unreported(commit?.checkSuites.nodes ?? [], nodes)].map(toCheck);
}

/**
 * A job has no check run until it is queued, so the checks of an unfinished workflow can all be green. Such a workflow
 * counts as a check itself, as does one that could not start. Other apps' suites stay queued for good, and do not.
 */
function unreported(suites: SuiteNode[], nodes: CheckNode[]): CheckRunNode[] {
  const keyOf = (run: WorkflowRunNode | null): string => JSON.stringify(run);
  const busy = nodes.flatMap((node) =>
    'checkSuite' in node && node.status !== 'COMPLETED' ? [keyOf(node.checkSuite.workflowRun)] : [],
  );
  // A later run that was skipped must not hide an earlier one that has not finished.
  const started = suites.filter(({ conclusion }) => conclusion !== 'SKIPPED');
  const latest = new Map(started.map((suite) => [keyOf(suite.workflowRun), suite]));
  return [...latest].flatMap(([key, { status, conclusion, workflowRun }]) => {
    const hasRun = status === 'COMPLETED' && !['ACTION_REQUIRED', 'STARTUP_FAILURE'].includes(conclusion ?? '');
    if (!workflowRun || hasRun || busy.includes(key)) return [];
    const whole = { databaseId: 0, name: `workflow ${workflowRun.workflow.name}`, title: 'The workflow did not start' };
    return [{ ...whole, status, conclusion, checkSuite: { app: null, workflowRun } }];
  });
}

function toCheck(node: CheckNode): Check {
  const withState = (check: Omit<Check, 'state'>, name: string, summary: string, jobId: number | null): Check => {
    const state = STATES[name] ?? 'running';
    return state === 'failed'
      ? { ...check, state, failure: { summary: oneLine(summary, 500), jobId } }
      : { ...check, state };
  };
  if ('context' in node) {
    const check = { identity: node.context, name: node.context, order: Date.parse(node.createdAt) };
    return withState(check, node.state, `${node.description ?? ''} ${node.targetUrl ?? ''}`, null);
  }
  const { app, workflowRun } = node.checkSuite;
  const identity = JSON.stringify([node.name, workflowRun?.workflow.name ?? app?.slug, workflowRun?.event]);
  const check = { identity, name: node.name, order: node.databaseId };
  const state = node.status === 'COMPLETED' ? (node.conclusion ?? '') : node.status;
  return withState(check, state, node.title ?? '', workflowRun ? node.databaseId : null);
}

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
