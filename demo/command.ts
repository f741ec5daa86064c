import { join } from 'node:path';
import { execa, type ResultPromise } from 'execa';
import { packageRoot } from '../lib/config/package-root.ts';
import type { Stage } from './stage.ts';

const OPTIONS = { extendEnv: false, reject: false, stdin: 'ignore' } as const;

/** A stage, or a machine that works for one. */
type Site = Pick<Stage, 'dir' | 'envFile' | 'shell'>;

export type Command = ResultPromise<typeof OPTIONS>;

/** Runs the built CLI on a stage, as a user would. */
export function command(stage: Site, ...args: string[]): Command {
  return spawnCli(stage, args, false);
}

/** As `command`, in a process group of its own. Ctrl-C then reaches only the demo, which stops everything in order. */
export function detachedCommand(stage: Site, ...args: string[]): Command {
  const child = spawnCli(stage, args, true);
  const kill = (): void => void child.kill();
  process.once('exit', kill);
  void child.then(() => process.off('exit', kill));
  return child;
}

function spawnCli({ dir, envFile, shell }: Site, args: string[], detached: boolean): Command {
  const cli = join(packageRoot, 'dist', 'cli.js');
  return execa(process.execPath, [cli, '--env', envFile, ...args], { ...OPTIONS, cwd: dir, env: shell, detached });
}
