import { messageOf } from '../domain/errors.ts';
import { fullDisk } from '../machine/disk.ts';
import { HOUR_MS } from '../plan/comments.ts';
import { describeFullDisk } from '../plan/disk.ts';
import { noteFullDisk } from '../store/disk-was-full.ts';
import { diskPause } from '../store/facts.ts';
import type { Log } from './log.ts';
import { notify } from './notify.ts';
import type { Services } from './services.ts';

/** A disk that fills again this soon is the same trouble, and gets no second alert. */
const SAME_TROUBLE_MS = HOUR_MS;

/** Tells of a full disk. It remembers in memory, and sends the alert itself, because the store cannot be written. */
export class DiskWatch {
  readonly #services: Services;
  readonly #log: Log;
  #troubleAt = 0;
  #wasFull = false;

  constructor(services: Services, log: Log) {
    this.#services = services;
    this.#log = log;
  }

  /** While it is, there must be no probe: what that did could not be recorded. */
  async isFull(): Promise<boolean> {
    const { config, store } = this.#services;
    const full = fullDisk(config.stateDir);
    if (full) noteFullDisk(config.stateDir);
    else if (this.#wasFull) this.#log('the disk has room again');
    this.#wasFull = full !== null;
    const trouble = describeFullDisk(full, diskPause.read(store), Date.now());
    if (trouble) await this.#tell(trouble);
    return this.#wasFull;
  }

  async #tell(reason: string): Promise<void> {
    const isNew = Date.now() - this.#troubleAt > SAME_TROUBLE_MS;
    this.#troubleAt = Date.now();
    this.#log(reason);
    if (!isNew || !this.#services.policy.notifies) return;
    await notify(this.#services, { event: 'paused', ticket: null, title: null, url: null, reason }).catch((error) =>
      this.#log(`could not send the "paused" alert: ${this.#services.redact(messageOf(error))}`),
    );
  }
}
