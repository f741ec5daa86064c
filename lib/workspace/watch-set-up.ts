// Finds out what a set-up reads and makes. Reads show in the files' access times, so nothing has to be traced.
import { lstatSync, lutimesSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Inputs } from '../plan/prepared.ts';

/** Most file systems record a read only if the last one is older than the file. In seconds. */
const LONG_AGO = 1;

export interface Watched {
  inputs: Inputs | null;
  /** The new files and folders, without what is inside them. */
  made: string[];
}

/** Nothing else may read the tree meanwhile. */
export async function watchSetUp(dir: string, run: () => Promise<void>): Promise<Watched> {
  const before = new Set(pathsIn(dir, () => true));
  for (const path of before) markUnread(join(dir, path));
  await run();
  const inputs: Inputs = { read: [], listed: [] };
  for (const path of before) {
    const stats = lstatSync(join(dir, path), { throwIfNoEntry: false });
    // Not every system records that a link was followed.
    if (stats && !stats.isSymbolicLink() && !wasRead(join(dir, path))) continue;
    (stats?.isDirectory() ? inputs.listed : inputs.read).push(path);
  }
  const made = pathsIn(dir, (folder) => before.has(folder)).filter((path) => !before.has(path));
  return { inputs: recordsReads(join(dir, '.git')) ? inputs : null, made };
}

function pathsIn(root: string, isEntered: (folder: string) => boolean, folder = ''): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (basename(path) === '.git') return [];
    return entry.isDirectory() && isEntered(path) ? [path, ...pathsIn(root, isEntered, path)] : [path];
  });
}

const markUnread = (path: string): void => lutimesSync(path, LONG_AGO, lstatSync(path).mtime);
const wasRead = (path: string): boolean => lstatSync(path).atimeMs !== LONG_AGO * 1000;

/** False on a disk that is mounted with `noatime` or `nodiratime`. */
function recordsReads(gitDir: string): boolean {
  const file = join(gitDir, 'HEAD');
  for (const path of [gitDir, file]) markUnread(path);
  readdirSync(gitDir);
  readFileSync(file);
  return wasRead(gitDir) && wasRead(file);
}
