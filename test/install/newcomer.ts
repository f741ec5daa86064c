import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { parseEnvFile } from '../../lib/config/env-file.ts';
import { packageRoot } from '../../lib/config/package-root.ts';
import { night } from '../support/night.ts';

export const CLI = join(packageRoot, 'dist', 'cli.js');

export const variablesIn = (file: string) => parseEnvFile(readFileSync(file, 'utf8'), file);

/** Someone in their checkout of the sample app, with an empty HOME, and `bin` first on their PATH. */
export async function newcomer(options?: Parameters<typeof night>[0]) {
  const stage = await night(options);
  const [checkout, bin] = [join(stage.dir, 'my shop'), join(stage.dir, 'bin')];
  mkdirSync(bin);
  cpSync(join(packageRoot, 'demo', 'app'), checkout, { recursive: true });
  execFileSync('git', ['init', '--quiet', checkout]);
  execFileSync('git', ['-C', checkout, 'remote', 'add', 'origin', `git@github.com:${stage.github.repo}.git`]);

  const home = stage.shell.HOME!;
  const env = { HOME: home, PATH: `${bin}:${dirname(process.execPath)}:/usr/bin:/bin` };
  const inShell = { cwd: checkout, env, extendEnv: false, reject: false } as const;
  const run = (args: string[], more = {}) =>
    execa(process.execPath, [CLI, ...args], { ...inShell, env: { ...env, ...more } });
  return { ...stage, checkout, bin, home, inShell, run };
}
