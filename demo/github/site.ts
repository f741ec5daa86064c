import type { BareRepository } from './git/repository.ts';
import type { Files } from './git/write-commits.ts';
import type { App, Check, CiHook, Pull, Push, Reviewer, Status, Suite, Team, Upload, User } from './records.ts';
import type { Rules } from './rules.ts';

export const REPOSITORY_ID = 4242;

/** Nobody may push to it. Any user may read a `private` one, and no user a `hidden` one. */
export interface OtherRepository {
  visibility: 'public' | 'private' | 'hidden';
  repository: BareRepository;
  commit(files: Files, branch?: string): string;
}

/** Everything that one stand-in holds. Its one repository is open to any user to read and comment on. */
export interface Site extends Rules {
  url: string;
  /** owner/name */
  repo: string;
  repository: BareRepository;
  /** By owner/name, in lower case. */
  otherRepositories: Map<string, OtherRepository>;
  isOverLfsBudget: boolean;
  users: User[];
  teams: Team[];
  /** They own every file. */
  codeOwners: Reviewer[];
  apps: App[];
  /** How far GitHub's clock is ahead of this machine's, as far as Apps can tell. */
  clockAheadMs: number;
  pulls: Pull[];
  checks: Check[];
  suites: Suite[];
  statuses: Status[];
  /** Every ref update after the first commit, whether by git, by a merge or by `commit`. */
  pushes: Push[];
  uploads: Upload[];
  /** The ssh keys that users have added for signing, each with a verified address of its owner. */
  signingKeys: { email: string; publicKey: string }[];
  /** What push protection takes for a secret. */
  protectedSecrets: string[];
  largestFileBytes: number;
  /** The text of every push that was refused. */
  refusedPushes: string[];
  /** Each kind of comment counts by itself, so their ids overlap. */
  lastIds: Record<'comment' | 'review' | 'lineComment', number>;
  graphqlPoints: number;
  checksForbidden: boolean;
  rerunsForbidden: boolean;
  uploadsRefused: boolean;
  /** An archived repository can be read, and refuses every write. */
  isArchived: boolean;
  mergeableUnknown: boolean;
  ci: CiHook;
  /** What the hook threw. It has no caller to tell, so closing the stand-in throws it. */
  ciErrors: unknown[];
  /** Awaited when the stand-in closes. */
  beforeClose: (() => Promise<void>)[];
}

export function ownerOf(site: Site): string {
  return site.repo.slice(0, site.repo.indexOf('/'));
}
