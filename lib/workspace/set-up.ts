import { cpSync, existsSync, mkdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { runScript } from '../machine/run.ts';
import { digest, tail } from '../text/format.ts';
import { disconnectHooks, noteHooksPath } from './hooks.ts';
import { ignore, noteFilesBeforeSetUp, tidyAfterSetUp } from './leftovers.ts';
import { breakHardLinks } from './movable.ts';
import type { Confine } from './sandbox.ts';
import type { Worktree } from './worktree.ts';

/** An installer says what went wrong last. */
const LOG_TAIL = 3_000;

/** The install that each lockfile implies. The first that is there wins. */
const INSTALLS: Record<string, string> = {
  'pnpm-lock.yaml': 'pnpm install --frozen-lockfile',
  'yarn.lock': 'yarn install --frozen-lockfile',
  'bun.lock': 'bun install --frozen-lockfile',
  'bun.lockb': 'bun install --frozen-lockfile',
  'package-lock.json': 'npm ci',
  'npm-shrinkwrap.json': 'npm ci',
  'uv.lock': 'uv sync --frozen',
  'poetry.lock': 'poetry install',
  'Gemfile.lock': 'bundle install',
  'composer.lock': 'composer install',
  'Cargo.lock': 'cargo fetch --locked',
  'go.sum': 'go mod download',
};

/** By package manager. None writes a lockfile, which would hide later changes to package.json. */
const INSTALLS_WITHOUT_LOCKFILE: Record<string, string> = {
  npm: 'npm install --no-package-lock',
  pnpm: 'pnpm install --no-lockfile',
  yarn: 'yarn install --no-lockfile',
  bun: 'bun install --no-save',
};

export interface SetUp {
  /** `off` for none, and undefined for the one that the repository implies. */
  command: string | undefined;
  env: Record<string, string>;
  timeoutMs: number;
  signal: AbortSignal;
  confine: Confine;
  onStart(command: string): void;
  /** Takes the place of the command, which it may `run`. */
  install?(run: () => Promise<void>): Promise<void>;
}

const lockfilesIn = (dir: string): string[] => Object.keys(INSTALLS).filter((name) => existsSync(join(dir, name)));

/** The files that say what to install: the lockfiles, or package.json in a library that keeps no lockfile. */
function dependencyFilesIn(dir: string): string[] {
  const lockfiles = lockfilesIn(dir);
  return lockfiles.length === 0 && existsSync(join(dir, 'package.json')) ? ['package.json'] : lockfiles;
}

export function impliedCommand(dir: string): string | undefined {
  const [file = ''] = dependencyFilesIn(dir);
  return file === 'package.json' ? installWithoutLockfile(readFileSync(join(dir, file), 'utf8')) : INSTALLS[file];
}

function installWithoutLockfile(packageJson: string): string | undefined {
  try {
    const { dependencies, devDependencies, optionalDependencies, workspaces, packageManager } = JSON.parse(packageJson);
    if (!(dependencies || devDependencies || optionalDependencies || workspaces)) return undefined;
    return INSTALLS_WITHOUT_LOCKFILE[/^(pnpm|yarn|bun)@/.exec(packageManager)?.[1] ?? 'npm'];
  } catch {
    // A failed set-up would keep out the agent that could fix the file.
    return undefined;
  }
}

/** The command that sets `dir` up, if any does. `setting` is LO_SETUP_COMMAND. */
export function setUpCommand(dir: string, setting: string | undefined): string | undefined {
  return setting === 'off' ? undefined : (setting ?? impliedCommand(dir));
}

function stampOf(dir: string, command: string): string {
  return [digest(command), ...dependencyFilesIn(dir).map((name) => digest(readFileSync(join(dir, name))))].join();
}

/** Whether the last set-up here had the command and the dependencies that apply now. */
export function isSetUp(worktree: Worktree, setting: string | undefined): boolean {
  const command = setUpCommand(worktree.dir, setting);
  return command !== undefined && readGitFile(worktree, 'set-up') === stampOf(worktree.dir, command);
}

/** Runs the command, unless it has already run here with these dependencies. */
export async function setUp(worktree: Worktree, options: SetUp): Promise<void> {
  const { dir } = worktree;
  const command = setUpCommand(dir, options.command);
  if (!command) return;
  const stamp = stampOf(dir, command);
  if (readGitFile(worktree, 'set-up') === stamp) return;

  options.onStart(command);
  worktree.git.writeFile('set-up', 'unfinished');
  disconnectHooks(worktree.git);
  await noteFilesBeforeSetUp(worktree.git);
  const run = (): Promise<void> => runCommand(worktree, command, options);
  try {
    await (options.install ? options.install(run) : run());
  } finally {
    await tidyAfterSetUp(worktree.git);
  }
  worktree.git.writeFile('set-up', stamp);
}

async function runCommand({ dir, git }: Worktree, command: string, options: SetUp): Promise<void> {
  const { env, timeoutMs, signal } = options;
  const result = await runScript(`exec 2>&1\n${await options.confine(command, dir, { installsHooks: true })}`, {
    cwd: dir,
    env,
    timeoutMs,
    signal,
  });
  await noteHooksPath(git);
  signal.throwIfAborted();
  if (!result.ok) {
    const problem = result.timedOut ? 'ran past LO_JOB_MINUTES' : `failed (exit code ${result.exitCode})`;
    const log = tail(result.stdout.trim(), LOG_TAIL);
    throw new Error(`The set-up command \`${command}\` ${problem}. Its output ends:\n${log}`);
  }
  breakHardLinks(dir, ['node_modules', '.venv']);
}

/** Copies files that git ignores from the user's checkout. */
export async function copyIn(worktree: Worktree, checkout: string, paths: string[]): Promise<void> {
  ignore(worktree.git, paths);
  for (const path of paths) {
    const [source, target] = [join(checkout, path), join(worktree.dir, path)];
    if (!existsSync(source)) throw new Error(`LO_COPY_FILES contains "${path}", which is not in ${checkout}`);
    if (await worktree.git.run(['ls-tree', '--name-only', worktree.base, '--', path])) {
      throw new Error(`LO_COPY_FILES contains "${path}", which git tracks, so your copy would be committed. Remove it`);
    }
    mkdirSync(dirname(target), { recursive: true });
    if (!`${realpathSync(dirname(target))}${sep}`.startsWith(`${realpathSync(worktree.dir)}${sep}`)) {
      throw new Error(`LO_COPY_FILES contains "${path}", which a symlink points outside the worktree`);
    }
    rmSync(target, { recursive: true, force: true });
    cpSync(source, target, { recursive: true, dereference: true });
  }
}

function readGitFile({ git }: Worktree, path: string): string {
  const file = join(git.gitDir, path);
  return existsSync(file) ? readFileSync(file, 'utf8') : '';
}
