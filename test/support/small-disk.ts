// A small file system in memory that only our own processes see, so that no real disk is ever filled. It needs no
// root, but Linux with user namespaces.
import { spawnSync } from 'node:child_process';
import { appendFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** The arguments of `unshare` that run a command with a disk of this size at `dir`. */
export function withSmallDisk(dir: string, megabytes: number, command: string[]): string[] {
  const script = `mount -t tmpfs -o size=${megabytes}m,mode=700 tmpfs "$0" && exec "$@"`;
  return ['--user', '--map-root-user', '--mount', 'sh', '-c', script, dir, ...command];
}

export const hasSmallDisks = (): boolean => spawnSync('unshare', withSmallDisk(tmpdir(), 1, ['true'])).status === 0;

/** Takes all the room that is left. `megabytes` is the disk's size, so that a wrong `dir` comes to no harm. */
export function fill(dir: string, megabytes: number): void {
  const chunk = Buffer.alloc(2 ** 20);
  try {
    for (let written = 0; written <= megabytes; written++) appendFileSync(join(dir, 'ballast'), chunk);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOSPC') return;
    throw error;
  }
  free(dir);
  throw new Error(`${dir} is not a small disk`);
}

export const free = (dir: string): void => rmSync(join(dir, 'ballast'), { force: true });
