// What goes wrong when a soak runs on several machines: they freeze and die, and so does Temporal's server.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster, Machine } from '../../demo/machines.ts';
import { signal } from '../../lib/machine/identity.ts';
import { freeze, jobProcessesOf } from '../support/freeze.ts';
import { type Dice, pick } from './dice.ts';

const TIMEOUT_SECONDS = 10;
export const MACHINE_SETTINGS = { LO_MACHINE_TIMEOUT_SECONDS: String(TIMEOUT_SECONDS), LO_MACHINE_WAIT_MINUTES: '0.1' };
/** Long enough for a machine's jobs to be given up, and for others to have replaced them. */
const AWAY_MS = 4.5 * TIMEOUT_SECONDS * 1000;
const OUTAGE_MS = 1.5 * TIMEOUT_SECONDS * 1000;
const RESTART_MS = 500;
const WAKING_MS = 5_000;

/** In turn. `dead` is a machine with all its jobs, and `restarted` only its `worker` command. */
const STRIKES = ['frozen', 'server', 'dead', 'restarted'] as const;

export class MachineHavoc {
  readonly counts = { frozen: 0, server: 0, dead: 0, restarted: 0 };
  readonly machines: Machine[];
  readonly #cluster: Cluster;
  readonly #dice: Dice;
  readonly #over = new AbortController();
  /** Those that are frozen or dead, until they are back. */
  readonly #away = new Map<Machine | 'server', Promise<void>>();
  readonly #running: Promise<unknown>;
  readonly #thaws: number[] = [];
  #strikes = 0;

  constructor(cluster: Cluster, dice: Dice) {
    this.#cluster = cluster;
    this.#dice = dice;
    this.machines = cluster.machines;
    this.#running = Promise.all(this.machines.map((machine) => this.#keepRunning(machine)));
  }

  /** It spares the last machine, and those with no job. */
  async strike(): Promise<void> {
    const jobs = await Promise.all(this.machines.map(jobProcessesOf));
    const present = this.machines.filter((one) => !this.#away.has(one));
    const busy = present.filter((one) => jobs[this.machines.indexOf(one)]?.length);
    if (this.#over.signal.aborted || this.#away.has('server') || present.length < 2 || busy.length === 0) return;
    const kind = STRIKES[this.#strikes++ % STRIKES.length] as (typeof STRIKES)[number];
    const machine = pick(this.#dice, busy);
    const victim = kind === 'server' ? kind : machine;
    this.counts[kind]++;
    this.#away.set(
      victim,
      this.#hit(kind, machine).finally(() => this.#away.delete(victim)),
    );
  }

  /** A frozen process cannot give up a request. It must do so as soon as it thaws. */
  hasJustThawed(at: number): boolean {
    return this.#thaws.some((thaw) => at >= thaw - WAKING_MS && at < thaw + WAKING_MS);
  }

  async end(): Promise<void> {
    this.#over.abort();
    await Promise.all(this.#away.values());
    await this.#cluster.close();
    await this.#running;
  }

  async #hit(kind: (typeof STRIKES)[number], machine: Machine): Promise<void> {
    const wait = (ms: number): Promise<void> => sleep(ms, undefined, this.#over).catch(() => {});
    if (kind === 'frozen') {
      const thaw = await freeze(machine);
      await wait(AWAY_MS);
      thaw.jobs();
      thaw.worker();
      this.#thaws.push(Date.now());
    } else if (kind === 'server') {
      await this.#cluster.server.kill();
      await wait(OUTAGE_MS);
      await this.#cluster.server.start();
    } else {
      await machine.end('SIGKILL');
      if (kind === 'restarted') return;
      for (const id of await jobProcessesOf(machine)) signal(id, 'SIGKILL');
      await wait(AWAY_MS);
    }
  }

  /** As a service manager would. A start fails when one of its checks meets a fault. */
  async #keepRunning(machine: Machine): Promise<void> {
    while (!this.#over.signal.aborted) {
      await machine.start().catch(() => {});
      await machine.process;
      await this.#away.get(machine);
      await sleep(RESTART_MS);
    }
  }
}
