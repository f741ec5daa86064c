import { spawnSync } from 'node:child_process';

/** The first fetch holds a repository's whole history in memory. */
const LARGEST_OUTPUT = 2 * 1024 ** 3;

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  /** Returns the output of a git that fails, as a server passes on git's refusal of an unknown commit. */
  mayFail?: boolean;
}

/** Synchronous, so that no request sees a ref that has moved and a pull request that has not yet followed. */
export function runGit(gitDir: string, args: string[], { input = '', env, mayFail }: GitOptions = {}): Buffer {
  const { status, stdout, stderr, error } = spawnSync('git', args, {
    cwd: gitDir,
    input,
    stdio: 'pipe',
    maxBuffer: LARGEST_OUTPUT,
    env: { PATH: process.env.PATH, HOME: gitDir, GIT_DIR: gitDir, GIT_CONFIG_NOSYSTEM: '1', ...env },
  });
  if (status !== 0 && !(mayFail && stdout?.length > 0))
    throw error ?? new Error(`git ${args.join(' ')} failed: ${stderr}`);
  return stdout;
}
