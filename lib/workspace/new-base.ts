// Merges a base that has taken in a lower layer under other commits, as after a squash, a rebase or a force-push.
import type { Git } from './git.ts';
import { independent } from './merge.ts';

/**
 * The commit to merge so that the branch becomes the base plus its own changes, and nothing else. It has exactly the
 * base's files, and the lower layer's commits that the branch holds as further parents. Git then takes those as the
 * starting point, so it neither applies them again, nor undoes what anyone has done on the base since.
 */
export async function baseInPlaceOf(git: Git, base: string, lowerCommits: string[]): Promise<string> {
  const onlyHere = new Set((await git.run(['rev-list', 'HEAD', '--not', base])).split('\n'));
  const held = lowerCommits.filter((commit) => onlyHere.has(commit));
  if (held.length === 0) return base;
  const parents = [base, ...(await independent(git, held))].flatMap((parent) => ['-p', parent]);
  return git.run(['commit-tree', `${base}^{tree}`, ...parents, '-m', 'Merge the layer below as the base has it']);
}
