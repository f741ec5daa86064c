// Saves and restores what is uncommitted in a worktree.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Git } from './git.ts';

/** How a worktree stood before a job that may change nothing. */
interface Snapshot {
  branch: string;
  head: string;
  /** Every file that git does not ignore. */
  tree: string;
  merging: string | null;
}

/** Beside the worktree and not in it, where the job's agent could remove it. */
const fileOf = ({ gitDir }: Git): string => `${dirname(gitDir)}.snapshot`;

/** Not `git add` or `git status`: those start a git in each nested repository, with that one's configuration. */
export async function uncommitted(git: Git): Promise<string[]> {
  const staged = await git.paths(['diff-index', '-z', '--name-only', '--cached', 'HEAD']);
  const others = await git.paths(['ls-files', '-z', '--modified', '--others', '--exclude-standard']);
  return [...new Set([...staged, ...others])];
}

export async function isDirty(git: Git): Promise<boolean> {
  return (await uncommitted(git)).length > 0 || existsSync(join(git.gitDir, 'MERGE_HEAD'));
}

async function treeOfEverything(git: Git): Promise<string> {
  const input = (await uncommitted(git)).map((path) => `${path}\0`).join('');
  if (input) await git.run(['update-index', '-z', '--add', '--remove', '--replace', '--stdin'], { input });
  return git.run(['write-tree']);
}

export async function commitEverything(git: Git, message: string): Promise<void> {
  if (!(await isDirty(git))) return;
  const merging = await git.resolve('MERGE_HEAD');
  const parents = ['-p', 'HEAD', ...(merging ? ['-p', merging] : [])];
  const commit = await git.run(['commit-tree', await treeOfEverything(git), ...parents, '-m', message]);
  await git.run(['reset', '--quiet', commit]);
}

export async function saveSnapshot(git: Git, branch: string): Promise<void> {
  const merging = await git.resolve('MERGE_HEAD');
  const head = await git.run(['rev-parse', 'HEAD']);
  const snapshot: Snapshot = { branch, merging, head, tree: await treeOfEverything(git) };
  writeFileSync(`${fileOf(git)}.new`, JSON.stringify(snapshot));
  renameSync(`${fileOf(git)}.new`, fileOf(git));
}

/** Does nothing if there is no snapshot. */
export async function restoreSnapshot(git: Git): Promise<void> {
  if (!existsSync(fileOf(git))) return;
  const { branch, head, tree, merging }: Snapshot = JSON.parse(readFileSync(fileOf(git), 'utf8'));
  // The folder may have been deleted by hand since, and made anew.
  if (await git.resolve('HEAD')) {
    await git.run(['checkout', '--quiet', '--force', '-B', branch, head]);
    await git.run(['read-tree', '--reset', '-u', tree]);
    await git.run(['clean', '--quiet', '--force', '-d']);
    if (merging) git.writeFile('MERGE_HEAD', `${merging}\n`);
  }
  rmSync(fileOf(git));
}
