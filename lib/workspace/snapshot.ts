// Saves and restores what is uncommitted in a worktree.
import { existsSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Git } from './git.ts';

/** How a worktree stood before a merge, or before a job that may change nothing. */
export interface Snapshot {
  /** Null if HEAD was detached. */
  branch: string | null;
  head: string;
  /** Every file that git does not ignore. */
  tree: string;
  /** The commits of an unfinished merge, one to a line. */
  merging: string | null;
  /** What was staged, and what was in conflict. An earlier release kept none. */
  index?: SavedIndex;
  /** What we knew GitHub to have, as input for `git update-ref`. An earlier release kept none. */
  remoteRefs?: string;
}

interface SavedIndex {
  base64: string;
  /** Git needs it to notice a file that was edited in the second in which the index was written. */
  modifiedAt: number;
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
  return (await uncommitted(git)).length > 0 || mergeHeads(git).length > 0;
}

/** The commits that the next commit will merge. */
export function mergeHeads(git: Git): string[] {
  return (
    git
      .readFile('MERGE_HEAD')
      ?.toString()
      .match(/^[0-9a-f]{40,64}$/gm) ?? []
  );
}

function readIndex(git: Git): SavedIndex | undefined {
  const base64 = git.readFile('index')?.toString('base64');
  return base64 ? { base64, modifiedAt: statSync(join(git.gitDir, 'index')).mtimeMs } : undefined;
}

function writeIndex(git: Git, name: string, { base64, modifiedAt }: SavedIndex): void {
  git.writeFile(name, Buffer.from(base64, 'base64'));
  utimesSync(join(git.gitDir, name), new Date(), new Date(modifiedAt));
}

/** Makes a copy of the index in which every file is staged that git does not ignore, and returns its path. */
export async function indexOfEverything(git: Git): Promise<string> {
  const env = { GIT_INDEX_FILE: join(git.gitDir, 'snapshot-index') };
  const index = readIndex(git);
  if (index) writeIndex(git, 'snapshot-index', index);
  else await git.run(['read-tree', '--empty'], { env });
  const input = (await uncommitted(git)).map((path) => `${path}\0`).join('');
  if (input) await git.run(['update-index', '-z', '--add', '--remove', '--replace', '--stdin'], { input, env });
  return env.GIT_INDEX_FILE;
}

async function takeSnapshot(git: Git, branch: string | null): Promise<Snapshot> {
  return {
    branch,
    head: await git.run(['rev-parse', 'HEAD']),
    tree: await git.run(['write-tree'], { env: { GIT_INDEX_FILE: await indexOfEverything(git) } }),
    merging: mergeHeads(git).join('\n') || null,
    index: readIndex(git),
    remoteRefs: await git.run(['for-each-ref', '--format=update %(refname) %(objectname)', 'refs/remotes']),
  };
}

export async function saveSnapshot(git: Git, branch: string | null): Promise<Snapshot> {
  const snapshot = await takeSnapshot(git, branch);
  writeFileSync(`${fileOf(git)}.new`, JSON.stringify(snapshot));
  renameSync(`${fileOf(git)}.new`, fileOf(git));
  return snapshot;
}

/** If `work` fails it is undone, and if it is killed the next job undoes it. Inside another, it is part of that one. */
export async function allOrNothing(git: Git, work: (snapshot: Snapshot) => Promise<void>): Promise<void> {
  const branch = await git.currentBranch();
  if (existsSync(fileOf(git))) return work(await takeSnapshot(git, branch));
  const snapshot = await saveSnapshot(git, branch);
  try {
    await work(snapshot);
  } catch (error) {
    await restoreSnapshot(git);
    throw error;
  }
  rmSync(fileOf(git));
}

/** Does nothing if there is no snapshot. `withFiles` restores what git leaves out, given the snapshot's tree. */
export async function restoreSnapshot(git: Git, withFiles?: (tree: string) => Promise<void>): Promise<void> {
  if (!existsSync(fileOf(git))) return;
  const { branch, head, tree, merging, index, remoteRefs }: Snapshot = JSON.parse(readFileSync(fileOf(git), 'utf8'));
  // The folder may have been deleted by hand since, and made anew.
  if (await git.resolve('HEAD')) {
    await git.run(['checkout', '--quiet', '--force', ...(branch ? ['-B', branch] : ['--detach']), head]);
    await git.run(['read-tree', '--reset', '-u', tree]);
    await git.run(['clean', '--quiet', '--force', '-d']);
    if (index) writeIndex(git, 'index', index);
    else if (!merging) await git.run(['read-tree', head]);
    if (merging) git.writeFile('MERGE_HEAD', `${merging}\n`);
    if (remoteRefs) await git.run(['update-ref', '--stdin'], { input: `${remoteRefs}\n` });
    await withFiles?.(tree);
  }
  rmSync(fileOf(git));
}
