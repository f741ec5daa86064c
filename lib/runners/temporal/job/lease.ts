// Temporal does not stop a job that it has given up on: a frozen machine goes on when it thaws. So each heartbeat that
// the server accepts gives the job a lease, which ends before another job could replace it. No write is made without one.
import { setTimeout as sleep } from 'node:timers/promises';
import { remoteJob } from '../../../store/remote-jobs.ts';
import type { Store } from '../../../store/store.ts';

const POLL_MS = 100;
/** An agent works on through an outage of this many timeouts. After that it would spend unwatched, and stops. */
const TIMEOUTS_WITHOUT_LEASE = 10;

export const REPLACED = 'the gate has given this job up';

export class Lease {
  readonly #store: Store;
  readonly #id: string;
  readonly #timeoutMs: number;

  constructor(store: Store, id: string, timeoutMs: number) {
    this.#store = store;
    this.#id = id;
    this.#timeoutMs = timeoutMs;
  }

  /** Why the job must stop, if it must. The machine forgets a job as soon as it learns that the gate has. */
  whyLost(): string | null {
    const held = remoteJob(this.#store, this.#id);
    if (!held) return REPLACED;
    const isLongOver = Date.now() > held.leaseUntil + TIMEOUTS_WITHOUT_LEASE * this.#timeoutMs;
    return isLongOver ? 'its machine was out of touch with Temporal for too long' : null;
  }

  /** Waits for a lease that holds now. Throws if the job is stopped meanwhile. */
  async wait(signal: AbortSignal): Promise<void> {
    while (Date.now() >= (remoteJob(this.#store, this.#id)?.leaseUntil ?? 0)) {
      signal.throwIfAborted();
      await sleep(POLL_MS);
    }
  }
}
