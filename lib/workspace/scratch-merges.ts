// Merges that only find out what would happen. They move no branch, and need no checkout.
import { Skipped } from '../domain/errors.ts';
import type { ReadyPull } from '../domain/trial.ts';
import type { Conflict } from '../plan/merge-order.ts';
import { head, printable } from '../text/format.ts';
import type { Clone } from './clone.ts';
import type { Git } from './git.ts';

/** Git writes a line for each file that conflicts. */
const CONFLICT_CHARS = 3_000;

/** For each merge: 1 if it is clean, the tree, and the files that conflict. */
const RESULT = /([01])\0[0-9a-f]+\0((?:[^\0]+\0)*)\0/g;

/** Merges every pair in the orchestrator's own clone. No branch and no file is touched. */
export async function conflictsAmong(
  clone: Clone,
  pulls: Pick<ReadyPull, 'pr' | 'branch' | 'head'>[],
): Promise<Conflict[]> {
  const pairs = pulls.flatMap((a, index) => pulls.slice(index + 1).map((b) => [a, b] as const));
  if (pairs.length === 0) return [];
  await clone.fetch(...pulls.map(({ branch }) => branch));
  const input = pairs.map(([a, b]) => `${a.head} ${b.head}\n`).join('');
  const args = ['merge-tree', '--stdin', '--name-only', '--no-messages'];
  const { ok, stdout, stderr } = await clone.git.attempt(args, { input });
  for (const { pr, head } of ok ? [] : pulls) {
    // Its branch is gone, and only a clone that has had the commit before can still merge it.
    if (!(await clone.git.resolve(head))) throw new Skipped(`#${pr} has just been merged, closed or changed`);
  }
  if (!ok) throw new Error(`git merge-tree, which needs git 2.39, failed: ${stderr.split('\n')[0]}`);
  const results = [...stdout.matchAll(RESULT)];
  return pairs.flatMap(([a, b], index): Conflict[] => {
    const [, isClean, files = ''] = results[index] ?? [];
    return isClean === '1' ? [] : [{ prs: [a.pr, b.pr], files: files.split('\0').filter(Boolean) }];
  });
}

/** The merge commit, or what git says of the conflict. */
export type ScratchMerge = { commit: string } | { conflict: string };

export async function mergeCommits(git: Git, ours: string, theirs: string): Promise<ScratchMerge> {
  const { ok, exitCode, stdout, stderr } = await git.attempt([
    'merge-tree',
    '--write-tree',
    '--name-only',
    ours,
    theirs,
  ]);
  if (ok)
    return { commit: await git.run(['commit-tree', stdout.trim(), '-p', ours, '-p', theirs, '-m', 'Try a merge']) };
  // It also exits with 1 for a commit that it lacks, but then prints no tree.
  if (exitCode !== 1 || !stdout) throw new Error(`git merge-tree failed: ${stderr.split('\n')[0]}`);
  const messages = stdout.slice(stdout.indexOf('\n\n')).replace(/^Auto-merging .*\n/gm, '');
  return { conflict: head(printable(messages).trim(), CONFLICT_CHARS) };
}
