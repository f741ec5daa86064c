import { startCi, startPullCi } from './ci.ts';
import { trialMerge } from './diff.ts';
import { type Files, writeCommits } from './git/write-commits.ts';
import { finish, headRef, record } from './pulls.ts';
import { rebased } from './rebase.ts';
import type { Pull, User } from './records.ts';
import { Refusal } from './refusal.ts';
import type { Site } from './site.ts';
import { now } from './time.ts';
import { requireWrite } from './users.ts';

export interface CommitOptions {
  branch: string;
  /** A branch or commit to start from. By default the branch's own tip, or the base for a new branch. */
  from?: string;
  files: Files;
  message: string;
  user?: User;
}

export type MergeMethod = 'merge' | 'squash' | 'rebase';

export function commit(site: Site, { branch, from, files, message, user }: CommitOptions): string {
  const { repository } = site;
  const parent = from ? (repository.tip(from) ?? from) : (repository.tip(branch) ?? repository.tip(site.base));
  const login = user?.login ?? 'somebody';
  const [sha = ''] = writeCommits(repository, [{ ref: `refs/heads/${branch}`, parent, files, message, login }]);
  followRefs(site, login);
  return sha;
}

export function merge(site: Site, pull: Pull, user: User, method: MergeMethod = 'merge'): string {
  requireWrite(user, 'merge');
  if (pull.isDraft) throw new Refusal(405, 'Pull Request is still a draft');
  const { clean, tree } = trialMerge(site, pull);
  if (pull.state !== 'open' || !clean) throw new Refusal(405, 'Pull Request is not mergeable');
  const identity = ['-c', `user.name=${user.login}`, '-c', `user.email=${user.login}@example.com`];
  const parents = ['-p', pull.baseHead, ...(method === 'merge' ? ['-p', pull.head] : [])];
  const input = `${pull.title} (#${pull.number})\n`;
  const sha =
    method === 'rebase'
      ? rebased(site, pull, identity)
      : site.repository.git([...identity, 'commit-tree', tree, ...parents], { input }).trim();
  site.repository.git(['update-ref', `refs/heads/${pull.base}`, sha, pull.baseHead]);
  pull.mergeCommit = sha;
  finish(pull, 'merged');
  followRefs(site, user.login);
  return sha;
}

/** By the API or a push, which closes the pull requests that aim at it. */
export function deleteBranch(site: Site, branch: string, user: User): void {
  requireWrite(user, 'delete a branch');
  if (!site.repository.tip(branch)) throw new Refusal(422, 'Reference does not exist');
  site.repository.git(['update-ref', '-d', `refs/heads/${branch}`]);
  followRefs(site, user.login);
}

/** By a merged pull request's button, or by the repository's setting. Those that aim at it move to its base. */
export function deleteMergedBranch(site: Site, merged: Pull, user: User): void {
  for (const pull of site.pulls.filter(({ state, base }) => state === 'open' && base === merged.branch)) {
    pull.base = merged.base;
    record(pull, { type: 'AutomaticBaseChangeSucceededEvent', actor: user });
  }
  deleteBranch(site, merged.branch, user);
}

/** Does what GitHub does once refs have moved: the pull requests follow, and CI starts. */
export function followRefs(site: Site, login: string): void {
  const moves = site.repository.refresh().filter(({ ref }) => !ref.startsWith('refs/forks/'));
  site.pushes.push(...moves.map((move) => ({ login, ...move })));
  const pushedTo = site.pulls.filter((pull) => pull.state === 'open' && follow(site, pull));
  for (const pull of pushedTo) startPullCi(site, pull);
  const sha = moves.find(({ ref }) => ref === `refs/heads/${site.base}`)?.to;
  if (sha) startCi(site, { sha, branch: site.base });
}

/** Returns whether the pull request is still open, with a new head. */
function follow(site: Site, pull: Pull): boolean {
  const { repository } = site;
  const head = repository.refs.get(headRef(pull));
  const baseHead = repository.tip(pull.base);
  if (!head || !baseHead || repository.history.contains(baseHead, head)) {
    if (!baseHead) record(pull, { type: 'BaseRefDeletedEvent', actor: null });
    // Either its commits reached the base by a push, or its branch was deleted or emptied.
    finish(pull, baseHead && repository.history.contains(baseHead, pull.head) ? 'merged' : 'closed');
    if (pull.state === 'merged') pull.mergeCommit = pull.head;
    return false;
  }
  pull.baseHead = baseHead;
  if (head === pull.head) return false;
  pull.head = head;
  pull.updatedAt = now();
  for (const comment of pull.lineComments) {
    const text = repository.readFile(head, comment.path)?.split('\n')[comment.originalLine - 1];
    if (text !== comment.diffHunk.split('\n').at(-1)?.slice(1)) comment.line = null;
  }
  return true;
}
