// The contents of LFS files on disk, named by their SHA-256.
import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, existsSync, readdirSync } from 'node:fs';
import { copyFile, mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Git } from './git.ts';

/** git-lfs takes nothing larger for a pointer. */
export const MAX_POINTER_BYTES = 1024;

export interface Pointer {
  oid: string;
  size: number;
}

export function parsePointer(text: string): Pointer | null {
  const pointer =
    /^version https:\/\/git-lfs\.github\.com\/spec\/v1\s(?:.*\n)*?oid sha256:([0-9a-f]{64})\s+size (\d+)\s*$/;
  const [, oid, size] = (text.length <= MAX_POINTER_BYTES && pointer.exec(text)) || [];
  return oid ? { oid, size: Number(size) } : null;
}

export const lfsStoreOf = ({ gitDir }: Git): string => join(gitDir, 'lfs');

export function contentFile(git: Git, oid: string): string {
  return join(lfsStoreOf(git), 'objects', oid.slice(0, 2), oid.slice(2, 4), oid);
}

/**
 * Copies what an agent's git has stored in its worktree to the clone, which is the only store that our git reads.
 * The copy is checked against its name, so what is scanned is what is uploaded, whatever the agent does later.
 */
export async function collectLfsContent(worktree: Git, clone: Git): Promise<void> {
  for (const oid of filesIn(join(lfsStoreOf(worktree), 'objects'), 2)) {
    const [source, target] = [contentFile(worktree, oid), contentFile(clone, oid)];
    if (!/^[0-9a-f]{64}$/.test(oid) || existsSync(target) || !existsSync(source)) continue;
    // git-lfs clears this folder of what a killed process left.
    const draft = join(lfsStoreOf(clone), 'tmp', randomUUID());
    for (const file of [draft, target]) await mkdir(dirname(file), { recursive: true });
    await copyFile(source, draft);
    const sha256 = createHash('sha256');
    await pipeline(createReadStream(draft), sha256);
    await (sha256.digest('hex') === oid ? rename(draft, target) : rm(draft));
  }
}

/** The names of the plain files that lie `depth` folders down. */
function filesIn(dir: string, depth: number): string[] {
  return (existsSync(dir) ? readdirSync(dir, { withFileTypes: true }) : []).flatMap((entry) => {
    if (depth > 0) return entry.isDirectory() ? filesIn(join(dir, entry.name), depth - 1) : [];
    return entry.isFile() ? [entry.name] : [];
  });
}
