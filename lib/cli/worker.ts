// The process that runs one job for the local runner.
import { json } from 'node:stream/consumers';
import { claudeCode } from '../bridge/turn.ts';
import { messageOf } from '../domain/errors.ts';
import type { Order } from '../domain/job.ts';
import { type JobResult, runJob } from '../jobs/run-job.ts';
import { JobEnd } from '../jobs/shared/context.ts';
import { keepAwake } from '../machine/awake.ts';
import { Prover } from '../proof/prover.ts';
import { agentPlanner } from '../roadmap/planner.ts';
import { openConnections } from '../runners/connections.ts';
import { withJobEnvironment } from '../runners/local/job-environment.ts';
import { storeJournal } from '../runners/local/journal.ts';
import type { WorkerInput } from '../runners/local/runner.ts';
import { upgradeJob } from '../store/format-1.ts';
import { beginJob, endJob, findJob } from '../store/jobs.ts';
import { thisProcess, wakeGate } from '../store/locks.ts';
import { prune } from '../store/prune.ts';
import { Store } from '../store/store.ts';

/** How soon a job notices that it was asked to stop, or that the store was deleted. */
const WATCH_MS = 250;

const { id, job, port, setup } = (await json(process.stdin)) as WorkerInput;
const order: Order = { id, job: upgradeJob(job) };
const { settings, stateDir } = setup.config;
const store = Store.open(stateDir);
const connections = openConnections(setup, store);
const journal = storeJournal(connections, order);
const stopping = new AbortController();
const stop = (reason: string): void => stopping.abort(new JobEnd('stopped', reason));
const warn = (text: string): void => journal.report({ type: 'warning', text });

store.onReplaced = () => {
  if (!beginJob(store, order, thisProcess)) stop('another worker has its ticket');
};
process.on('uncaughtExceptionMonitor', (error) => warn(messageOf(error)));
process.on('SIGTERM', () => stop('the worker was told to end'));
setInterval(() => {
  const reason = findJob(store, id)?.stop;
  if (reason) stop(reason);
}, WATCH_MS);

const agent = claudeCode(settings.LO_CLAUDE_BIN);
const planner = connections.linear && agentPlanner(connections.linear, settings);
const allowSleep = keepAwake();
const { outcome, error } = await withJobEnvironment(
  connections,
  { id, port, warn, signal: stopping.signal },
  (environment) => {
    const context = { ...connections, ...environment, journal, agent, planner };
    const prover = new Prover(context, [...setup.config.secrets, setup.identity.githubToken]);
    return runJob({ ...context, prover }, order.job);
  },
).catch((thrown): JobResult => ({ outcome: 'failed', error: messageOf(thrown) }));
allowSleep();
endJob(store, order, outcome, error);
wakeGate(store);
prune(store);
process.exit();
