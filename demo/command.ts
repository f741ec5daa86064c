import { join } from 'node:path';
import { execa, type ResultPromise } from 'execa';
import { packageRoot } from '../lib/config/package-root.ts';
import type { Stage } from './stage.ts';

const OPTIONS = { extendEnv: false, reject: false, stdin: 'ignore' } as const;

export type Command = ResultPromise<typeof OPTIONS>;

/** Runs the built CLI on a stage, as a user would. */
export function command({ dir, envFile, shell }: Stage, ...args: string[]): Command {
  const cli = join(packageRoot, 'dist', 'cli.js');
  return execa(process.execPath, [cli, '--env', envFile, ...args], { ...OPTIONS, cwd: dir, env: shell });
}
