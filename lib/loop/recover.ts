import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { layoutOf, tagPrefix } from '../config/layout.ts';
import type { World } from '../domain/world.ts';
import { removeStackOf } from '../jobs/camera.ts';
import { clearUp, jobVariables } from '../jobs/context.ts';
import type { Services } from '../jobs/services.ts';
import { isAlive } from '../machine/identity.ts';
import { taggedProcesses } from '../machine/tagged.ts';
import { nameOf } from '../plan/actions.ts';
import { plan } from '../plan/plan.ts';
import { recordActivity } from '../store/activity.ts';
import { fact, firstStart, markDone } from '../store/facts.ts';
import { endJob, findJob, type JobRow, jobsSince, runningJobs } from '../store/jobs.ts';
import type { Store } from '../store/store.ts';
import { worktreeRows } from '../store/worktrees.ts';
import type { Log } from './log.ts';

/** A worker that outlived its store signs in to the new one within a second, even on a busy machine. */
const SIGN_IN_MS = 5_000;
const POLL_MS = 100;
const DIED = 'its worker died';

const loggedUntil = fact<number>('endings-logged-until');

/** What every probe does first. Workers that still run need nothing: they are in the store. */
export async function recover(services: Services, log: Log): Promise<void> {
  const { store } = services;
  await clearUpAfterDeadWorkers(services, log);
  logMishaps(store, log);
  // Last, so that the probe does not go on to read a store that was deleted meanwhile and names no worker yet.
  if (firstStart.read(store) === undefined) {
    await endStrays(services, log);
    firstStart.write(store, services.identity.firstStart);
  }
}

export async function clearUpAfterDeadWorkers(services: Services, log: Log): Promise<void> {
  const { store } = services;
  for (const row of runningJobs(store).filter(({ process }) => !isAlive(process))) {
    await clearUp(services, row.id, log);
    await takeDownStack(services, row).catch(() => log(`${row.job.label}: its Compose stack could not be removed`));
    // It may have ended its job, and left, since the list was read.
    if (endJob(store, row, 'cut', DIED)) recordActivity(store, row.id, { type: 'warning', text: DIED });
  }
}

/** For a store's first probe. Whatever is ready or parked by then was so under the store before, which said so. */
export function takeAlertsAsSent(store: Store, world: World): void {
  for (const { kind, once } of plan(world).chores) {
    if (kind !== 'notify' || !once) continue;
    markDone(store, once);
    world.local.done.push(once);
  }
}

/** A worker has no log, so the gate says which jobs have ended without their product. */
function logMishaps(store: Store, log: Log): void {
  const since = loggedUntil.read(store) ?? 0;
  const mishaps = jobsSince(store, since + 1).filter(({ error }) => error !== null);
  for (const { job, outcome, error } of mishaps) {
    log(`${nameOf(job)}: the ${job.kind} job ${outcome === 'failed' ? 'failed' : 'ended early'}: ${error}`);
  }
  loggedUntil.write(store, Math.max(since, ...mishaps.map(({ endedAt }) => endedAt ?? 0)));
}

/** In a store that is new, the processes of a dead worker have no job to be found by. */
async function endStrays(services: Services, log: Log): Promise<void> {
  const prefix = tagPrefix(services.config.stateDir);
  const strayJobs = async (): Promise<string[]> => {
    const ids = (await taggedProcesses(prefix)).map(({ tag }) => tag.slice(prefix.length));
    return [...new Set(ids)].filter((id) => !findJob(services.store, id));
  };
  for (let waited = 0; waited < SIGN_IN_MS; waited += POLL_MS) {
    if ((await strayJobs()).length === 0) return;
    await sleep(POLL_MS);
  }
  await Promise.all((await strayJobs()).map((id) => clearUp(services, id, log)));
}

/** Containers belong to Docker's engine, so they carry no tag. */
async function takeDownStack(setup: Services, { id, job }: JobRow): Promise<void> {
  const composeFile = setup.config.settings.LO_APP_COMPOSE;
  if (!composeFile || job.kind !== 'screenshot') return;
  const folder = worktreeRows(setup.store).find(({ key }) => key === job.key)?.folder ?? '';
  const cwd = join(layoutOf(setup.config.stateDir).worktrees, folder);
  await removeStackOf(id, { composeFile, cwd, env: jobVariables({ id, setup, port: 0 }) });
}
