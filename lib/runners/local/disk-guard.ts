// A worker's part in a full disk: it stops its job, charges nothing for it, and waits to record that.

import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../domain/errors.ts';
import type { Order } from '../../domain/job.ts';
import type { JobResult } from '../../jobs/run-job.ts';
import { FULL_BYTES, freeBytes, fullDisk } from '../../machine/disk.ts';
import { subjectOf } from '../../plan/actions.ts';
import { HOUR_MS } from '../../plan/comments.ts';
import { DISK_FULL, fullDiskLine, isDiskToBlame, pauseAfterFullDisk } from '../../plan/disk.ts';
import { noteFullDisk } from '../../store/disk-was-full.ts';
import { diskPause } from '../../store/facts.ts';
import { endJob, jobsOf } from '../../store/jobs.ts';
import { wakeGate } from '../../store/locks.ts';
import type { Connections } from '../connections.ts';

/** A night and the day after it. A worker that gives up is later found dead, which is free after a full disk too. */
const MAX_WAIT_MS = 24 * HOUR_MS;
const RETRY_MS = 500;

export class DiskGuard {
  readonly #connections: Pick<Connections, 'store' | 'policy'>;
  #leastFreeBytes = Number.POSITIVE_INFINITY;
  #wasFull = false;

  constructor(connections: Pick<Connections, 'store' | 'policy'>) {
    this.#connections = connections;
  }

  /** Call it often during the job. An agent on a full disk would only spend money, and draw wrong conclusions. */
  hasFilled(): boolean {
    this.#leastFreeBytes = Math.min(this.#leastFreeBytes, freeBytes(this.#connections.store.stateDir));
    this.#wasFull ||= this.#leastFreeBytes < FULL_BYTES;
    return this.#wasFull;
  }

  /** Whether a full disk explains an error. SQLite, for one, reports a quota as a mere I/O error. */
  explains(error: unknown): boolean {
    this.#wasFull ||= fullDisk(this.#connections.store.stateDir) !== null;
    return this.#wasFull || fullDiskLine(messageOf(error)) !== undefined;
  }

  /** Records how the job ended, once the disk has room for that. */
  async endJob(order: Order, result: JobResult): Promise<void> {
    const { store } = this.#connections;
    for (let waited = 0; ; waited += RETRY_MS) {
      try {
        if (!fullDisk(store.stateDir)) return this.#record(order, result, waited > 0);
      } catch (error) {
        if (!this.explains(error)) throw error;
      }
      this.#wasFull = true;
      noteFullDisk(store.stateDir);
      if (waited === 0) wakeGate(store);
      if (waited >= MAX_WAIT_MS) throw new Error(DISK_FULL);
      await sleep(RETRY_MS);
    }
  }

  #record(order: Order, { outcome, error }: JobResult, hasWaited: boolean): void {
    const { store, policy } = this.#connections;
    store.transaction(() => {
      const earlier = jobsOf(store, subjectOf(order.job).key).filter(({ id }) => id !== order.id);
      const evidence = { wasFull: this.#wasFull, leastFreeBytes: this.#leastFreeBytes };
      if (error === null || !isDiskToBlame({ ...evidence, error, earlierErrors: earlier.map((job) => job.error) })) {
        endJob(store, order, outcome, error);
        return;
      }
      endJob(store, order, 'stopped', error.startsWith(DISK_FULL) ? error : `${DISK_FULL}: ${error}`);
      // If it had to wait, someone has freed space since.
      if (!hasWaited) diskPause.write(store, pauseAfterFullDisk(policy, Date.now()));
    });
  }
}
