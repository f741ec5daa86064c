import { messageOf } from './lib/domain/errors.ts';
import { exclusively } from './lib/jobs/exclusively.ts';
import { saveReadings } from './lib/jobs/readings.ts';
import type { Services } from './lib/jobs/services.ts';
import type { Alarm } from './lib/loop/alarm.ts';
import { lastProbe } from './lib/loop/last-probe.ts';
import { type Log, onlyNews } from './lib/loop/log.ts';
import { observe } from './lib/loop/observe.ts';
import { recover, takeAlertsAsSent } from './lib/loop/recover.ts';
import { plan } from './lib/plan/plan.ts';
import { type Done, tick } from './tick.ts';

/** After these there is a next step at once. A job's end rings the alarm by itself. */
const LEADS_ON = ['promote', 'redraft', 'park', 'resume', 'see'];
/** In case one of them never takes effect. */
const MAX_FOLLOW_UPS = 5;

/** The loop. It never calls a model, and keeps nothing that a restart would lose. */
export async function gate(services: Services, alarm: Alarm, stopped: AbortSignal, write: Log): Promise<void> {
  const { log, nextProbe } = onlyNews(write);
  let followUps = 0;
  while (!stopped.aborted) {
    nextProbe();
    const { done } = await probe(services, log).catch((error) => {
      log(`the probe failed: ${services.redact(messageOf(error))}`);
      return { done: [] };
    });
    const leadsOn = done.some(({ action, error }) => !error && LEADS_ON.includes(action.kind));
    followUps = leadsOn && followUps < MAX_FOLLOW_UPS ? followUps + 1 : 0;
    if (followUps === 0) await alarm.wait(services.policy.pollMs);
  }
}

/** Observe, plan, and tick if there is anything to do. The lock keeps a `tick` by hand from doing the same twice. */
export function probe(
  services: Services,
  log: Log,
): Promise<{ reason: string; unreadable: string | null; done: Done[] }> {
  const { store, policy } = services;
  return exclusively(store, 'tick', async () => {
    await recover(services, log);
    const { world, readings } = await observe(services);
    saveReadings(store, readings);
    if (!lastProbe.read(store)) takeAlertsAsSent(store, world);

    const next = plan(world);
    const hasWork = next.jobs.length + next.chores.length > 0;
    const done = hasWork ? await tick(services, next, log) : [];
    if (!hasWork) log(next.reason);

    lastProbe.write(store, { at: world.now, pid: process.pid, policy, unreadable: world.unreadable });
    return { reason: next.reason, unreadable: world.unreadable, done };
  });
}
