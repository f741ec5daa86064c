import { messageOf } from '../domain/errors.ts';
import type { World } from '../domain/world.ts';
import { type Chore, nameOf, subjectOf } from '../plan/actions.ts';
import { isSentAtFirstProbe } from '../plan/once-keys.ts';
import { plan } from '../plan/plan.ts';
import { isWordless } from '../plan/pleasantries.ts';
import { expireReading } from '../runners/readings.ts';
import { markDone } from '../store/done.ts';
import { type Fact, fact, firstStart, repositoryFact, storeSetAside, usedLogins } from '../store/facts.ts';
import { jobsSince } from '../store/jobs.ts';
import type { Store } from '../store/store.ts';
import type { Log } from './log.ts';
import { anyRepository, type GateServices, isConnected } from './services.ts';

const loggedUntil = fact<number>('endings-logged-until');
const loggedSetAside = fact<number>('set-aside-logged');

/** The chores that are not made up for. Each fact says that those which were due at first have been passed over. */
const BASELINES: [Fact<true>, (chore: Chore) => boolean][] = [
  // Whatever is ready or parked when a new store first reads the world was announced under the store before it.
  [repositoryFact('has-alert-baseline'), ({ kind, once = '' }) => kind === 'notify' && !isSentAtFirstProbe(once)],
  // Earlier releases did not react to an approval without text.
  [repositoryFact('has-approval-baseline'), (chore) => chore.kind === 'acknowledge' && isWordless(chore.comment)],
];

/** What every probe does first. Workers that still run need nothing: they are in the store. */
export async function recover(gate: GateServices, log: Log): Promise<void> {
  const { store, runner } = gate;
  const setAside = storeSetAside.read(store);
  if (setAside && loggedSetAside.read(store) !== setAside.at) log(setAside.text);
  loggedSetAside.write(store, setAside?.at);

  await runner.recover(log);
  if (firstStart.read(store) === undefined) firstStart.write(store, anyRepository(gate).identity.firstStart);
  for (const { store: own, identity } of gate.repositories.filter(isConnected)) {
    usedLogins.write(own, [...new Set([...(usedLogins.read(own) ?? []), identity.repository.login])]);
  }

  // A worker has no log, so the gate says which jobs have ended without their product.
  const since = loggedUntil.read(store) ?? 0;
  const ended = jobsSince(store, since + 1).filter(({ error }) => error !== null);
  for (const { job, scope, outcome, error } of ended) {
    log(`${nameOf(job)}: the ${job.kind} job ${outcome === 'failed' ? 'failed' : 'ended early'}: ${error}`);
    expireReading(store.of({ scope }), job.kind === 'desk' ? { ...job.comment, pr: null } : subjectOf(job));
  }
  loggedUntil.write(store, Math.max(since, ...ended.map(({ endedAt }) => endedAt ?? 0)));
}

/** A store that was replaced since `recover` may not list the running workers yet, so their jobs would start twice. */
export function assertRecovered(store: Store): void {
  if (firstStart.read(store) === undefined) throw new Error('the database was replaced while this was running');
}

/** A value that is damaged inside a sound file would fail every probe in the same way. */
export function afterFailedProbe({ store, redact }: GateServices, error: unknown, log: Log): void {
  log(`the probe failed: ${redact(messageOf(error))}`);
  try {
    store.verify();
  } catch (thrown) {
    log(`the store could not be checked: ${messageOf(thrown)}`);
  }
}

export function skipEarlierChores(anyStore: Store, world: World): void {
  const store = anyStore.of(world.policy);
  for (const [hasBaseline, isSkipped] of BASELINES) {
    if (world.unreadable || hasBaseline.read(store)) continue;
    for (const { once } of plan(world).chores.filter(isSkipped)) {
      if (!once) continue;
      markDone(store, once);
      world.local.done.push(once);
    }
    hasBaseline.write(store, true);
  }
}
