// The process that runs one job for the local runner, on the gate's machine or on one that works for it.

import { json } from 'node:stream/consumers';
import { claudeCode } from '../bridge/turn.ts';
import { useNetwork } from '../config/use-network.ts';
import { messageOf } from '../domain/errors.ts';
import type { Order } from '../domain/job.ts';
import { type JobResult, runJob } from '../jobs/run-job.ts';
import { JobEnd } from '../jobs/shared/context.ts';
import { keepAwake } from '../machine/awake.ts';
import { DISK_FULL } from '../plan/disk.ts';
import { Prover } from '../proof/prover.ts';
import { agentPlanner } from '../roadmap/planner.ts';
import { openConnections } from '../runners/connections.ts';
import { DiskGuard } from '../runners/local/disk-guard.ts';
import { openPlaceForBase, withJobEnvironment } from '../runners/local/job-environment.ts';
import { storeJournal } from '../runners/local/journal.ts';
import type { WorkerInput } from '../runners/local/runner.ts';
import { type FromGate, openForGate } from '../runners/temporal/job/connections.ts';
import { upgradeJob } from '../store/format-1.ts';
import { beginJob, findJob } from '../store/jobs.ts';
import { thisProcess, wakeGate, withLock } from '../store/locks.ts';
import { prune } from '../store/prune.ts';
import { Store } from '../store/store.ts';
import { WarmWorkspaces } from '../workspace/warm.ts';

/** How soon a job notices that it was asked to stop, that the store was replaced, or that the disk is full. */
const WATCH_MS = 250;

const { id, job, place, port, setup, fromGate } = (await json(process.stdin)) as WorkerInput;
useNetwork(setup.config.network);
const order: Order = { id, job: upgradeJob(job) };
const { settings, stateDir } = setup.config;
const store = Store.open(stateDir).of(setup.config);
const stopping = new AbortController();
const remote = fromGate ? openForGate(setup, store, fromGate as FromGate, stopping.signal) : undefined;
const connections = remote?.connections ?? openConnections(setup, store);
const journal = remote?.journal ?? storeJournal(connections, order);
const stop = (reason: string): void => stopping.abort(new JobEnd('stopped', reason));
const disk = new DiskGuard(connections);
const warn = (text: string): void => journal.report({ type: 'warning', text });

/** A new store, or an older copy, does not list this job. */
function register(): void {
  if (!findJob(store, id) && !beginJob(store, order, thisProcess))
    stop('another worker is already working on its ticket');
}

store.onReplaced = register;
// A write to the store can fail in any callback. To die of that would cost the ticket an interruption.
process.on('uncaughtException', (error) => {
  if (disk.explains(error)) return stop(DISK_FULL);
  warn(messageOf(error));
  process.exit(1);
});
process.on('SIGTERM', () => stop('the worker was told to end'));
const watch = setInterval(() => {
  if (disk.hasFilled()) stop(DISK_FULL);
  register();
  const reason = findJob(store, id)?.stop ?? remote?.lease.whyLost();
  if (reason) stop(reason);
}, WATCH_MS);

const agent = claudeCode(settings.LO_CLAUDE_BIN);
const planner = connections.linear && agentPlanner(connections.linear, setup.config);
const warm = new WarmWorkspaces({
  config: setup.config,
  clone: connections.workspace.clone,
  openPlace: () => openPlaceForBase(setup, id, port),
  withLock: (name, work, signal) => withLock(store, store.scoped(name), work, signal),
  report: (activity) => journal.report(activity),
});
const allowSleep = keepAwake();
const result = await withJobEnvironment(connections, { id, port, warn, signal: stopping.signal }, (environment) => {
  const context = { ...connections, ...environment, journal, agent, planner, warm, place };
  const prover = new Prover(context, connections.secrets);
  return runJob({ ...context, prover }, order.job).finally(() => warm.close());
}).catch((thrown): JobResult => ({ outcome: 'failed', error: messageOf(thrown) }));
allowSleep();
// Otherwise this process would live on, if the next line gave up.
clearInterval(watch);
await disk.endJob(order, result);
wakeGate(store);
prune(store);
process.exit();
