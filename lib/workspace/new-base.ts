// Merges a base that has taken in a lower layer under other commits, as after a squash, a rebase or a force-push.
import type { Git } from './git.ts';
import { independent } from './merge.ts';
import { mergeHeads } from './snapshot.ts';

/**
 * The commit to merge so that the branch becomes the base plus its own changes, and nothing else. It has exactly the
 * base's files, and the lower layer's commits that the branch holds as further parents. Git then takes those as the
 * starting point, so it neither applies them again, nor undoes what anyone has done on the base since.
 * `lowerCommits` starts with the one that the branch last took in.
 */
export async function baseInPlaceOf(git: Git, base: string, lowerCommits: string[]): Promise<string> {
  const heads = ['HEAD', ...mergeHeads(git)];
  for (const head of heads) if (await git.isAncestor(base, head)) return base;
  const list = async (...args: string[]): Promise<string[]> => (await git.run(['rev-list', ...args])).split('\n');
  const onlyHere = await list(...heads, '--not', base);
  const [lastTaken = base] = lowerCommits;
  // What is not on top of the last one that was taken in has been dealt with by an earlier update.
  const isKnown = (await git.attempt(['merge-base', '--is-ancestor', lastTaken, 'HEAD'])).ok;
  const since = isKnown ? [lastTaken, ...(await list('--ancestry-path', ...heads, '--not', lastTaken))] : onlyHere;
  const held = lowerCommits.filter((commit) => onlyHere.includes(commit) && since.includes(commit));
  if (held.length === 0) return base;
  const parents = [base, ...(await independent(git, held))].flatMap((parent) => ['-p', parent]);
  return git.run(['commit-tree', `${base}^{tree}`, ...parents, '-m', 'Merge the layer below as the base has it']);
}
