import type { Pull } from '../domain/pull.ts';
import type { Clone } from '../workspace/clone.ts';
import type { Conflict } from './merge-order.ts';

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
