// Merges into a worktree, and takes commits back, without committing anything that the agent has not.
import type { Git } from './git.ts';
import { allOrNothing, isDirty, mergeHeads, type Snapshot } from './snapshot.ts';

/** Uncommitted work stays uncommitted, and a conflict is left in the files. If it is killed, the snapshot undoes it. */
export async function mergeKeepingWork(git: Git, commit: string, message: string): Promise<void> {
  for (const head of ['HEAD', ...mergeHeads(git)]) if (await git.isAncestor(commit, head)) return;
  const hasWork = await isDirty(git);
  await allOrNothing(git, async (snapshot) => {
    if (hasWork) await mergeUnderWork(git, snapshot, commit, message);
    else await merge(git, ['-m', message, commit]);
  });
}

/** Merges twice: with the commits alone for the history, and with a temporary commit of all the work for the files. */
async function mergeUnderWork(git: Git, { head, tree }: Snapshot, commit: string, message: string): Promise<void> {
  const unfinished = mergeHeads(git);
  const oldConflicts = await conflictEntries(git);
  const parents = [head, ...unfinished].flatMap((parent) => ['-p', parent]);
  const work = await git.run(['commit-tree', tree, ...parents, '-m', 'Uncommitted work']);
  await git.run(['reset', '--quiet', work]);

  let merged: string | null = null;
  // Only the agent may finish a merge that is already under way, so this one then joins it.
  if (unfinished.length === 0) {
    await git.run(['reset', '--quiet', '--hard', head]);
    if (await merge(git, ['-m', message, commit])) merged = await git.resolve('HEAD');
    await git.run(['reset', '--quiet', '--hard', work]);
  }
  await merge(git, ['--no-ff', '--no-commit', commit]);
  const newConflicts = await conflictEntries(git);

  await git.run(['reset', '--quiet', merged ?? head]);
  if (!merged) await startMerge(git, head, await independent(git, [...unfinished, commit]));
  await markConflicts(git, [...oldConflicts, ...newConflicts]);
}

/** Moves the branch back to the last of its commits that `tip` has. No file changes. Safe to repeat after a kill. */
export async function uncommitTo(git: Git, tip: string): Promise<void> {
  const heads = [await git.run(['rev-parse', 'HEAD']), ...mergeHeads(git)];
  const lines = (await git.run(['rev-list', '--parents', ...heads, '--not', '--remotes'])).split('\n').filter(Boolean);
  if (lines.length === 0) return;
  const commits = lines.map((line) => line.split(' '));
  const unpushed = new Set(commits.map(([commit]) => commit));
  const pushed = [...heads, ...commits.flat()].filter((commit) => !unpushed.has(commit));
  const start = await git.run(['merge-base', tip, 'HEAD']);
  const merged = (await independent(git, [start, ...pushed])).filter((commit) => commit !== start);
  const conflicts = await conflictEntries(git);
  await startMerge(git, start, merged);
  await markConflicts(git, conflicts);
  await git.run(['update-ref', 'HEAD', start]);
}

/** False if it conflicts. */
export async function merge(git: Git, args: string[]): Promise<boolean> {
  const { ok, stderr } = await git.attempt(['merge', '--quiet', '--no-stat', ...args]);
  if (!ok && (await conflictEntries(git)).length === 0) throw new Error(`git merge failed: ${stderr}`);
  return ok;
}

/**
 * Makes the next commit on `head` a merge of `others`. What only they changed is staged, so that an agent that stages
 * just its own files does not revert it. Nothing else is staged, and no file changes.
 */
export async function startMerge(git: Git, head: string, others: string[]): Promise<void> {
  if (others.length > 0) git.writeFile('MERGE_HEAD', `${others.join('\n')}\n`);
  else git.removeFile('MERGE_HEAD');
  await git.run(['read-tree', head]);
  for (const other of others) {
    const [ancestor, ours] = [await git.run(['merge-base', head, other]), await git.run(['write-tree'])];
    await git.run(['read-tree', '-i', '-m', '--aggressive', ancestor, ours, other]);
    const input = (await conflictEntries(git)).map(pathOf).join('\0');
    if (input) await git.run(['reset', '--quiet', ours, '--pathspec-from-file=-', '--pathspec-file-nul'], { input });
  }
}

/** The commits that none of the others contains. */
export async function independent(git: Git, commits: string[]): Promise<string[]> {
  return (await git.run(['merge-base', '--independent', ...new Set(commits)])).split('\n');
}

/** The index's entries for files in conflict. A deleted or binary file has no markers, so only these show it. */
export const conflictEntries = (git: Git): Promise<string[]> => git.paths(['ls-files', '-z', '--unmerged']);

export const pathOf = (entry: string): string => entry.slice(entry.indexOf('\t') + 1);

export async function markConflicts(git: Git, entries: string[]): Promise<void> {
  // Mode 0 removes a path's ordinary entry, which must go first.
  const removals = entries.map((entry) => entry.replace(/^\d+/, '0'));
  const input = [...removals, ...entries].map((entry) => `${entry}\0`).join('');
  if (input) await git.run(['update-index', '-z', '--index-info'], { input });
}
