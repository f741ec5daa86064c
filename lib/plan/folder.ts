import { digest } from '../text/format.ts';

export const DESK_FOLDER = 'desk';

/** The name of a branch's worktree. It never changes, because a session belongs to its folder. */
export function folderOf(branch: string): string {
  const name = branch.replace(/^.*\//, '').replace(/[^\w-]+/g, '-');
  return `${name.slice(0, 40)}-${digest(branch, 6)}`;
}
