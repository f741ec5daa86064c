import { setTimeout as sleep } from 'node:timers/promises';
import type { Pause } from '../domain/world.ts';
import { isAlive } from '../machine/identity.ts';
import { DESK } from '../plan/actions.ts';
import { describePause } from '../plan/slots.ts';
import { fact, modelPause } from '../store/facts.ts';
import { spentToday } from '../store/jobs.ts';
import { releaseLock, takeLock } from '../store/locks.ts';
import { readRecord } from '../store/records.ts';
import { type JobContext, JobEnd } from './context.ts';
import { me } from './exclusively.ts';
import type { Services } from './services.ts';

/** With no reset time to wait for, one job tries again after this many probes. */
const PROBES_PAUSED = 10;
/** The CLI refuses a budget of nothing. */
const LEAST_BUDGET_USD = 0.01;
const POLL_MS = 200;
/** The lock of the worker that claims a ticket before Claude is known to answer. */
const SCOUT = 'scout';

const lastAnswer = fact<number>('last-answer');

/** Pauses all jobs, and says until when. A pause that goes on keeps its start, so that it is one alert. */
export function pause(
  { store, policy }: Services,
  { cause, until }: { cause: Pause['cause']; until?: number },
): string {
  const now = Date.now();
  return store.transaction(() => {
    const earlier = modelPause.read(store);
    const since = earlier?.cause === cause ? earlier.since : now;
    const paused = { cause, since, until: until && until > now ? until : now + PROBES_PAUSED * policy.pollMs };
    modelPause.write(store, paused);
    return describePause(paused);
  });
}

export function noteAnswer({ store }: Services): void {
  store.transaction(() => {
    lastAnswer.write(store, Date.now());
    releaseLock(store, SCOUT, me);
    // Before the pause's end an answer proves nothing: it may have been on its way.
    const paused = modelPause.read(store);
    if (paused && paused.until <= Date.now()) modelPause.write(store, undefined);
  });
}

/**
 * Only a call shows that the login has expired. So of the workers that would claim a ticket, one goes ahead, and the
 * others wait until Claude has answered anyone. The wait is bounded, in case that one's set-up hangs.
 */
export async function awaitTurnToClaim({ store, policy, signal, tell }: JobContext): Promise<void> {
  const startedAt = performance.timeOrigin;
  const mustWait = (): boolean =>
    (lastAnswer.read(store) ?? 0) < startedAt &&
    performance.now() < PROBES_PAUSED * policy.pollMs &&
    takeLock(store, SCOUT, me, isAlive) !== undefined;
  for (let looks = 0; mustWait(); looks++) {
    if (looks === 0) tell({ type: 'step', text: "Waiting to see Claude answer another ticket's agent" });
    await sleep(POLL_MS, undefined, { signal });
  }
  const paused = modelPause.read(store);
  if (paused && paused.until > Date.now()) throw new JobEnd('stopped', describePause(paused));
}

export function budgetLeft({ store, policy }: Services, key: string): number | undefined {
  const left = [];
  if (policy.dailyBudgetUsd > 0) left.push(policy.dailyBudgetUsd - spentToday(store));
  if (policy.ticketBudgetUsd > 0 && key !== DESK.key) {
    left.push(policy.ticketBudgetUsd - readRecord(store, key).spentUsd);
  }
  return left.length > 0 ? Math.max(LEAST_BUDGET_USD, Math.min(...left)) : undefined;
}
