import type { Pull } from '../domain/pull.ts';
import type { Clone } from '../workspace/clone.ts';

/** Two pull requests that each merge into the base, but not one after the other. */
export interface Conflict {
  prs: [number, number];
  files: string[];
}

export interface Merge {
  pr: number;
  /** It will conflict once these, which come before it, are merged. With none, it can be merged as it is. */
  after: number[];
}

/**
 * As many as can be merged untouched come first, and those that will need a repair last.
 * Within each group the best proven go first, then those with the fewest conflicts, then the smallest.
 */
export function mergeOrder(pulls: { pr: number; caveats: number; lines: number }[], conflicts: Conflict[]): Merge[] {
  const rivals = (pr: number): number[] =>
    conflicts.flatMap(({ prs: [a, b] }) => (a === pr ? [b] : b === pr ? [a] : []));
  const ranked = pulls
    .map((pull) => ({ ...pull, rivals: rivals(pull.pr) }))
    .sort((a, b) => a.caveats - b.caveats || a.rivals.length - b.rivals.length || a.lines - b.lines || a.pr - b.pr);
  const clean: typeof ranked = [];
  for (const pull of ranked) if (!clean.some(({ pr }) => pull.rivals.includes(pr))) clean.push(pull);
  const order = [...clean, ...ranked.filter((pull) => !clean.includes(pull))];
  return order.map((pull, index) => ({
    pr: pull.pr,
    after: order.slice(0, index).flatMap(({ pr }) => (pull.rivals.includes(pr) ? [pr] : [])),
  }));
}

/** For each merge: 1 if it is clean, the tree, and the files that conflict. */
const RESULT = /([01])\0[0-9a-f]+\0((?:[^\0]+\0)*)\0/g;

/** Merges every pair in the orchestrator's own clone. No branch and no file is touched. */
export async function conflictsAmong(
  clone: Clone,
  pulls: Pick<Pull, 'number' | 'branch' | 'head'>[],
): Promise<Conflict[]> {
  const pairs = pulls.flatMap((a, index) => pulls.slice(index + 1).map((b) => [a, b] as const));
  if (pairs.length === 0) return [];
  await clone.fetch(...pulls.map(({ branch }) => branch));
  const input = pairs.map(([a, b]) => `${a.head} ${b.head}\n`).join('');
  const args = ['merge-tree', '--stdin', '--name-only', '--no-messages'];
  const { ok, stdout, stderr } = await clone.git.attempt(args, { input });
  if (!ok) throw new Error(`git merge-tree, which needs git 2.39, failed: ${stderr.split('\n')[0]}`);
  const results = [...stdout.matchAll(RESULT)];
  return pairs.flatMap(([a, b], index): Conflict[] => {
    const [, isClean, files = ''] = results[index] ?? [];
    return isClean === '1' ? [] : [{ prs: [a.number, b.number], files: files.split('\0').filter(Boolean) }];
  });
}
