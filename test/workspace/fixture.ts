import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Files } from '../../demo/github/git/write-commits.ts';
import { startGitHub } from '../../demo/github/index.ts';
import { scanUnpushed } from '../../lib/proof/scan.ts';
import { CleanTree } from '../../lib/workspace/clean-tree.ts';
import { Clone } from '../../lib/workspace/clone.ts';
import { Worktree } from '../../lib/workspace/worktree.ts';
import { scratch } from '../support/scratch.ts';

const FILES = { 'a.txt': 'one\n', 'CLAUDE.md': 'Be strict\n', '.gitignore': 'ignored\n' };

export function write(dir: string, files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
}

export function read({ dir }: Worktree, path: string) {
  return existsSync(join(dir, path)) ? readFileSync(join(dir, path), 'utf8') : null;
}

/** Git as an agent runs it. */
export function git({ dir }: Worktree, ...args: string[]) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', args, { cwd: dir, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function commit(worktree: Worktree, files: Record<string, string>) {
  write(worktree.dir, files);
  git(worktree, 'add', '--all');
  git(worktree, 'commit', '--message', 'Work');
}

export async function fixture() {
  const dir = scratch();
  const github = await startGitHub({ dir, repo: 'acme/shop', base: 'main', files: FILES });
  onTestFinished(() => github.close());
  const { token } = github.addUser({ login: 'me', permission: 'write' });
  let queue: Promise<unknown> = Promise.resolve();
  const clone = new Clone(join(dir, 'my state', 'clone.git'), {
    url: github.cloneUrl,
    token: async () => token,
    base: 'main',
    committer: { name: 'Me', email: 'me@example.com' },
    exclusively(work) {
      const result = queue.then(work);
      queue = result.catch(() => {});
      return result;
    },
  });
  const open = async (branch = 'fix') => {
    const worktree = new Worktree(join(dir, 'my state', 'worktrees', branch), clone);
    await worktree.open(branch);
    return worktree;
  };
  const personPushes = (branch: string, files: Files) => github.commit({ branch, files, message: 'By hand' });
  return { dir, github, token, clone, open, personPushes };
}

/** The clean tree, with the worktree's head checked out and no set-up. */
export async function cleanTreeOf(worktree: Worktree) {
  const tree = new CleanTree(`${worktree.dir}-check`, worktree);
  await tree.open();
  await tree.checkOut(await worktree.head(), { setUpSetting: 'off', async prepare() {} });
  return new Worktree(tree.dir, worktree.clone);
}

/** What the scan before a push objects to. */
export async function hitsIn(worktree: Worktree, secrets: string[] = []) {
  const hits = await scanUnpushed(worktree, { secrets, privateFiles: [] });
  return hits.map(({ file, problem }) => `${file}: ${problem}`);
}

export function gitmodules(urls: Record<string, string>) {
  const entries = Object.entries(urls).map(([path, url]) => `[submodule "${path}"]\npath = ${path}\nurl = ${url}\n`);
  return { '.gitmodules': entries.join('') };
}
