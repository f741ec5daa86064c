// This machine's own side of the jobs that it runs for a gate: their processes and their worktrees.
import { existsSync, renameSync } from 'node:fs';
import type { GateConfig } from '../../../config/config.ts';
import { messageOf } from '../../../domain/errors.ts';
import { subjectOf } from '../../../plan/actions.ts';
import { beginJob, endJob, findJob, runningJobs } from '../../../store/jobs.ts';
import { thisProcess } from '../../../store/locks.ts';
import type { Store } from '../../../store/store.ts';
import { keepWorktree, setSession, worktreeRows } from '../../../store/worktrees.ts';
import type { Connections } from '../../connections.ts';
import { LocalRunner } from '../../local/runner.ts';
import type { Setup } from '../../setup.ts';
import type { FromGate } from '../job/connections.ts';
import type { Dispatch } from '../messages.ts';

export class JobHost {
  readonly runner: LocalRunner;
  readonly #store: Store;
  readonly #repositories: () => Connections[];
  readonly #log: (text: string) => void;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(config: GateConfig, store: Store, repositories: () => Connections[], log: (text: string) => void) {
    this.runner = new LocalRunner(config, store);
    this.#store = store;
    this.#repositories = repositories;
    this.#log = log;
  }

  /** Does nothing for a job that was started before. */
  start(fromGate: FromGate): Promise<void> {
    const { order, policy } = fromGate.dispatch;
    return this.#inTurn(async () => {
      if (findJob(this.#store, order.id)) return;
      const repository = this.#repository(policy.repo);
      const { store } = repository;
      const { key } = subjectOf(order.job);
      // The gate sends one job for a ticket at a time, so one that is still here has been given up.
      for (const earlier of runningJobs(store).filter(
        (row) => row.scope === store.scope && subjectOf(row.job).key === key,
      )) {
        await this.runner.kill(earlier.id);
        await this.runner.recover(this.#log);
      }
      if (order.place?.movedFrom) await setAside(repository, key);
      beginJob(store, { id: order.id, job: order.job }, thisProcess);
      try {
        await this.runner.start(order, setupFor(repository, fromGate.dispatch), fromGate);
      } catch (error) {
        endJob(store, order, 'cut', messageOf(error));
        throw error;
      }
    });
  }

  /** Ends the jobs whose processes have died. */
  recover(): Promise<void> {
    return this.#inTurn(() => this.runner.recover(this.#log));
  }

  clean(repo: string, folder: string): Promise<void> {
    return this.#inTurn(async () => {
      const { store, workspace } = this.#repository(repo);
      const row = worktreeRows(store).find((one) => one.folder === folder);
      const isInUse = runningJobs(store).some(
        ({ job, scope }) => scope === store.scope && subjectOf(job).key === row?.key,
      );
      if (isInUse || !/^[\w-]+$/.test(folder)) return;
      // One that git cannot read may hold work too.
      if (await workspace.remove(folder).catch(() => false)) return setSession(store, folder, null);
      keepWorktree(store, folder);
      this.#log(`${workspace.worktree(folder).dir} is kept, because it holds work that was not pushed`);
    });
  }

  #repository(repo: string): Connections {
    const found = this.#repositories().find(({ policy }) => policy.repo === repo);
    if (!found) throw new Error(`this machine does not serve ${repo}`);
    return found;
  }

  /** Starting, recovering and cleaning each look at the store first, and so must not overlap. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }
}

/** The ticket has been on another machine since. What was left here is out of date, and must not be pushed with new work. */
async function setAside({ store, workspace }: Connections, key: string): Promise<void> {
  for (const { folder } of worktreeRows(store).filter((row) => row.key === key)) {
    const { dir } = workspace.worktree(folder);
    setSession(store, folder, null);
    if (!existsSync(dir) || (await workspace.remove(folder).catch(() => false))) continue;
    const suffix = `-kept-${Date.now()}`;
    keepWorktree(store, folder + suffix);
    renameSync(dir, dir + suffix);
  }
}

/** This machine's settings and credentials, with what the gate decides laid over them. */
function setupFor({ config, identity }: Setup, dispatch: Dispatch): Setup {
  const { base, formerLogins, ...ofGate } = dispatch.identity;
  const settings = { ...config.settings, LO_REVIEW_MODEL: undefined, ...dispatch.settings };
  return {
    config: { ...config, routing: undefined, ...dispatch.config, settings },
    identity: { ...identity, ...ofGate, repository: { ...identity.repository, base, formerLogins } },
  };
}
