// The workflows. Each runs on the task queue of one machine, so the gate is only a client of Temporal.
import { defineSignal, proxyActivities, proxyLocalActivities, setHandler } from '@temporalio/workflow';
import type { JobResult } from '../../jobs/run-job.ts';
import type { Encrypted } from './encryption.ts';
import type { Envelope, Errand, News } from './messages.ts';

export interface Activities {
  stayJoined(): Promise<void>;
  superviseJob(envelope: Envelope): Promise<Encrypted<JobResult>>;
  takeNews(id: string, gateKey: string, news: Encrypted<News>): Promise<void>;
  runErrand(errand: Errand): Promise<void>;
}

const AT_ONCE = { initialInterval: '100ms', backoffCoefficient: 1 } as const;

/** Open for as long as a machine has joined. The heartbeats of its activity say that it is alive, and what room it has. */
export async function machine(timeoutMs: number): Promise<void> {
  await proxyActivities<Activities>({
    startToCloseTimeout: '30 days',
    heartbeatTimeout: timeoutMs,
    retry: AT_ONCE,
  }).stayJoined();
}

/**
 * The activity only supervises the job's process. So after an outage or a restart, its next attempt finds the job
 * still at work. A machine that does not take that attempt in time is gone, and the activity fails.
 */
export async function job(envelope: Envelope): Promise<Encrypted<JobResult>> {
  const { id, gateKey, timeoutMs } = envelope;
  const { takeNews } = proxyLocalActivities<Activities>({ startToCloseTimeout: '10s', retry: { maximumAttempts: 3 } });
  setHandler(defineSignal<[Encrypted<News>]>('news'), (news) => void takeNews(id, gateKey, news).catch(() => {}));
  // The gate reads these from the history.
  setHandler(defineSignal('report'), () => {});
  return proxyActivities<Activities>({
    startToCloseTimeout: '7 days',
    heartbeatTimeout: timeoutMs,
    scheduleToStartTimeout: timeoutMs,
    cancellationType: 'WAIT_CANCELLATION_COMPLETED',
    retry: { ...AT_ONCE, maximumAttempts: 100 },
  }).superviseJob(envelope);
}

export async function errand(wanted: Errand): Promise<void> {
  await proxyActivities<Activities>({ startToCloseTimeout: '10 minutes', retry: { maximumAttempts: 1 } }).runErrand(
    wanted,
  );
}
