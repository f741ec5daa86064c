import { setTimeout as sleep } from 'node:timers/promises';
import type { GateConfig } from '../../../config/config.ts';
import type { Order } from '../../../domain/job.ts';
import { machinesResume } from '../../../store/facts.ts';
import { findGate } from '../../../store/gate-file.ts';
import { findJob } from '../../../store/jobs.ts';
import type { Store } from '../../../store/store.ts';
import { digest } from '../../../text/format.ts';
import { LocalRunner } from '../../local/runner.ts';
import type { Host, Runner } from '../../runner.ts';
import type { Setup } from '../../setup.ts';
import { Keys } from '../encryption.ts';
import { type Errand, idPrefix } from '../messages.ts';
import { Server } from '../server.ts';
import { dispatchOf } from './dispatch.ts';
import { RemoteJobs } from './remote-jobs.ts';
import { type KnownMachine, noteOutage, readRoster, refreshRoster } from './roster.ts';

/** How soon a comment, a `cancel` or a `pause` is passed on to a job. */
const FORWARD_MS = 250;
/** A machine that is away does not do an errand hours later, when things have changed. */
const ERRAND_TIMEOUT = '10 minutes';

/** Runs each job on the machine that `plan` has chosen, as a workflow. Jobs that were started here before stay local. */
export class TemporalRunner implements Runner {
  readonly #config: GateConfig;
  readonly #store: Store;
  readonly #local: LocalRunner;
  readonly #server: Server;
  #opened: { keys: Keys; jobs: RemoteJobs } | undefined;
  #refreshedAt = 0;

  constructor(config: GateConfig, store: Store) {
    this.#config = config;
    this.#store = store;
    this.#local = new LocalRunner(config, store);
    this.#server = new Server(config);
  }

  async start(order: Order, setup: Setup): Promise<void> {
    const machine = this.#machine(order.place?.machine);
    await this.#open().jobs.start(await dispatchOf(order, setup, this.#store.of(setup.config)), machine);
  }

  // The store carries both, as it does for a local job. `synchronize` passes them on.
  send(id: string, text: string): void {
    this.#local.send(id, text);
  }

  stop(id: string, reason: string): void {
    this.#local.stop(id, reason);
  }

  async kill(id: string): Promise<void> {
    await this.#local.kill(id);
    if (findJob(this.#store, id)?.machine) await this.#asking(() => this.#open().jobs.terminate(id));
  }

  isRunning(id: string): boolean {
    const row = findJob(this.#store, id);
    return row?.machine ? row.endedAt === null : this.#local.isRunning(id);
  }

  /** While a gate runs, it keeps the store current, and this makes no request. */
  async observe(): Promise<Host> {
    if (this.#refreshedAt === 0 && !findGate(this.#store)) await this.#asking(() => this.#read());
    const { machines, problem } = readRoster(this.#store);
    return { ...(await this.#local.observe()), machines, problem };
  }

  async recover(warn: (text: string) => void): Promise<void> {
    await this.#local.recover(warn);
    await this.#refresh();
  }

  async synchronize(): Promise<void> {
    await this.#asking(async () => {
      await this.#open().jobs.catchUp();
      await this.#open().jobs.forward();
    });
  }

  watch(wake: () => void, log: (text: string) => void): void {
    const { LO_MACHINE_TIMEOUT_SECONDS } = this.#config.settings;
    this.#open().jobs.followFromNowOn(wake);
    const outline = (): string[] =>
      readRoster(this.#store).machines.map(({ name, state }) => `the machine ${name} ${STATES[state]}`);
    const room = (): string => {
      const { machines, problem } = readRoster(this.#store);
      return JSON.stringify([
        problem,
        machines.map(({ state, capacity, pause }) => [state, capacity.withModel > 0, pause]),
      ]);
    };
    let [said, seen] = [outline(), room()];
    const once = async (): Promise<void> => {
      if (Date.now() - this.#refreshedAt > (LO_MACHINE_TIMEOUT_SECONDS * 1000) / 6) await this.#refresh();
      if (!readRoster(this.#store).problem) await this.#asking(() => this.#open().jobs.forward());
      for (const line of outline().filter((one) => !said.includes(one))) log(line);
      if (room() !== seen) wake();
      [said, seen] = [outline(), room()];
    };
    void (async () => {
      // If the store cannot be written for now, the next probe says why.
      for (;;) await Promise.allSettled([once(), sleep(FORWARD_MS, undefined, { ref: false })]);
    })();
  }

  clean(name: string, repo: string, folder: string): Promise<void> {
    const machine = this.#machine(name);
    const { keys } = this.#open();
    const worktree = keys.encrypt(machine.publicKey, { repo, folder });
    return this.#sendErrand(machine, { kind: 'clean', gateKey: keys.publicKey, worktree }, digest(repo + folder));
  }

  /** Not before it is needed, so that a command which only looks leaves nothing behind. */
  #open(): { keys: Keys; jobs: RemoteJobs } {
    if (this.#opened) return this.#opened;
    const [config, store, server] = [this.#config, this.#store, this.#server];
    const keys = new Keys(config.stateDir);
    const refreshMachine = (name: string): Promise<void> => refreshRoster(server, store, keys, config.settings, name);
    this.#opened = { keys, jobs: new RemoteJobs({ config, store, server, keys, refreshMachine }) };
    return this.#opened;
  }

  #machine(name: string | undefined): KnownMachine {
    const found = readRoster(this.#store).machines.find((one) => one.name === name);
    if (!found) throw new Error(`The machine ${name} is not known`);
    return found;
  }

  async #read(): Promise<void> {
    const { keys, jobs } = this.#open();
    this.#refreshedAt = Date.now();
    await jobs.adoptUnknown();
    await refreshRoster(this.#server, this.#store, keys, this.#config.settings);
    await jobs.catchUp();
  }

  /** Reads, and then acts on the machines. A command that only looks does not, since it may be of another release. */
  async #refresh(): Promise<void> {
    const store = this.#store;
    await this.#asking(async () => {
      await this.#read();
      const { jobs } = this.#open();
      const { machines } = readRoster(store);
      await jobs.endUnclaimed(machines.flatMap(({ name, state }) => (state === 'joined' ? name : [])));
      for (const machine of machines) {
        const { state, refusal, seenAt } = machine;
        if (refusal && seenAt >= this.#refreshedAt)
          await this.#sendErrand(machine, { kind: 'refuse', reason: refusal });
        if (state === 'joined' && machinesResume.read(store)) await this.#sendErrand(machine, { kind: 'resume' });
      }
      machinesResume.write(store, undefined);
    });
  }

  /** A failure is noted, and then nothing changes until the server answers again. */
  async #asking(work: () => Promise<void>): Promise<void> {
    await work().catch((error) => noteOutage(this.#store, this.#server.describeFailure(error)));
  }

  async #sendErrand({ name, taskQueue }: KnownMachine, errand: Errand, about = ''): Promise<void> {
    const workflowId = `${idPrefix(this.#config.settings)}/errand/${name}/${errand.kind}${about && `-${about}`}`;
    const options = { workflowId, taskQueue, workflowExecutionTimeout: ERRAND_TIMEOUT } as const;
    await this.#server.call((client) =>
      client.workflow.start('errand', { ...options, args: [errand], workflowIdConflictPolicy: 'USE_EXISTING' }),
    );
  }
}

const STATES: Record<KnownMachine['state'], string> = {
  joined: 'has joined',
  left: 'has left',
  gone: 'does not answer',
  refused: 'is refused, since it runs another release',
};
