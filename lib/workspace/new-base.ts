// Merges a base that has taken in a lower layer under other commits, as after a squash, a rebase or a force-push.
import type { Git } from './git.ts';
import { independent } from './merge.ts';
import { mergeHeads } from './snapshot.ts';

/** A later update finds the commit by these words. A repository's conventions only add to them. */
const WORDS = 'the layer below as the base has it';

/**
 * The commit to merge so that the branch becomes the base plus its own changes, and nothing else. It has exactly the
 * base's files, and the lower layer as the branch holds it as further parents. Git then takes those as the starting
 * point, so it neither applies them again, nor undoes what anyone has done on the base since. That the branch holds the
 * base's commit is not enough: a base can be wound back. `lowerCommits` starts with the one that the branch last took in.
 */
export async function baseInPlaceOf(git: Git, base: string, lowerCommits: string[]): Promise<string> {
  const [lastTaken] = lowerCommits;
  if (!lastTaken) return base;
  const heads = ['HEAD', ...mergeHeads(git)];
  const list = async (...args: string[]): Promise<string[]> =>
    (await git.run(['rev-list', ...args])).split('\n').filter(Boolean);
  const onlyHere = await list(...heads, '--not', base);
  const earlierUpdates = await list('--fixed-strings', `--grep=${WORDS}`, ...heads, '--not', base);
  // What is not on top of the last one that was taken in has been dealt with by an earlier update.
  const isKnown = await git.isAncestor(lastTaken, 'HEAD');
  const since = isKnown ? [lastTaken, ...(await list('--ancestry-path', ...heads, '--not', lastTaken))] : onlyHere;
  const held = [...lowerCommits, ...earlierUpdates].filter((one) => onlyHere.includes(one) && since.includes(one));
  if (held.length === 0) return base;

  const treeOf = (commit: string): Promise<string> => git.run(['rev-parse', `${commit}^{tree}`]);
  const [latest = base, ...others] = await independent(git, [base, ...held]);
  if (others.length === 0 && (await treeOf(latest)) === (await treeOf(base))) return base;
  const parents = [base, ...(await independent(git, held))].flatMap((parent) => ['-p', parent]);
  return git.run(['commit-tree', `${base}^{tree}`, ...parents, '-m', `Merge ${WORDS}`]);
}
