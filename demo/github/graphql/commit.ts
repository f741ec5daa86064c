import { hash } from 'node:crypto';
import { assertEnumType } from 'graphql';
import { fileOf, jobsOf, runOf } from '../ci.ts';
import type { Check, Status, Suite, User } from '../records.ts';
import { Refusal } from '../refusal.ts';
import type { Site } from '../site.ts';
import { inSeconds } from '../time.ts';
import { connection, type Paging, type View } from './connection.ts';
import { protectionView } from './rules.ts';
import { officialSchema } from './schema.ts';

const ACTIONS = { id: 15_368, slug: 'github-actions' };
const OTHER_APP = { id: 7, slug: 'other-ci' };
/** For the runs that have no job to take an id from. */
const FIRST_BARE_RUN = 1_000_000;

const PASSED = ['SUCCESS', 'NEUTRAL', 'SKIPPED'];
const UNFINISHED = ['QUEUED', 'IN_PROGRESS', 'WAITING', 'PENDING', 'EXPECTED'];

export function branchView(site: Site, viewer: User, name: string): View | null {
  const sha = site.repository.tip(name);
  return sha ? { name, target: commitView(site, sha), ...protectionView(site, viewer, name) } : null;
}

export function commitView(site: Site, sha: string): View {
  return {
    __typename: 'Commit',
    oid: sha,
    parents: (paging: Paging) =>
      connection(site.repository.history.parentsOf(sha), paging, (it) => commitView(site, it)),
    statusCheckRollup: () => rollupView(site, sha),
    checkSuites: (paging: Paging) => connection(suitesOf(site, sha), paging, suiteView),
  };
}

function requireChecksAccess(site: Site): void {
  if (site.checksForbidden) throw new Refusal(403, 'Resource not accessible by personal access token');
}

/** Every installed app gets a suite, which stays queued if the app reports nothing. */
function suitesOf(site: Site, sha: string): Suite[] {
  requireChecksAccess(site);
  const idle: Suite = { sha, workflow: null, event: 'push', status: 'queued', conclusion: null };
  const runIds = new Set(
    site.checks.flatMap((it) => (it.sha === sha && it.workflow && !it.isReplaced ? [it.runId] : [])),
  );
  const bare = site.suites.map((suite, index) => ({ runId: FIRST_BARE_RUN + index, ...suite }));
  return [idle, ...[...runIds].map((id) => runOf(jobsOf(site, id))), ...bare.filter((suite) => suite.sha === sha)];
}

function suiteView(suite: Suite): View {
  return {
    status: suite.status.toUpperCase(),
    conclusion: suite.conclusion?.toUpperCase() ?? null,
    workflowRun: runView(suite),
  };
}

function runView(suite: Suite): View | null {
  const path = fileOf(suite);
  if (!path) return null;
  const workflow = { databaseId: Number.parseInt(hash('sha256', path).slice(0, 7), 16), name: suite.workflow };
  return { databaseId: suite.runId, event: suite.event, file: { path }, workflow };
}

/** A status replaces the one before it, but a superseded check run stays, and still counts towards `state`. */
export function rollupView(site: Site, sha: string): View | null {
  requireChecksAccess(site);
  const checks = site.checks.filter((check) => check.sha === sha && !check.isReplaced);
  const posted = site.statuses.filter((status) => status.sha === sha);
  const statuses = [...new Map(posted.map((status) => [status.context, status])).values()];
  if (checks.length + statuses.length === 0) return null;
  const checkStates = checks.map(stateOf);
  const statusStates = statuses.map((status) => status.state.toUpperCase());
  return {
    state: overallState([...checkStates, ...statusStates]),
    contexts: (paging: Paging) => ({
      ...connection([...checks, ...statuses], paging, (it) => ('context' in it ? statusView(it) : checkView(site, it))),
      checkRunCount: checks.length,
      checkRunCountsByState: () => countsByState('CheckRunState', checkStates),
      statusContextCount: statuses.length,
      statusContextCountsByState: () => countsByState('StatusState', statusStates),
    }),
  };
}

function stateOf({ status, conclusion }: Check): string {
  // CheckRunState has no REQUESTED.
  if (status === 'requested') return 'PENDING';
  return ((status === 'completed' && conclusion) || status).toUpperCase();
}

function overallState(states: string[]): string {
  const notPassed = states.filter((state) => !PASSED.includes(state));
  if (notPassed.length === 0) return 'SUCCESS';
  return notPassed.every((state) => UNFINISHED.includes(state)) ? 'PENDING' : 'FAILURE';
}

/** GitHub lists every state, also those with a count of zero. */
function countsByState(enumName: string, states: string[]): View[] {
  return assertEnumType(officialSchema().getType(enumName))
    .getValues()
    .map(({ name }) => ({ state: name, count: states.filter((state) => state === name).length }));
}

function checkView(site: Site, check: Check): View {
  const { id, name, workflow, runId, title, summary } = check;
  const app = workflow ? ACTIONS : (check.app ?? OTHER_APP);
  return {
    __typename: 'CheckRun',
    databaseId: id,
    name,
    status: check.status.toUpperCase(),
    conclusion: check.conclusion?.toUpperCase() ?? null,
    startedAt: inSeconds(check.startedAt),
    detailsUrl: `${site.url}/${site.repo}/${workflow ? `actions/runs/${runId}/job/${id}` : `runs/${id}`}`,
    title,
    summary,
    checkSuite: { app: { databaseId: app.id, slug: app.slug }, workflowRun: runView(check) },
  };
}

function statusView({ context, state, description, targetUrl, createdAt, creator }: Status): View {
  return {
    __typename: 'StatusContext',
    context,
    state: state.toUpperCase(),
    description,
    targetUrl,
    creator: creator ? { __typename: creator.bot ? 'Bot' : 'User', login: creator.login } : null,
    createdAt: inSeconds(createdAt),
  };
}
