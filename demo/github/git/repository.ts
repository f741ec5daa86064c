import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Push } from '../records.ts';
import { BatchCache } from './batch-cache.ts';
import { History } from './history.ts';
import { type GitOptions, runGit } from './run.ts';

export interface FileChange {
  path: string;
  additions: number;
  deletions: number;
}

export interface TrialMerge {
  clean: boolean;
  tree: string;
}

/** As on GitHub, refs/pull can be fetched and not pushed. refs/forks stands for other people's repositories. */
const CONFIG = `[core]
  fsync = none
[receive]
  autogc = false
  hideRefs = refs/pull
[transfer]
  hideRefs = refs/forks
[uploadpack]
  allowFilter = true
  allowReachableSHA1InWant = true
`;

export class BareRepository {
  readonly dir: string;
  readonly history = new History();
  /** As of the last `refresh`. */
  refs = new Map<string, string>();
  /** By their SHA-256. */
  readonly lfsObjects = new Map<string, Buffer>();
  /** Asked as "<base> <head>". */
  readonly merges = new BatchCache((pairs) => this.#tryMerges(pairs));
  /** Asked as "<to> <from>". */
  readonly diffs = new BatchCache((pairs) => this.#countChanges(pairs));

  constructor(dir: string, defaultBranch: string) {
    this.dir = dir;
    mkdirSync(dir, { recursive: true });
    this.git(['init', '--bare', '--template=', `--initial-branch=${defaultBranch}`]);
    appendFileSync(join(dir, 'config'), CONFIG);
  }

  git(args: string[], options?: GitOptions): string {
    return runGit(this.dir, args, options).toString();
  }

  tip(branch: string): string | undefined {
    return this.refs.get(`refs/heads/${branch}`);
  }

  readFile(revision: string, path: string): string | undefined {
    const answer = this.git(['cat-file', '--batch'], { input: `${revision}:${path}\n` });
    return /^\w+ blob \d+\n(.*)\n$/s.exec(answer)?.[1];
  }

  /** Reads the refs again, and returns those that moved. */
  refresh(): Omit<Push, 'login'>[] {
    const before = this.refs;
    const listed = this.#rows(['for-each-ref', '--format=%(refname) %(objectname)']);
    this.refs = new Map(listed.map(([ref = '', sha = '']) => [ref, sha]));
    // A long history is read once, and after that only the new commits.
    const input = [...before.values()].map((sha) => `^${sha}\n`).join('');
    const newCommits = this.#rows(['rev-list', '--all', '--parents', '--topo-order', '--reverse', '--stdin'], input);
    for (const [sha = '', ...parents] of newCommits) this.history.add(sha, parents);
    return [...new Set([...before.keys(), ...this.refs.keys()])]
      .map((ref) => ({ ref, from: before.get(ref) ?? null, to: this.refs.get(ref) ?? null }))
      .filter(({ from, to }) => from !== to)
      .map(({ ref, from, to }) => ({ ref, from, to, forced: !!from && !!to && !this.history.contains(to, from) }));
  }

  #rows(args: string[], input?: string): string[][] {
    const lines = this.git(args, { input }).split('\n').filter(Boolean);
    return lines.map((line) => line.split(' '));
  }

  #tryMerges(pairs: string[]): TrialMerge[] {
    const args = [
      'merge-tree',
      '--write-tree',
      '--stdin',
      '--name-only',
      '--no-messages',
      '--allow-unrelated-histories',
    ];
    const answers = this.git(args, { input: `${pairs.join('\n')}\n` }).split('\0\0');
    return answers.map((answer) => {
      const [status, tree = ''] = answer.split('\0');
      return { clean: status === '1', tree };
    });
  }

  #countChanges(pairs: string[]): FileChange[][] {
    const args = ['diff-tree', '--stdin', '--always', '-r', '--numstat', '-z'];
    const diffs: FileChange[][] = [];
    for (const entry of this.git(args, { input: `${pairs.join('\n')}\n` }).split('\0')) {
      const [, added, deleted, path] = /^(\S+)\t(\S+)\t(.+)$/s.exec(entry) ?? [];
      // A binary file has "-" for both counts.
      if (path) diffs.at(-1)?.push({ path, additions: Number(added) || 0, deletions: Number(deleted) || 0 });
      else diffs.push([]);
    }
    return diffs;
  }
}
