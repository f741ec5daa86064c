import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratch } from '../support/scratch.ts';

export function git(cwd: string, ...args: string[]) {
  const identity = ['-c', 'user.name=Kim', '-c', 'user.email=kim@example.com'];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', [...identity, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function commit(dir: string, files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  git(dir, 'add', '--force', '--', ...Object.keys(files));
  git(dir, 'commit', '-m', `Change ${Object.keys(files).join(', ')}`);
  return git(dir, 'rev-parse', 'HEAD');
}

/** A checkout with one commit, by default in a folder whose name has a space. */
export function repository(
  branch = 'main',
  files: Record<string, string> = { 'src/a.txt': 'one\n' },
  name = 'my project',
) {
  const dir = join(scratch(), name);
  git('/', 'init', '--initial-branch', branch, dir);
  commit(dir, files);
  return dir;
}

export function cloneOf(dir: string, ...flags: string[]) {
  const clone = join(scratch(), 'clone');
  git('/', 'clone', ...flags, `file://${dir}`, clone);
  return clone;
}
