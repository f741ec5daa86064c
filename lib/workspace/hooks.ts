// Makes the repository's commit hooks run for the agent's git. Our own git runs no hook, whatever is set up here.
import { chmodSync, cpSync, existsSync, lstatSync, readdirSync, rmSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { askGit } from '../config/checkout.ts';
import { FORWARDED_HOOKS, type Git } from './git.ts';
import { shellQuote } from './sandbox.ts';

/**
 * No other kind is kept. `git status` alone can start one, and Claude Code runs that outside the sandbox. And a
 * prepare-commit-msg hook often waits for a terminal.
 */
const COMMIT_HOOKS = ['pre-commit', 'commit-msg'];
/** As git names its hooks. The files that a hook loads, such as husky.sh, do not match. */
const HOOK_NAME = /^[a-z0-9]+(-[a-z0-9]+)+$/;
/** Holds the `core.hooksPath` that the last set-up chose, as husky does. */
export const SET_UP_HOOKS_PATH = 'hooks-path';

const hasCommitHook = (folder: string): boolean => COMMIT_HOOKS.some((name) => existsSync(join(folder, name)));

/** Set-up must find git as in a fresh clone: some installers refuse a `core.hooksPath`, and some write into it. */
export function disconnectHooks(git: Git): void {
  rmSync(join(git.gitDir, FORWARDED_HOOKS), { recursive: true, force: true });
}

/** Call it straight after set-up: the next git command erases what that configured. */
export async function noteHooksPath(git: Git): Promise<void> {
  const input = git.readFile('config') ?? '';
  const { stdout } = await git.attempt(['config', '--file', '-', 'core.hooksPath'], { input });
  git.writeFile(SET_UP_HOOKS_PATH, stdout.trim());
}

/** The hooks are those that set-up installed, or else those that run in the user's checkout. */
export function connectHooks(git: Git, checkout: string | null): void {
  removeOtherHooks(git);
  disconnectHooks(git);
  const installed = join(git.gitDir, 'hooks');
  const chosen = `${git.readFile(SET_UP_HOOKS_PATH) ?? ''}`;
  if (chosen) forwardTo(git, chosen);
  else if (checkout && !hasCommitHook(installed)) takeFromCheckout(git, checkout);
  git.rewriteConfig();
}

function takeFromCheckout(git: Git, checkout: string): void {
  const named = askGit(checkout, 'config', '--local', '--type=path', 'core.hooksPath');
  const folder = resolve(checkout, named ?? `${askGit(checkout, 'rev-parse', '--git-common-dir')}/hooks`);
  const inRepository = relative(checkout, folder);
  if (!/^(\.\.|\.git)(\/|$)/.test(inRepository)) forwardTo(git, inRepository || '.');
  // Copied, because a hook may find the repository by its own path, and must not work on the user's.
  else if (hasCommitHook(folder)) {
    const filter = (path: string): boolean => existsSync(path) && !basename(path).endsWith('.sample');
    cpSync(folder, join(git.gitDir, 'hooks'), { recursive: true, dereference: true, filter });
    removeOtherHooks(git);
  }
}

/** `folder` is not named in the configuration itself, because an agent can put any kind of hook there. */
function forwardTo(git: Git, folder: string): void {
  for (const name of COMMIT_HOOKS) {
    const [file, hook] = [join(FORWARDED_HOOKS, name), shellQuote(`${folder}/${name}`)];
    git.writeFile(file, `#!/bin/sh\n[ ! -x ${hook} ] || exec ${hook} "$@"\n`);
    chmodSync(join(git.gitDir, file), 0o755);
  }
}

/** Set-up may write the hooks and the configuration even in the sandbox, so neither is trusted afterwards. */
export function removeOtherHooks(git: Git): void {
  // First, because it throws if the git folder has become a link to another repository.
  git.rewriteConfig();
  for (const folder of ['hooks', FORWARDED_HOOKS].map((name) => join(git.gitDir, name))) {
    if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) rmSync(folder, { force: true });
    for (const name of existsSync(folder) ? readdirSync(folder) : []) {
      if (HOOK_NAME.test(name) && !COMMIT_HOOKS.includes(name)) rmSync(join(folder, name), { recursive: true });
    }
  }
}
