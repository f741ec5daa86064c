import { install, registerApp } from './apps/apps.ts';
import { addCheck, addStatus, type NewCheck, type NewStatus } from './ci.ts';
import type { NewReview, Place, Stamp } from './comments.ts';
import { addComment, addLineComment, addReview, submitReview } from './comments.ts';
import { fileChanges } from './diff.ts';
import { storeInLfs } from './git/lfs.ts';
import { addLabel, edit, ejectFromQueue, findPull, removeLabel, setBase, setDraft, setState } from './pulls.ts';
import { type CommitOptions, commit, deleteBranch, deleteMergedBranch, type MergeMethod, merge } from './pushes.ts';
import type { App, Check, Comment, LineComment, Permissions, Pull, Review, Reviewer, Status, User } from './records.ts';
import { attach } from './rest/downloads.ts';
import { removeReviewRequest } from './review-requests.ts';
import { openPulls, type PullOptions } from './seed.ts';
import type { Site } from './site.ts';
import { addUser, type NewUser } from './users.ts';

/** How a test or the demo plays people and CI. What GitHub would refuse that person throws here too. */
export interface Controls {
  addUser(user: NewUser): User;
  /** A GitHub App that is installed on every repository. */
  addApp(slug: string, permissions: Permissions): App;
  /** Returns the pointer to commit. */
  storeInLfs(content: string): string;

  pull(number: number): Pull;
  changedFiles(pull: Pull): string[];
  /** The commit that a branch points at. */
  tip(branch: string): string | undefined;
  readFile(ref: string, path: string): string | undefined;

  commit(options: CommitOptions): string;
  openPull(user: User, options: PullOptions): Pull;
  openPulls(user: User, options: PullOptions[]): Pull[];
  editBody(pull: Pull, user: User, body: string): void;
  setDraft(pull: Pull, user: User, isDraft: boolean): void;
  setBase(pull: Pull, user: User, base: string): void;
  ejectFromQueue(pull: Pull, reason: string): void;
  label(pull: Pull, user: User, name: string): void;
  unlabel(pull: Pull, user: User, name: string): void;
  closePull(pull: Pull, user: User): void;
  reopenPull(pull: Pull, user: User): void;
  removeReviewRequest(pull: Pull, user: User, reviewer: Reviewer): void;
  /** Returns the base's new commit. */
  merge(pull: Pull, user: User, method?: MergeMethod): string;
  deleteBranch(branch: string, user: User): void;
  deleteMergedBranch(pull: Pull, user: User): void;

  /** Uploads an image for a comment, and returns the address to put in it. */
  attach(bytes: Uint8Array | string, contentType?: string): string;
  comment(pull: Pull, user: User, body: string, stamp?: Stamp): Comment;
  lineComment(pull: Pull, user: User, body: string, where: Place & Stamp): LineComment;
  review(pull: Pull, user: User, review: NewReview): Review;
  submitReview(pull: Pull, review: Review, changes?: Partial<Pick<Review, 'state' | 'body'>>): void;

  addCheck(sha: string, check: NewCheck): Check;
  addStatus(sha: string, status: NewStatus): Status;
}

export function controlsOf(site: Site): Controls {
  return {
    addUser: (user) => addUser(site, user),
    addApp(slug, permissions) {
      const app = registerApp(site, addUser(site, { login: slug, permission: 'write', bot: true }), permissions);
      install(app);
      return app;
    },
    storeInLfs: (content) => storeInLfs(site.repository, content),

    pull: (number) => findPull(site, number),
    changedFiles: (pull) => fileChanges(site, pull).map(({ path }) => path),
    tip: (branch) => site.repository.tip(branch),
    readFile: (ref, path) => site.repository.readFile(ref, path),

    commit: (options) => commit(site, options),
    openPull: (user, options) => openPulls(site, user, [options])[0] as Pull,
    openPulls: (user, options) => openPulls(site, user, options),
    editBody: (pull, user, body) => edit(pull, user, { body }),
    setDraft: (pull, user, isDraft) => setDraft(site, pull, user, isDraft),
    setBase: (pull, user, base) => setBase(site, pull, user, base),
    ejectFromQueue,
    label: addLabel,
    unlabel: removeLabel,
    closePull: (pull, user) => setState(site, pull, user, 'closed'),
    reopenPull: (pull, user) => setState(site, pull, user, 'open'),
    removeReviewRequest,
    merge: (pull, user, method) => merge(site, pull, user, method),
    deleteBranch: (branch, user) => deleteBranch(site, branch, user),
    deleteMergedBranch: (pull, user) => deleteMergedBranch(site, pull, user),

    attach: (bytes, contentType) => attach(site, bytes, contentType),
    comment: (pull, user, body, stamp) => addComment(site, pull, user, body, stamp),
    lineComment: (pull, user, body, where) => addLineComment(site, pull, user, body, where),
    review: (pull, user, review) => addReview(site, pull, user, review),
    submitReview,

    addCheck: (sha, check) => addCheck(site, sha, check),
    addStatus: (sha, status) => addStatus(site, sha, status),
  };
}
