import { existsSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config, GateConfig } from '../../config/config.ts';
import { harmless } from '../../config/inheritance.ts';
import { foldersOf, tagPrefix } from '../../config/layout.ts';
import type { Order } from '../../domain/job.ts';
import { fullDisk } from '../../machine/disk.ts';
import { isAlive } from '../../machine/identity.ts';
import { freePort } from '../../machine/ports.ts';
import { readMachine } from '../../machine/resources.ts';
import { endTagged, JOB_TAG, taggedProcesses } from '../../machine/tagged.ts';
import { subjectOf } from '../../plan/actions.ts';
import { DISK_FULL, describeFullDisk } from '../../plan/disk.ts';
import { removeStack } from '../../screenshots/compose.ts';
import { recordActivity } from '../../store/activity.ts';
import { wasDiskFullSince } from '../../store/disk-was-full.ts';
import { diskPause, fact, firstStart } from '../../store/facts.ts';
import {
  addToInbox,
  askToStop,
  endJob,
  findJob,
  type JobRow,
  runningElsewhere,
  runningHere,
  setWorker,
} from '../../store/jobs.ts';
import { toRunningJob } from '../../store/local.ts';
import { thisProcess } from '../../store/locks.ts';
import type { Store } from '../../store/store.ts';
import { worktreeRows } from '../../store/worktrees.ts';
import type { Host, Runner } from '../runner.ts';
import { runsJobs, type Setup } from '../setup.ts';
import { detach } from './detach.ts';
import { cleanUpAfter, composeProject, jobVariables, tagOf } from './job-environment.ts';

/** More than ever run at once. */
const PORTS_REMEMBERED = 200;
/** A worker that outlived its store adds its job to the new one within a second, even on a busy machine. */
const REGISTER_MS = 5_000;
const POLL_MS = 100;
const DIED = 'its worker died';

const recentPorts = fact<number[]>('recent-ports');

type Warn = (text: string) => void;

/** What a worker reads from its standard input, where no other process can see it. */
export interface WorkerInput extends Order {
  port: number;
  setup: Setup;
  /** What the gate sent along, if it is on another machine. */
  fromGate?: unknown;
}

/** Runs each job in a detached process on this machine. The store carries messages to it. */
export class LocalRunner implements Runner {
  readonly #config: GateConfig;
  readonly #store: Store;

  constructor(config: GateConfig, store: Store) {
    this.#config = config;
    this.#store = store;
  }

  async start(order: Order, { config, identity }: Setup, fromGate?: unknown): Promise<void> {
    const promised = recentPorts.read(this.#store) ?? [];
    const input: WorkerInput = { ...order, setup: { config, identity }, fromGate, port: await freePort(promised) };
    recentPorts.write(this.#store, [...promised, input.port].slice(-PORTS_REMEMBERED));
    // Any process of the user's can read another's environment, so the worker's holds no secret.
    // It is told where gh's login is, in order to hide that from its agent.
    const { GH_CONFIG_DIR } = process.env;
    const env = { ...harmless(process.env), TMPDIR: tmpdir(), GH_CONFIG_DIR, [JOB_TAG]: tagOf(this.#config, order.id) };
    const worker = await detach('worker', env);
    setWorker(this.#store, order.id, worker.id);
    await worker.send(input);
  }

  send(id: string, text: string): void {
    addToInbox(this.#store, id, text);
  }

  stop(id: string, reason: string): void {
    askToStop(this.#store, id, reason);
  }

  async kill(id: string): Promise<void> {
    await endTagged((tag) => tag === tagOf(this.#config, id));
  }

  /** Also while a worker that has ended its job is still exiting. */
  isRunning(id: string): boolean {
    const row = findJob(this.#store, id);
    return row !== undefined && isAlive(row.process);
  }

  async observe(): Promise<Host> {
    const { stateDir } = this.#config;
    const rows = runningHere(this.#store).filter((row) => isAlive(row.process));
    const processes = rows.length > 0 ? await taggedProcesses(tagPrefix(stateDir)) : [];
    const memoryOf = (id: string): number =>
      processes.reduce((sum, { tag, rssBytes }) => sum + (tag === tagOf(this.#config, id) ? rssBytes : 0), 0);
    const diskFull = describeFullDisk(fullDisk(stateDir), diskPause.read(this.#store), Date.now());
    return {
      running: [...rows, ...runningElsewhere(this.#store).filter((row) => !this.#isGivenUp(row))].map((row) =>
        toRunningJob(row, memoryOf(row.id)),
      ),
      folders: Object.fromEntries(this.#config.repositories.map((one) => [one.scope, worktreesOf(one)])),
      machine: { ...(await readMachine(stateDir)), diskFull },
    };
  }

  async recover(warn: Warn): Promise<void> {
    const store = this.#store;
    // A row that is still in our own name never got its worker, and the store could not be told.
    const isOurs = ({ process }: JobRow): boolean => process.pid === thisProcess.pid;
    for (const row of runningHere(store).filter((one) => isOurs(one) || !isAlive(one.process))) {
      await cleanUpAfter(this.#config, row.id, warn);
      await this.#removeStack(row).catch(() =>
        warn(`${subjectOf(row.job).label}: its Compose stack could not be removed`),
      );
      const wasDiskFull = wasDiskFullSince(store.stateDir, row.startedAt);
      const text = wasDiskFull ? `${DISK_FULL}: ${DIED}` : DIED;
      // The worker may have ended its job normally since the list was read.
      if (endJob(store, row, wasDiskFull ? 'stopped' : 'cut', text))
        recordActivity(store, row.id, { type: 'warning', text });
    }
    for (const row of runningElsewhere(store)) if (this.#isGivenUp(row)) endJob(store, row, 'stopped', row.stop);
    // This comes last, in case the store was deleted during the waits above.
    if (firstStart.read(store) === undefined) await this.#endUnknownJobs(warn);
  }

  /** Once Temporal is turned off, nothing can reach a job on another machine. It holds its ticket until a person stops it. */
  #isGivenUp({ stop }: JobRow): boolean {
    return stop !== null && runsJobs(this.#config);
  }

  /** A new store does not list the jobs of workers that died, so their processes are found by their tags. */
  async #endUnknownJobs(warn: Warn): Promise<void> {
    const prefix = tagPrefix(this.#config.stateDir);
    const unknown = async (): Promise<string[]> => {
      const ids = (await taggedProcesses(prefix)).map(({ tag }) => tag.slice(prefix.length));
      return [...new Set(ids)].filter((id) => !findJob(this.#store, id));
    };
    for (let waited = 0; waited < REGISTER_MS; waited += POLL_MS) {
      if ((await unknown()).length === 0) return;
      await sleep(POLL_MS);
    }
    await Promise.all((await unknown()).map((id) => cleanUpAfter(this.#config, id, warn)));
  }

  /** Containers belong to Docker's engine, so they carry no tag. */
  async #removeStack({ id, job, scope }: JobRow): Promise<void> {
    const config = this.#config.repositories.find((one) => one.scope === scope);
    if (!config?.settings.LO_APP_COMPOSE || job.kind !== 'screenshot') return;
    const folder = worktreeRows(this.#store.of(config)).find(({ key }) => key === job.key)?.folder ?? '';
    await removeStack({
      composeFile: config.settings.LO_APP_COMPOSE,
      cwd: join(foldersOf(config).worktrees, folder),
      env: jobVariables(config, id, 0),
      project: composeProject(id),
    });
  }
}

function worktreesOf(config: Config): string[] {
  const { worktrees } = foldersOf(config);
  const entries = existsSync(worktrees) ? readdirSync(worktrees, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
}
