// Starts a tree from what the set-up of the base installed, and keeps spare copies of that ready.
import { randomBytes } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/config.ts';
import { foldersOf } from '../config/layout.ts';
import type { Activity } from '../domain/activity.ts';
import { messageOf } from '../domain/errors.ts';
import { freeBytes } from '../machine/disk.ts';
import { withDeadline } from '../machine/retry.ts';
import {
  type Difference,
  firstThatMatters,
  isInstallerFile,
  mayBePrepared,
  type Prepared,
  roomFor,
  whatToKeep,
} from '../plan/prepared.ts';
import { GB } from '../plan/slots.ts';
import { digest, oneLine, shortSha } from '../text/format.ts';
import type { Clone } from './clone.ts';
import type { Git, GitOptions } from './git.ts';
import { measure } from './movable.ts';
import { prepareBase } from './prepare-base.ts';
import { PreparedFolder } from './prepared-folder.ts';
import { type SetUp, setUpCommand } from './set-up.ts';
import { indexOfEverything } from './snapshot.ts';
import { Worktree } from './worktree.ts';

/** The agent or the check starts first, because copying would slow that down. */
const RESTOCK_AFTER_MS = 2_000;

export interface WarmOptions {
  config: Config;
  clone: Clone;
  /** Where the base is set up: it shares no temp folder and no sandbox's cache with a ticket. */
  openPlace(): Pick<SetUp, 'env' | 'confine'>;
  /** Runs the work while no other process holds the lock of that name. */
  withLock<T>(name: string, work: () => Promise<T>, signal: AbortSignal): Promise<T>;
  report(activity: Activity): void;
}

/** One job's use of the prepared workspaces. Whatever goes wrong here costs a cold set-up, and nothing more. */
export class WarmWorkspaces {
  readonly #options: WarmOptions;
  readonly #folder: PreparedFolder;
  readonly #closing = new AbortController();
  #restocking = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;

  constructor(options: WarmOptions) {
    this.#options = options;
    this.#folder = new PreparedFolder(foldersOf(options.config).prepared);
  }

  /** Puts in the tree what set-up would. False if set-up has to run there after all. */
  async install(tree: Worktree, options: SetUp): Promise<boolean> {
    const { config, report } = this.#options;
    const { LO_WARM_GB, LO_SANDBOX: isSandboxed, LO_WARM_ANY_SETUP: isVouchedFor } = config.settings;
    const command = setUpCommand(tree.dir, options.command);
    if (!LO_WARM_GB || !command || !mayBePrepared(command, { isSandboxed, isVouchedFor })) return false;
    try {
      const prepared = await this.#preparedFor(tree, command, options);
      if ('refusal' in prepared) throw new Error(prepared.refusal);
      const stale = (await packageFoldersIn(tree.git)).find((path) => !prepared.installation.paths.includes(path));
      if (stale) throw new Error(`${stale} is left from another install`);
      await this.#folder.moveInto(tree.dir, prepared.id, prepared.installation, options.signal);
      report({ type: 'step', text: `Started from the workspace that was prepared on ${shortSha(prepared.commit)}` });
      return true;
    } catch (error) {
      options.signal.throwIfAborted();
      report({ type: 'step', text: `Setting up from scratch, because ${oneLine(messageOf(error), 400)}` });
      return false;
    }
  }

