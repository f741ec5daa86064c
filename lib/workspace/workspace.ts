import { join } from 'node:path';
import { removePlaceholders } from '../bridge/placeholders.ts';
import type { Config } from '../config/config.ts';
import { foldersOf } from '../config/layout.ts';
import { CleanTree } from './clean-tree.ts';
import { Clone, type CloneOptions } from './clone.ts';
import { connectHooks } from './hooks.ts';
import { copyIn, type SetUp, setUp } from './set-up.ts';
import type { WarmWorkspaces } from './warm.ts';
import { Worktree } from './worktree.ts';

interface PrepareOptions extends Pick<SetUp, 'env' | 'signal' | 'confine' | 'onStart'> {
  /** Without it, set-up runs in the tree itself. */
  warm?: WarmWorkspaces;
}

/** The clone, the worktrees and their clean trees in a state folder. */
export class Workspace {
  readonly clone: Clone;
  readonly #config: Config;

  constructor(config: Config, options: CloneOptions) {
    this.clone = new Clone(foldersOf(config).clone, options);
    this.#config = config;
  }

  /** A folder's worktree, which may not exist yet. */
  worktree(folder: string, base?: string, trunk?: string): Worktree {
    const dir = join(foldersOf(this.#config).worktrees, folder);
    if (this.#config.settings.LO_SANDBOX) removePlaceholders(dir);
    return new Worktree(dir, this.clone, base, trunk);
  }

  /** Where a worktree's commits are checked. */
  cleanTree(worktree: Worktree): CleanTree {
    return new CleanTree(join(foldersOf(this.#config).checks, worktree.folder), worktree);
  }

  /** Removes a folder's clean tree, and its worktree unless that holds work that GitHub lacks. */
  async remove(folder: string): Promise<boolean> {
    const worktree = this.worktree(folder);
    // First, because only a folder that still has a worktree is cleaned up again after a crash.
    this.cleanTree(worktree).remove();
    return worktree.remove();
  }

  /** Call it after `prepare`, in a worktree where an agent may commit. */
  connectHooks(worktree: Worktree): void {
    connectHooks(worktree.git, this.#config.checkout);
  }

  /** Copies files in and installs dependencies, so that what is checked out can run. */
  async prepare(worktree: Worktree, { warm, ...given }: PrepareOptions): Promise<void> {
    const { settings, checkout } = this.#config;
    if (checkout) await copyIn(worktree, checkout, settings.LO_COPY_FILES);
    // A lockfile may hold conflict markers, and then only the agent can get it installed.
    if ((await worktree.conflicts()).length > 0) return;
    const timeoutMs = settings.LO_JOB_MINUTES * 60_000;
    const options: SetUp = { ...given, command: settings.LO_SETUP_COMMAND, timeoutMs };
    const install: SetUp['install'] = async (run) => {
      if (!(await warm?.install(worktree, options))) await run();
    };
    await setUp(worktree, { ...options, install }).finally(() => warm?.restockSoon());
  }
}
