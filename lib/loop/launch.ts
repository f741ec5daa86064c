import { randomBytes } from 'node:crypto';
import { messageOf, Skipped } from '../domain/errors.ts';
import type { Job, Order } from '../domain/job.ts';
import type { Place } from '../domain/machines.ts';
import { subjectOf } from '../plan/actions.ts';
import { fullDiskLine } from '../plan/disk.ts';
import { canUseResult } from '../plan/machines.ts';
import { PAUSED_BY_USER } from '../plan/slots.ts';
import { userPause } from '../store/facts.ts';
import { beginJob, endJob, findJob } from '../store/jobs.ts';
import { thisProcess } from '../store/locks.ts';
import { dropResult, savedResult } from '../store/records.ts';
import type { Services } from './services.ts';

/** Hands a job to the runner, and returns its id. */
export async function launch({ config, identity, store, runner }: Services, job: Job, place?: Place): Promise<string> {
  const order: Order = { id: randomBytes(6).toString('hex'), job, place };
  // The row comes first, in this process's name, so that a crash at any later point leaves a job to be recovered.
  store.transaction(() => {
    if (userPause.read(store)) throw new Skipped(PAUSED_BY_USER);
    if (!beginJob(store, order, thisProcess)) throw new Error('a worker is already working on its ticket');
    const { key } = subjectOf(job);
    const saved = savedResult(store, key);
    if (saved && !canUseResult(saved.job, findJob(store, saved.id)?.machine ?? null, place)) dropResult(store, key);
  });
  try {
    await runner.start(order, { config, identity });
    return order.id;
  } catch (error) {
    endJob(store, order, fullDiskLine(messageOf(error)) ? 'stopped' : 'cut', messageOf(error));
    throw error;
  }
}
