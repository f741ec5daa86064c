// Moves an agent's unpushed work onto a branch that a person has rewritten. A merge would bring back what they dropped.
import type { Git, GitOptions } from './git.ts';
import { conflictEntries, independent, markConflicts, merge, pathOf, startMerge } from './merge.ts';
import { mergeHeads, type Snapshot } from './snapshot.ts';

export interface ForcePush {
  /** The branch's commit on GitHub, before and after. */
  before: string;
  after: string;
  base: string;
}

interface Merged {
  /** Files in conflict have their markers. */
  tree: string;
  conflicts: string[];
}

/**
 * Copies each unpushed commit onto the person's history. The uncommitted work is treated as one more commit, and is then
 * uncommitted again. A commit that conflicts is not copied: its changes go into the next one, and the last one's are left
 * staged, with the conflict, for the agent. Only for use inside `allOrNothing`.
 */
export async function moveOntoForcePush(git: Git, { head, tree }: Snapshot, push: ForcePush): Promise<void> {
  const oldConflicts = await conflictEntries(git);
  const work = await commitTree(git, tree, [head, ...mergeHeads(git)]);
  await git.run(['reset', '--quiet', work]);

  /** What takes each commit's place as a parent. */
  const copies = new Map<string, string[]>();
  async function newParents(parents: string[]): Promise<string[]> {
    const all: string[] = [];
    for (const one of parents) all.push(...(copies.get(one) ?? [await publishedParent(git, one, push)]));
    const needed = await independent(git, all);
    return [...new Set(all)].filter((one) => needed.includes(one));
  }

  let staged: (Merged & { commit: string }) | undefined;
  const unpushed = ['--parents', '--topo-order', '--reverse', head, '--not', push.before, push.after, '--remotes'];
  for (const line of (await git.run(['rev-list', ...unpushed])).split('\n').filter(Boolean)) {
    const [commit = '', ...oldParents] = line.split(' ');
    const parents = await newParents(oldParents);
    const merged = await withPersonsChange(git, commit, push);
    const isConflict = merged.conflicts.length > 0;
    const isLeftOut = isConflict || (await addsNothing(git, commit, merged.tree, parents));
    copies.set(commit, isLeftOut ? parents : [await copyCommit(git, commit, merged.tree, parents)]);
    if (isConflict && commit === head) staged = { ...merged, commit: await commitTree(git, merged.tree, parents) };
  }

  const { conflicts } = await withPersonsChange(git, work, push);
  const [newHead = push.after, ...merging] = await newParents(await parentsOf(git, work));
  await git.run(['reset', '--quiet', newHead]);
  await startMerge(git, staged?.commit ?? newHead, merging);
  await markConflicts(git, [...oldConflicts, ...(staged?.conflicts ?? []), ...conflicts]);
}

/** A commit of the base stays a parent. Any commit of the branch gives way to the branch as it is now. */
async function publishedParent(git: Git, commit: string, { before, after }: ForcePush): Promise<string> {
  return (await git.isAncestor(commit, before)) || (await git.isAncestor(commit, after)) ? after : commit;
}

/** Merges a temporary commit that makes the person's change on top of the old history, and leaves that in the files. */
async function withPersonsChange(git: Git, commit: string, { before, after, base }: ForcePush): Promise<Merged> {
  const oldBase = await git.run(['merge-base', base, before]);
  const hasNewerBase = !(await git.isAncestor(await git.run(['merge-base', base, commit]), before));
  // If the person dropped a merge of the base and this commit has a later one, it must not undo the base's changes.
  const wanted =
    hasNewerBase && !(await git.isAncestor(oldBase, after))
      ? await mergeFiles(git, after, oldBase)
      : { tree: `${after}^{tree}`, conflicts: [] };
  const { tree, conflicts } = await mergeFiles(git, commit, await commitTree(git, wanted.tree, [before, after]));
  return { tree, conflicts: [...wanted.conflicts, ...conflicts] };
}

async function mergeFiles(git: Git, ours: string, theirs: string): Promise<Merged> {
  await git.run(['reset', '--quiet', '--hard', ours]);
  await merge(git, ['--no-ff', '--no-commit', theirs]);
  const conflicts = await conflictEntries(git);
  const input = conflicts.map((entry) => `${pathOf(entry)}\0`).join('');
  if (input) await git.run(['update-index', '-z', '--add', '--remove', '--replace', '--stdin'], { input });
  return { tree: await git.run(['write-tree']), conflicts };
}

/** Whether the person's history has made a commit pointless. One that the agent made empty says something, and stays. */
async function addsNothing(git: Git, commit: string, tree: string, parents: string[]): Promise<boolean> {
  const treeOf = (one: string): Promise<string> => git.run(['rev-parse', `${one}^{tree}`]);
  if (parents.length > 1 || tree !== (await treeOf(parents.join()))) return false;
  return (await parentsOf(git, commit)).length > 1 || (await treeOf(commit)) !== (await treeOf(`${commit}^`));
}

async function parentsOf(git: Git, commit: string): Promise<string[]> {
  return (await git.run(['rev-parse', `${commit}^@`])).split('\n');
}

async function copyCommit(git: Git, commit: string, tree: string, parents: string[]): Promise<string> {
  const fields = await git.run(['log', '-1', '--format=%an%x00%ae%x00%aI%x00%B', commit]);
  const [name = '', email = '', date = '', message = ''] = fields.split('\0');
  const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
  return commitTree(git, tree, parents, { input: message, env });
}

function commitTree(git: Git, tree: string, parents: string[], options: GitOptions = {}): Promise<string> {
  return git.run(['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])], options);
}
