import { randomBytes } from 'node:crypto';
import { tmpdir } from 'node:os';
import { harmless } from '../config/inheritance.ts';
import { messageOf } from '../domain/errors.ts';
import { type Order, tagOf } from '../jobs/context.ts';
import { liveHolder, me } from '../jobs/exclusively.ts';
import type { Services } from '../jobs/services.ts';
import { freePort } from '../machine/ports.ts';
import { JOB_TAG } from '../machine/tagged.ts';
import type { Job } from '../plan/actions.ts';
import { fact, userPause } from '../store/facts.ts';
import { beginJob, endJob, setWorker } from '../store/jobs.ts';
import { readRecord } from '../store/records.ts';
import type { Store } from '../store/store.ts';
import { detach } from './detach.ts';
import { lastProbe } from './last-probe.ts';
import { attachLock } from './local.ts';

/** More than ever run at once. */
const PORTS_REMEMBERED = 200;

const recentPorts = fact<number[]>('recent-ports');

/** Starts a worker, and gives the job's id. */
export async function launch({ config, identity, store }: Services, job: Job): Promise<string> {
  const id = randomBytes(6).toString('hex');
  // The intent comes first, in our own name, so that a crash at any later point leaves a job to be recovered.
  store.transaction(() => {
    if (isHeldSincePlanned(store, job)) throw new Error('the operator has put it on hold');
    if (!beginJob(store, id, job, me)) throw new Error('its ticket has a worker already');
  });
  try {
    const promised = recentPorts.read(store) ?? [];
    const order: Order = { id, job, setup: { config, identity }, port: await freePort(promised) };
    recentPorts.write(store, [...promised, order.port].slice(-PORTS_REMEMBERED));
    // Any process of the user's can read another's environment, so the worker's holds no secret.
    // It is told where gh's login is, in order to hide that from its agent.
    const { GH_CONFIG_DIR } = process.env;
    const env = { ...harmless(process.env), TMPDIR: tmpdir(), GH_CONFIG_DIR, [JOB_TAG]: tagOf(order.setup, id) };
    const worker = await detach('worker', env);
    setWorker(store, id, worker.id);
    await worker.send(order);
    return id;
  } catch (error) {
    endJob(store, { id, job }, 'cut', messageOf(error));
    throw error;
  }
}

/** A probe reads the store first and the services after, which leaves seconds in which the operator can speak. */
function isHeldSincePlanned(store: Store, { key }: Job): boolean {
  const isNewHold = (readRecord(store, key).hold?.at ?? 0) > (lastProbe.read(store)?.at ?? 0);
  return isNewHold || Boolean(userPause.read(store) || liveHolder(store, attachLock(key)));
}