  /** The job goes on meanwhile. */
  restockSoon(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.restock(), RESTOCK_AFTER_MS);
  }

  /** Deletes what is no longer kept, and makes spare copies. It never rejects. */
  restock(): Promise<void> {
    const { config, withLock, report } = this.#options;
    const { signal } = this.#closing;
    const work = async (): Promise<void> => {
      const kept = await this.#folder.clear((all) => whatToKeep(all, this.#room(), Date.now()), signal);
      for (const [id, spares] of kept) await this.#folder.addSpares(id, spares, signal);
    };
    if (!existsSync(foldersOf(config).prepared)) return this.#restocking;
    this.#restocking = this.#restocking
      .then(() => withLock('spare-workspaces', work, signal))
      .catch((error) => {
        if (!signal.aborted) report({ type: 'warning', text: `No spare workspace was made: ${messageOf(error)}` });
      });
    return this.#restocking;
  }

  /** A copy that is under way is given up, because the ticket's next job must not wait for it. */
  async close(): Promise<void> {
    clearTimeout(this.#timer);
    this.#closing.abort();
    await this.#restocking;
  }

  /** One that fits the tree. If none does, the base is prepared, unless the tree's own changes are the reason. */
  async #preparedFor(tree: Worktree, command: string, options: SetUp): Promise<Prepared> {
    const { clone, withLock } = this.#options;
    const conditions = this.#conditions(command);
    const env = { GIT_INDEX_FILE: await indexOfEverything(tree.git) };
    const inTree = (commit: string): Promise<Difference[]> =>
      differences(tree.git, ['diff-index', '--cached', commit], { env });
    const ready = await this.#find(conditions, inTree);
    if (ready) return ready;

    // Never a pull request's own base, which may be another ticket's branch.
    const base = await clone.git.run(['rev-parse', `refs/remotes/origin/${clone.origin.base}`]);
    const inBase = (commit: string): Promise<Difference[]> => differences(clone.git, ['diff-tree', '-r', commit, base]);
    const differs = (path: string): Error => new Error(`${path} differs from ${clone.origin.base}`);
    const own = (await inTree(base)).find(({ path }) => isInstallerFile(path));
    if (own) throw differs(own.path);
    const findOrPrepare = async (): Promise<Prepared> =>
      (await this.#find(conditions, inBase)) ?? this.#prepare(conditions, { ...options, command });
    // Whoever holds the lock has the same time limit for its set-up.
    const prepared = await withDeadline(options.timeoutMs, (deadline) =>
      withLock('prepare-workspace', findOrPrepare, AbortSignal.any([options.signal, deadline])),
    );
    const path = firstThatMatters(prepared, await inTree(prepared.commit));
    if (path) throw differs(path);
    return prepared;
  }

  async #find(conditions: string, since: (commit: string) => Promise<Difference[]>): Promise<Prepared | undefined> {
    for (const one of this.#folder.list().toSorted((a, b) => b.madeAt - a.madeAt)) {
      if (one.conditions !== conditions || one.expiresAt <= Date.now()) continue;
      // A clone that was made anew may lack the commit.
      const found = await since(one.commit).catch(() => null);
      if (found && !firstThatMatters(one, found)) return one;
    }
    return undefined;
  }

  async #prepare(conditions: string, options: SetUp): Promise<Prepared> {
    const { config, clone, openPlace, report } = this.#options;
    report({ type: 'step', text: `Preparing a workspace on ${clone.origin.base}, which later work will use too` });
    const tree = new Worktree(this.#folder.unfinished(), clone);
    try {
      const { tip: commit } = await tree.open(clone.origin.base);
      const { lastsMs, ...verdict } = await prepareBase(tree, config, { ...options, ...openPlace() }, this.#room());
      const [id, madeAt] = [randomBytes(6).toString('hex'), Date.now()];
      const prepared: Prepared = { id, commit, conditions, madeAt, expiresAt: madeAt + lastsMs, ...verdict };
      this.#folder.add(prepared, tree.dir);
      return prepared;
    } finally {
      this.#folder.discard(tree.dir);
    }
  }

  #conditions(command: string): string {
    const { settings, checkout, agentEnv } = this.#options.config;
    const { LO_SANDBOX, LO_SANDBOX_DOMAINS, LO_WARM_GB, LO_AGENT_ENV, LO_COPY_FILES } = settings;
    const variables = ['PATH', 'HOME', ...LO_AGENT_ENV].map((name) => [name, agentEnv[name]]);
    const copied =
      checkout &&
      measure(
        '',
        LO_COPY_FILES.map((path) => realpathSync(join(checkout, path))),
      );
    const machine = [process.platform, process.arch, process.version];
    const all = [command, LO_SANDBOX, LO_SANDBOX_DOMAINS, LO_WARM_GB, variables, copied, machine];
    return digest(JSON.stringify(all), 32);
  }

  #room(): number {
    const { settings, stateDir } = this.#options.config;
    const [limit, floor] = [settings.LO_WARM_GB * GB, settings.LO_DISK_FLOOR * GB];
    return roomFor({ limit, floor, held: this.#folder.heldBytes(), free: freeBytes(stateDir) });
  }
}

/** An installer would clear these out. One that stayed in a subfolder would hide the packages at the top. */
async function packageFoldersIn(git: Git): Promise<string[]> {
  const untracked = await git.paths(['ls-files', '-z', '--others', '--directory']);
  return untracked.filter((path) => /(^|\/)node_modules\/$/.test(path)).map((path) => path.slice(0, -1));
}

async function differences(git: Git, args: string[], options?: GitOptions): Promise<Difference[]> {
  const output = await git.run(args.toSpliced(1, 0, '-z', '--name-status', '--no-renames'), options);
  const entries = [...output.matchAll(/(\w)\0([^\0]+)\0/g)];
  return entries.map(([, status, path = '']) => ({ path, isAddedOrDeleted: status !== 'M' }));
}
