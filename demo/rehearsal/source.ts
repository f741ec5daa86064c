// Finds what to copy from the user's repository. Every git command here only reads.
import { statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { askGit } from '../../lib/config/checkout.ts';
import { expandHome } from '../../lib/config/env-file.ts';
import { UsageError } from '../../lib/domain/errors.ts';
import { NOT_FOUND, runSync } from '../../lib/machine/run.ts';
import { oneLine } from '../../lib/text/format.ts';

export interface Source {
  gitDir: string;
  /** The top folder of the checkout. Null for a bare repository. */
  checkout: string | null;
  /** The folder's name, in the characters that GitHub and a file in repos/ allow. */
  name: string;
  base: string;
  /** The tip of the base. */
  commit: string;
}

/** In order of likelihood, for a checkout that does not record its default branch. */
const USUAL_DEFAULTS = ['main', 'master', 'trunk', 'develop'];

/** `path` is a checkout, a folder in one, a linked worktree or a bare repository. `wantedBase` is LO_BASE. */
export function readSource(path: string, wantedBase: string | undefined): Source {
  const dir = resolve(expandHome(path));
  const refuse = (problem: string): never => {
    throw new UsageError(`--repo is "${path}", ${problem}`);
  };
  if (!path || !statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    refuse('which is not a folder. Name the folder of a git repository on this machine; clone it first if need be');
  }
  const gitDir = askGit(dir, 'rev-parse', '--absolute-git-dir') ?? refuse(whyUnreadable(dir));
  if (askGit(dir, 'rev-parse', '--is-shallow-repository') === 'true') {
    refuse('which is a shallow clone, and the demo needs the whole history. Run `git fetch --unshallow` there');
  }
  if (askGit(dir, 'config', '--get-regexp', '^(remote\\..*\\.promisor|extensions\\.partialclone)$')) {
    refuse('which is a partial clone, and the demo needs every file of the history. Clone it again without --filter');
  }

  const branches = branchesOf(dir);
  const head = askGit(dir, 'rev-parse', '--quiet', '--verify', 'HEAD^{commit}');
  if (!head && branches.size === 0) refuse('which has no commit yet. Commit your files, and run the demo again');
  if (wantedBase && !branches.has(wantedBase)) refuse(`which has no branch "${wantedBase}". Correct LO_BASE`);

  const checkout = askGit(dir, 'rev-parse', '--show-toplevel') || null;
  const base = wantedBase ?? defaultBranch(dir, branches) ?? 'main';
  const folder = checkout ?? (basename(gitDir) === '.git' ? dirname(gitDir) : gitDir);
  const name =
    basename(folder, '.git')
      .replace(/[^\w.-]+/g, '-')
      .replace(/^\W+/, '') || 'repository';
  return { gitDir, checkout, name, base, commit: branches.get(base) ?? (head as string) };
}

function whyUnreadable(dir: string): string {
  const env = { ...process.env, LC_ALL: 'C' };
  const { stderr, exitCode } = runSync(['git', '-C', dir, 'rev-parse'], { env });
  if (exitCode === NOT_FOUND) return 'but there is no git on PATH. Install it';
  return stderr.includes('not a git repository')
    ? 'which is not a git repository. Name a checkout, or run `git init` and commit there'
    : `which git refuses to read: ${oneLine(stderr, 400)}`;
}

/** The tip of each branch, by name. A local branch wins over origin's, so that a commit can be tried before its push. */
function branchesOf(dir: string): Map<string, string> {
  const under = (prefix: string): [string, string][] =>
    (askGit(dir, 'for-each-ref', '--format=%(refname) %(objectname)', prefix) ?? '')
      .split('\n')
      .map((line) => line.slice(prefix.length).split(' ') as [string, string])
      .filter(([name]) => name && name !== 'HEAD');
  return new Map([...under('refs/remotes/origin/'), ...under('refs/heads/')]);
}

/** Undefined if there is only a detached HEAD. */
function defaultBranch(dir: string, branches: Map<string, string>): string | undefined {
  const target = (ref: string): string | undefined =>
    askGit(dir, 'symbolic-ref', '--quiet', ref)?.replace(/^refs\/(heads|remotes\/origin)\//, '');
  const current = target('HEAD');
  // In a checkout, HEAD may well be a feature branch.
  const isCurrentDefault =
    askGit(dir, 'rev-parse', '--is-bare-repository') === 'true' || USUAL_DEFAULTS.includes(current ?? '');
  const candidates = [
    target('refs/remotes/origin/HEAD'),
    isCurrentDefault ? current : undefined,
    ...USUAL_DEFAULTS,
    current,
    ...branches.keys(),
  ];
  return candidates.find((name) => name && branches.has(name));
}
