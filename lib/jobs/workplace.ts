import { join } from 'node:path';
import { removePlaceholders } from '../bridge/placeholders.ts';
import { layoutOf } from '../config/layout.ts';
import { useWorktree } from '../store/worktrees.ts';
import { Clone } from '../workspace/clone.ts';
import { copyIn, setUp } from '../workspace/set-up.ts';
import { Worktree } from '../workspace/worktree.ts';
import type { JobContext } from './context.ts';
import { exclusively } from './exclusively.ts';
import type { Services } from './services.ts';

export function cloneOf({ config, identity, store }: Services): Clone {
  return new Clone(layoutOf(config.stateDir).clone, {
    url: identity.repository.cloneUrl,
    base: identity.repository.base,
    token: identity.githubToken,
    committer: identity.committer,
    exclusively: (work) => exclusively(store, 'fetch', work),
  });
}

export function worktreeAt(services: Services, folder: string): Worktree {
  const dir = join(layoutOf(services.config.stateDir).worktrees, folder);
  if (services.config.settings.LO_SANDBOX) removePlaceholders(dir);
  return new Worktree(dir, cloneOf(services));
}

/** A branch's worktree, up to date, and the commit that GitHub has for the branch. */
export async function openWorktree(
  services: Services,
  { key, folder, branch }: { key: string; folder: string; branch: string },
): Promise<{ worktree: Worktree; tip: string }> {
  // Recorded first, so that clean-up never sees a folder without its owner.
  useWorktree(services.store, folder, key, branch);
  const worktree = worktreeAt(services, folder);
  return { worktree, ...(await worktree.open(branch)) };
}

/** Makes what is checked out able to run. */
export async function prepare({ config, env, signal, tell }: JobContext, worktree: Worktree): Promise<void> {
  const { settings, checkout } = config;
  if (checkout) await copyIn(worktree, checkout, settings.LO_COPY_FILES);
  // A lockfile may hold conflict markers, and then only the agent can get it installed.
  if ((await worktree.conflicts()).length > 0) return;
  await setUp(worktree, {
    command: settings.LO_SETUP_COMMAND,
    env,
    signal,
    timeoutMs: settings.LO_JOB_MINUTES * 60_000,
    onStart: (command) => tell({ type: 'step', text: `Setting up: ${command}` }),
  });
}
