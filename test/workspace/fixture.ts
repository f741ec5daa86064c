import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startGitHub } from '../../demo/github/index.ts';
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
    token,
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
  const personPushes = (branch: string, files: Record<string, string>) =>
    github.commit({ branch, files, message: 'By hand' });
  return { dir, github, token, clone, open, personPushes };
}
