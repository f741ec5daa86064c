// The process that carries out one job. Its order comes on standard input, where no other process can read it.
import { json } from 'node:stream/consumers';
import { redactAll } from '../config/secrets.ts';
import type { Activity } from '../domain/activity.ts';
import { messageOf, ServiceError } from '../domain/errors.ts';
import { carryOut } from '../jobs/carry-out.ts';
import { JobEnd, type Order, withContext } from '../jobs/context.ts';
import { me, wakeGate } from '../jobs/exclusively.ts';
import { connect } from '../jobs/services.ts';
import { keepAwake } from '../machine/awake.ts';
import type { Outcome } from '../plan/outcome.ts';
import { recordActivity } from '../store/activity.ts';
import { beginJob, endJob, findJob } from '../store/jobs.ts';
import { prune } from '../store/prune.ts';
import { Store } from '../store/store.ts';

/** How soon a job notices that it was asked to stop, or that the store was deleted. */
const WATCH_MS = 250;
/** One job may say enough to fill the store by itself. */
const EVENTS_PER_PRUNE = 1_000;

const order = (await json(process.stdin)) as Order;
const { id, job, port, setup } = order;
const store = Store.open(setup.config.stateDir);
const services = connect(setup, store);
const stopping = new AbortController();
const stop = (reason: string): void => stopping.abort(new JobEnd('stopped', reason));
let events = 0;

function tell(activity: Activity): void {
  recordActivity(store, id, redactAll(activity, services.redact));
  if (++events % EVENTS_PER_PRUNE === 0) prune(store);
}

function outcomeOf(error: unknown): Outcome {
  if (error instanceof JobEnd) return error.outcome;
  return error instanceof ServiceError && error.kind !== 'refused' ? 'cut' : 'failed';
}

async function work(): Promise<[Outcome, string | null]> {
  const letSleep = keepAwake();
  try {
    await withContext(services, { id, port, tell, signal: stopping.signal }, (context) => carryOut(context, job));
    return ['done', null];
  } catch (thrown) {
    const error = stopping.signal.reason ?? thrown;
    tell({ type: 'warning', text: messageOf(error) });
    return [outcomeOf(error), services.redact(messageOf(error))];
  } finally {
    letSleep();
  }
}

store.onReplaced = () => {
  if (!beginJob(store, id, job, me)) stop('another worker has its ticket');
};
process.on('uncaughtExceptionMonitor', (error) => tell({ type: 'warning', text: messageOf(error) }));
process.on('SIGTERM', () => stop('the worker was told to end'));
setInterval(() => {
  const reason = findJob(store, id)?.stop;
  if (reason) stop(reason);
}, WATCH_MS);

const [outcome, error] = await work();
endJob(store, order, outcome, error);
wakeGate(store);
prune(store);
process.exit();
