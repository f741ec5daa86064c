import { randomUUID } from 'node:crypto';
import { existsSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../domain/errors.ts';
import { fullDiskLine } from '../plan/disk.ts';

/** With less, a write to the store may fail. */
export const FULL_BYTES = 2 ** 20;

/** Jobs write to the temp folder too, which may be on another disk. */
const foldersOf = (dir: string): string[] => [dir, tmpdir()].filter((one) => existsSync(one));

function freeBytesAt(dir: string): number {
  const { bavail, bsize } = statfsSync(dir);
  return bavail * bsize;
}

/** The room at `dir` or in the temp folder, whichever is less. Cheap enough to ask several times a second. */
export function freeBytes(dir: string): number {
  return Math.min(...foldersOf(dir).map(freeBytesAt));
}

/** `dir` or the temp folder, if it is on a full disk. */
export function fullDisk(dir: string): string | null {
  return foldersOf(dir).find((one) => freeBytesAt(one) < FULL_BYTES || isOverQuota(one)) ?? null;
}

/** A quota does not show in the free space, and neither does a lack of inodes. Only a write finds them. */
function isOverQuota(dir: string): boolean {
  const file = join(dir, `.lo-trial-${randomUUID()}`);
  try {
    writeFileSync(file, Buffer.alloc(4_096), { flag: 'wx' });
    return false;
  } catch (error) {
    return fullDiskLine(messageOf(error)) !== undefined;
  } finally {
    rmSync(file, { force: true });
  }
}
