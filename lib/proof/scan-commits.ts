// Reads the commits that a push would send.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { GitOptions } from '../workspace/git.ts';
import { GITLINK_MODE } from '../workspace/gitlinks.ts';
import type { Worktree } from '../workspace/worktree.ts';

/** Bounds how much content is in memory at once. */
const BATCH_BYTES = 16 * 1024 * 1024;
const SYMLINK_MODE = '120000';

export interface StoredFile {
  path: string;
  /** The id of its content. */
  id: string;
  size: number;
}

export interface CommittedFile extends StoredFile {
  commit: string;
  isSymlink: boolean;
}

interface Change {
  commit: string;
  path: string;
  id: string;
  mode: string;
}

/** Git runs in the clone, as the push does. An agent can change the worktree's refs, and so what looks pushed there. */
export class UnpushedCommits {
  readonly #worktree: Worktree;
  /** Oldest first. */
  readonly commits: string[] = [];
  /** The base, and the commits on GitHub that the unpushed ones build on. */
  readonly #published: Set<string>;

  private constructor(worktree: Worktree, base: string) {
    this.#worktree = worktree;
    this.#published = new Set([base]);
  }

  static async of(worktree: Worktree, base: string): Promise<UnpushedCommits> {
    const unpushed = new UnpushedCommits(worktree, base);
    const args = ['rev-list', '--topo-order', '--reverse', '--boundary', await worktree.head(), '--not', '--remotes'];
    for (const line of (await unpushed.#git(args)).split('\n').filter(Boolean)) {
      if (line.startsWith('-')) unpushed.#published.add(line.slice(1));
      else unpushed.commits.push(line);
    }
    return unpushed;
  }

  async messages(): Promise<{ commit: string; text: string }[]> {
    const objects = await this.#read(this.commits);
    return this.commits.map((commit, index) => ({ commit, text: objects[index]?.replace(/^.*?\n\n/s, '') ?? '' }));
  }

  get published(): string[] {
    return [...this.#published];
  }

  /** Each version of a file that a commit adds. For a merge, those that none of its parents has. */
  async files(): Promise<CommittedFile[]> {
    const files = (await this.#changes()).filter(({ mode }) => mode !== GITLINK_MODE);
    const ids = files.map(({ id }) => id);
    const sizes = (await this.#git(['cat-file', '--batch-check=%(objectsize)'], ids)).split('\n');
    return files.map(({ mode, ...file }, index) => ({
      ...file,
      isSymlink: mode === SYMLINK_MODE,
      size: Number(sizes[index]),
    }));
  }

  /** The same for submodules. */
  async gitlinks(): Promise<Change[]> {
    return (await this.#changes()).filter(({ mode }) => mode === GITLINK_MODE);
  }

  async #changes(): Promise<Change[]> {
    const args = ['diff-tree', '--stdin', '-z', '-r', '-c', '--raw', '--root', '--no-renames', '--no-abbrev'];
    const output = await this.#git(args, this.commits);
    const changes: Change[] = [];
    let commit = '';
    // A commit's id, or a change: a colon for each parent, the modes, the ids, a status and the path.
    for (const [, header, colons = '', fields = '', path = ''] of output.matchAll(
      /(\w+)\0|(:+)([^\0]+)\0([^\0]+)\0/g,
    )) {
      commit = header ?? commit;
      const parts = fields.split(' ');
      const [mode, id] = [parts[colons.length], parts.at(-2)];
      if (id && mode && Number(mode) !== 0) changes.push({ commit, path, id, mode });
    }
    return changes;
  }

  async *contents<T extends StoredFile>(files: T[]): AsyncGenerator<[file: T, text: string]> {
    for (const batch of inBatches(files)) {
      const texts = await this.#read(batch.map(({ id }) => id));
      for (const [index, file] of batch.entries()) yield [file, texts[index] ?? ''];
    }
  }

  /** Whether a file holds one of these lines, without reading it into this process. */
  async holdsAny({ id }: StoredFile, lines: string[]): Promise<boolean> {
    return lines.length > 0 && (await this.#grep(lines, [id])).length > 0;
  }

  async publishedFiles(): Promise<StoredFile[]> {
    const files: StoredFile[][] = [];
    for (const commit of this.#published) {
      const entries = (await this.#git(['ls-tree', '-r', '-z', '--long', commit])).matchAll(
        /blob (\w+) +(\d+)\t([^\0]+)/g,
      );
      files.push([...entries].map(([, id = '', size, path = '']) => ({ id, path, size: Number(size) })));
    }
    return files.flat();
  }

  /** The paths of the published files that hold one of these lines. */
  async publishedPathsWith(lines: string[]): Promise<Set<string>> {
    const names = lines.length > 0 ? await this.#grep(lines, [...this.#published]) : [];
    return new Set(names.map((name) => name.replace(/^\w+:/, '')));
  }

  async #grep(lines: string[], objects: string[]): Promise<string[]> {
    const args = ['grep', '-z', '--files-with-matches', '--fixed-strings', '-f', '-', ...objects];
    const { ok, exitCode, stdout, stderr } = await this.#worktree.clone.git.attempt(args, this.#options(lines));
    if (!ok && exitCode !== 1) throw new Error(`git grep failed: ${stderr}`);
    return stdout.split('\0').filter(Boolean);
  }

  async #read(ids: string[]): Promise<string[]> {
    // The output is decoded as UTF-8, so it cannot be split by the objects' sizes in bytes.
    const separator = randomUUID();
    const texts = (await this.#git(['cat-file', `--batch=${separator}`], ids)).split(`${separator}\n`).slice(1);
    if (texts.length !== ids.length) throw new Error('git could not read every object that would be pushed');
    return texts;
  }

  #git(args: string[], lines: string[] = []): Promise<string> {
    return this.#worktree.clone.git.run(args, this.#options(lines));
  }

  #options(lines: string[]): GitOptions {
    const objects = JSON.stringify(join(this.#worktree.git.gitDir, 'objects'));
    return { input: lines.map((line) => `${line}\n`).join(''), env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: objects } };
  }
}

function* inBatches<T extends StoredFile>(files: T[]): Generator<T[]> {
  let batch: T[] = [];
  let bytes = 0;
  for (const file of files) {
    batch.push(file);
    bytes += file.size;
    if (bytes < BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}
