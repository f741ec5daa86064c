import { basename, join } from 'node:path';
import type { Clone } from './clone.ts';
import { Git } from './git.ts';
import { lfsStoreOf } from './lfs-store.ts';
import { isDirty, uncommitted } from './snapshot.ts';

/** The questions that can be asked of a worktree. `Worktree` adds what changes it. */
export class WorktreeReader {
  readonly dir: string;
  readonly folder: string;
  readonly git: Git;
  readonly clone: Clone;
  /** The name by which we and the agent know the base. */
  readonly base: string;
  /** The base, or for a layer its stack's. Settings and instructions come from here, where no agent wrote them. */
  readonly trunk: string;

  constructor(dir: string, clone: Clone, baseBranch: string, trunkBranch: string) {
    this.dir = dir;
    this.folder = basename(dir);
    this.clone = clone;
    this.git = new Git(join(dir, '.git'), false, clone.origin.committer, lfsStoreOf(clone.git));
    this.base = `refs/remotes/origin/${baseBranch}`;
    this.trunk = `refs/remotes/origin/${trunkBranch}`;
  }

  /** The first of these files that the base has. */
  async readFromBase(paths: string[]): Promise<string | null> {
    return this.clone.readFirst(await this.git.run(['rev-parse', this.trunk]), paths);
  }

  uncommitted(): Promise<string[]> {
    return uncommitted(this.git);
  }

  /** What the pull request's diff would show. */
  diff(): Promise<string> {
    return this.git.run(['diff', '--no-ext-diff', '--no-textconv', '--stat', '--patch', `${this.base}...HEAD`]);
  }

  /** The branch's own commits after one, with their patches. A merge shows only how its conflicts were resolved. */
  async logSince(commit: string): Promise<string> {
    const options = ['--reverse', '--no-ext-diff', '--no-textconv', '--patch', '--format=commit %h%n%B'];
    const log = (merges: string): string[] => ['log', ...options, merges, 'HEAD', '--not', commit, this.base];
    // Git has `--remerge-diff` since 2.36. `--cc` does not show a resolution that takes one side whole.
    const { ok, stdout } = await this.git.attempt(log('--remerge-diff'));
    return ok ? stdout : this.git.run(log('--cc'));
  }

  mergeBase(commit: string): Promise<string> {
    return this.git.run(['merge-base', this.base, commit]);
  }

  /** False too if the commit is unknown here. */
  holds(ref: string, commit: string): Promise<boolean> {
    return this.git.isAncestor(commit, ref);
  }

  head(): Promise<string> {
    return this.git.run(['rev-parse', 'HEAD']);
  }

  /** Also the files that were committed with the markers of one of our merges still in them. */
  async conflicts(): Promise<string[]> {
    const unmerged = await this.git.paths(['diff-files', '-z', '--name-only', '--diff-filter=U']);
    const marker = '-G^>>>>>>> [0-9a-f]{40}';
    const marked = await this.git.paths(['diff', '-z', '--name-only', '--diff-filter=AM', marker, this.base]);
    return [...new Set([...unmerged, ...marked])];
  }

  /** What the pull request's diff would list. */
  changedFiles(): Promise<string[]> {
    return this.git.paths(['diff', '-z', '--name-only', '--no-renames', `${this.base}...HEAD`]);
  }

  /** Null if the commit is unknown, as after a force-push. */
  async changedSince(commit: string): Promise<string[] | null> {
    if (!(await this.git.resolve(commit))) return null;
    return this.git.paths(['diff', '-z', '--name-only', '--no-renames', commit, 'HEAD']);
  }

  async isUnchanged(commit: string): Promise<boolean> {
    return (await this.head()) === commit && !(await isDirty(this.git));
  }

  /** Whether any commit that GitHub lacks touches these paths. */
  async wouldPush(paths: string[], from = ['HEAD']): Promise<boolean> {
    const args = ['rev-list', '-1', '--full-history', ...from, '--not', '--remotes', '--', ...paths];
    return (await this.git.run(args)) !== '';
  }

  async hasUnpushedWork(from = ['HEAD']): Promise<boolean> {
    if (!(await this.git.resolve('HEAD'))) return false;
    return (await this.wouldPush(['.'], from)) || isDirty(this.git);
  }
}

export const baseCommitOf = ({ clone, base }: WorktreeReader): Promise<string> => commitInClone(clone, base);
export const trunkCommitOf = ({ clone, trunk }: WorktreeReader): Promise<string> => commitInClone(clone, trunk);

/** As the clone knows it, because an agent can move the worktree's own ref. */
async function commitInClone({ git, origin }: Clone, ref: string): Promise<string> {
  return (await git.resolve(ref)) ?? git.run(['rev-parse', `refs/remotes/origin/${origin.base}`]);
}
