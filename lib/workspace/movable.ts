// Whether what a set-up installed still works in another folder, and shares nothing with this one.
import { createHash } from 'node:crypto';
import {
  constants,
  copyFileSync,
  createReadStream,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  type Stats,
} from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';

/** A larger file is searched in pieces of this size. */
const PIECE_BYTES = 2 ** 20;
/** The worker must go on noticing a request to stop. */
const FILES_PER_TURN = 200;

/** These paths and all below them, in a fixed order, without following links. */
function* walk(root: string, paths: string[]): Generator<[path: string, stats: Stats]> {
  for (const path of paths) {
    const stats = lstatSync(`${root}/${path}`, { throwIfNoEntry: false });
    if (stats) yield [path, stats];
    if (!stats?.isDirectory()) continue;
    const names = readdirSync(`${root}/${path}`).sort();
    yield* walk(
      root,
      names.map((name) => `${path}/${name}`),
    );
  }
}

/** The fingerprint is the same for a whole copy. Times are in seconds, because some `cp` keep no more. */
export function measure(root: string, paths: string[]): { fingerprint: string; bytes: number } {
  const hash = createHash('sha256');
  let bytes = 0;
  for (const [path, stats] of walk(root, paths)) {
    const file = stats.isFile() && `${stats.mode & 0o777} ${stats.size} ${Math.floor(stats.mtimeMs / 1000)}`;
    hash.update(`${path}\0${stats.isSymbolicLink() ? readlinkSync(join(root, path)) : file}\0`);
    bytes += stats.blocks * 512;
  }
  return { fingerprint: hash.digest('hex'), bytes };
}

/** Null if they can be moved. The name of `dir` must be random: it is searched for, however the rest is spelled. */
export async function whyNotMovable(dir: string, paths: string[], commit: string): Promise<string | null> {
  const ownFolder = `/${basename(dir)}`;
  let seen = 0;
  for (const [path, stats] of walk(dir, paths)) {
    if (++seen % FILES_PER_TURN === 0) await nextTurn();
    if (stats.isSymbolicLink()) {
      const target = readlinkSync(join(dir, path));
      if (isAbsolute(target) || /^\.\.(\/|$)/.test(join(dirname(path), target)))
        return `${path} links to a path outside its worktree`;
    } else if (stats.isFile()) {
      const found = await firstIn(join(dir, path), stats.size, [ownFolder, commit]);
      if (found) return `${path} holds ${found === commit ? 'the commit' : 'the path'} that it was installed at`;
    } else if (!stats.isDirectory()) return `${path} is not a regular file`;
  }
  return null;
}

async function firstIn(file: string, size: number, texts: string[]): Promise<string | undefined> {
  const search = (bytes: Buffer): string | undefined => texts.find((text) => bytes.includes(text));
  if (size <= PIECE_BYTES) return search(readFileSync(file));
  const overlap = Math.max(...texts.map((text) => Buffer.byteLength(text)));
  let last = Buffer.alloc(0);
  for await (const piece of createReadStream(file, { highWaterMark: PIECE_BYTES })) {
    last = Buffer.concat([last.subarray(-overlap), piece]);
    const found = search(last);
    if (found) return found;
  }
  return undefined;
}

/** pnpm, Bun and uv link files from a store, through which a write in any other tree would reach these. */
export function breakHardLinks(dir: string, paths: string[]): void {
  for (const [path, stats] of walk(dir, paths)) {
    if (!stats.isFile() || stats.nlink === 1) continue;
    const [file, copy] = [join(dir, path), join(dir, `${path}.own-copy`)];
    rmSync(copy, { force: true });
    copyFileSync(file, copy, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
    renameSync(copy, file);
  }
}
