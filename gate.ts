import type { Alarm } from './lib/loop/alarm.ts';
import { DiskWatch } from './lib/loop/disk-watch.ts';
import { type Log, withoutRepeats } from './lib/loop/log.ts';
import { observe } from './lib/loop/observe.ts';
import { afterFailedProbe, assertRecovered, recover, skipEarlierChores } from './lib/loop/recover.ts';
import { anyRepository, type GateServices } from './lib/loop/services.ts';
import type { Watchdog } from './lib/loop/watchdog.ts';
import { warningsOf } from './lib/plan/broken.ts';
import { hostOf } from './lib/plan/distribute.ts';
import { plan } from './lib/plan/plan.ts';
import { forgetMended, pruneDone } from './lib/store/done.ts';
import { lastProbe } from './lib/store/facts.ts';
import { setWaitingForHome } from './lib/store/homes.ts';
import { withLock } from './lib/store/locks.ts';
import { type ActionResult, tick } from './tick.ts';

/** After one of these there is a next step at once. Jobs are not listed: a worker wakes the gate when it exits. */
const HAS_NEXT_STEP = [
  'promote',
  'redraft',
  'park',
  'give-up',
  'dispute',
  'waive',
  'resume',
  'see',
  'close',
  'split',
  'choose-repository',
];
/** Stops a busy loop when a chore reports success but changes nothing. */
const MAX_IMMEDIATE_PROBES = 5;

/** The loop. It never calls a model, and keeps nothing that a restart would lose. */
export async function gate(
  services: GateServices,
  { alarm, watchdog, stopped }: { alarm: Alarm; watchdog: Watchdog; stopped: AbortSignal },
  write: Log,
): Promise<void> {
  const { log, nextProbe } = withoutRepeats(write);
  const disk = new DiskWatch(anyRepository(services), log);

  async function probeIfPossible(): Promise<ActionResult[]> {
    if (await disk.isFull()) return [];
    const isFirst = lastProbe.read(services.store)?.pid !== process.pid;
    return (await watchdog.watch(isFirst, () => probe(services, watchdog.noting(log)))).results;
  }

  let immediate = 0;
  while (!stopped.aborted) {
    nextProbe();
    const results = await probeIfPossible().catch((error): ActionResult[] => {
      afterFailedProbe(services, error, log);
      return [];
    });
    const hasNextStep = results.some(({ action, error }) => !error && HAS_NEXT_STEP.includes(action.kind));
    immediate = hasNextStep && immediate < MAX_IMMEDIATE_PROBES ? immediate + 1 : 0;
    if (immediate === 0) await alarm.wait(anyRepository(services).policy.pollMs);
  }
}

/** Observe, plan, and tick if there is anything to do. The lock keeps a `tick` by hand from doing the same twice. */
export function probe(
  services: GateServices,
  log: Log,
): Promise<{ reason: string; unreadable: string | null; results: ActionResult[] }> {
  const { store, config } = services;
  return withLock(store, 'tick', async () => {
    await recover(services, log);
    const { worlds, save } = await observe(services);
    assertRecovered(store);
    save();
    for (const world of worlds) {
      skipEarlierChores(store, world);
      for (const warning of warningsOf(world, worlds)) log(warning);
    }

    const next = plan(...worlds);
    const hasWork = next.jobs.length + next.chores.length > 0;
    const results = hasWork ? await tick(services, next, log) : [];
    if (!hasWork) log(next.reason);

    for (const [index, { unreadable, policy, machines }] of worlds.entries()) {
      if (unreadable) continue;
      pruneDone(store.of(policy), next.stillDone[index] ?? []);
      if (machines) setWaitingForHome(store.of(policy), next.waitingForHome[index] ?? []);
    }
    if (config.routing) forgetMended(store, next.stillBroken);
    const { now, unreadable } = hostOf(worlds);
    const repositories = worlds.map(({ policy, unreadable, isBroken }) => ({ policy, unreadable, isBroken }));
    lastProbe.write(store, { at: now, pid: process.pid, unreadable, repositories, routing: config.routing });
    return { reason: next.reason, unreadable, results };
  });
}
