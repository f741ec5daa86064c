// The part of the scan that looks behind the pointers of Git LFS.
import { createReadStream, existsSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { hasGitLfs } from '../workspace/git.ts';
import {
  collectLfsContent,
  contentFile,
  MAX_POINTER_BYTES,
  type Pointer,
  parsePointer,
} from '../workspace/lfs-store.ts';
import type { Worktree } from '../workspace/worktree.ts';
import type { CommittedFile, UnpushedCommits } from './scan-commits.ts';

/** GitHub bills what is in LFS, and frees it only when the repository is deleted. */
const MAX_LFS_MB = 100;

export interface LfsFile {
  /** Why it must not be pushed, whatever it holds. */
  problem?: string;
  /** Undefined if the file is no pointer, or its content is missing. */
  content?: LfsContent;
}

export class LfsContent {
  readonly size: number;
  readonly #file: string;

  constructor(file: string, size: number) {
    this.#file = file;
    this.size = size;
  }

  text(): Promise<string> {
    return readFile(this.#file, 'utf8');
  }

  /** Without reading all of it into memory. */
  async holdsAny(values: string[]): Promise<boolean> {
    const overlap = Math.max(1, ...values.map(({ length }) => length));
    let window = '';
    for await (const chunk of createReadStream(this.#file, 'utf8')) {
      window = window.slice(-overlap) + chunk;
      if (values.some((value) => window.includes(value))) return true;
    }
    return false;
  }
}

/** Those of the files that are pointers, or ought to be. */
export async function lfsFilesAmong(
  { git, clone }: Worktree,
  unpushed: UnpushedCommits,
  files: CommittedFile[],
  base: string,
): Promise<Map<CommittedFile, LfsFile>> {
  const pointers = new Map<CommittedFile, Pointer & { text: string }>();
  for await (const [file, text] of unpushed.contents(files.filter(({ size }) => size <= MAX_POINTER_BYTES))) {
    const pointer = parsePointer(text);
    if (pointer) pointers.set(file, { ...pointer, text });
  }

  const found = new Map<CommittedFile, LfsFile>();
  // Only a file's last version, since the attributes are those of the last commit.
  const latest = [...new Map(files.map((file) => [file.path, file])).values()];
  const plain = latest.filter((file) => file.size > 0 && !file.isSymlink && !pointers.has(file));
  const input = plain.map(({ path }) => `${path}\0`).join('');
  const filters = input
    ? (await git.run(['check-attr', '--cached', '-z', '--stdin', 'filter'], { input })).split('\0')
    : [];
  const cure = hasGitLfs() ? '' : ', which is not installed';
  for (const file of plain.filter((_, index) => filters[3 * index + 2] === 'lfs')) {
    found.set(file, { problem: `a file that .gitattributes puts in LFS, committed without git-lfs${cure}` });
  }
  if (pointers.size === 0) return found;

  await collectLfsContent(git, clone.git);
  const isMissing = ({ oid }: Pointer): boolean => !existsSync(contentFile(clone.git, oid));
  // An agent may have brought back an old version, which only GitHub has.
  await clone.lfs.downloadPointers([...pointers.values()].filter(isMissing).map(({ text }) => text));
  const otherServer = await clone.lfs.otherServerOf(base);
  for (const [file, pointer] of pointers) {
    const path = contentFile(clone.git, pointer.oid);
    const content = isMissing(pointer) ? undefined : new LfsContent(path, statSync(path).size);
    found.set(file, { content, problem: problemOf(content, otherServer) });
  }
  return found;
}

function problemOf(content: LfsContent | undefined, otherServer: string | null): string | undefined {
  if (otherServer)
    return 'a file in LFS, which .lfsconfig keeps on another server than GitHub. Nothing is uploaded there';
  if (!content) return 'an LFS pointer whose content is missing';
  return content.size > MAX_LFS_MB * 1024 * 1024 ? `a file of over ${MAX_LFS_MB} MB in LFS` : undefined;
}
