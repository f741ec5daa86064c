import type { BareRepository } from './git/repository.ts';
import type { Files } from './git/write-commits.ts';
import type { App, Check, CiHook, Pull, Push, Reviewer, Status, Suite, Team, Upload, User } from './records.ts';
import type { Rules } from './rules.ts';

export const FIRST_REPOSITORY_ID = 4242;

/** Nobody may push to it. Any user may read a `private` one, and no user a `hidden` one. */
export interface OtherRepository {
  visibility: 'public' | 'private' | 'hidden';
  repository: BareRepository;
  commit(files: Files, branch?: string): string;
}

/** What every repository of one stand-in has in common. Each holds the same lists, so change them in place. */
export interface Shared {
  readonly url: string;
  readonly sites: Site[];
  /** By owner/name, in lower case. */
  readonly otherRepositories: Map<string, OtherRepository>;
  readonly users: User[];
  readonly teams: Team[];
  readonly apps: App[];
  /** Each kind of comment counts by itself, so their ids overlap. */
  readonly lastIds: Record<'comment' | 'review' | 'lineComment', number>;
}

/** GitHub as a whole. */
export interface Host extends Shared {
  /** How far GitHub's clock is ahead of this machine's, as far as Apps can tell. */
  clockAheadMs: number;
  graphqlPoints: number;
}

/** One repository, with its pull requests and its CI. Whoever can see it may read and comment. */
export interface Site extends Shared, Rules {
  id: number;
  /** owner/name */
  repo: string;
  repository: BareRepository;
  /** As if it were deleted: nobody finds it, or anything in it. */
  isGone: boolean;
  /** Nobody else finds it. Null opens it to every user. An App is listed by its `bot`. */
  onlyFor: User[] | null;
  isOverLfsBudget: boolean;
  /** They own every file. */
  codeOwners: Reviewer[];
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

export function isVisibleTo({ isGone, onlyFor }: Site, user: User): boolean {
  return !isGone && (onlyFor?.includes(user) ?? true);
}

export function sitesSeenBy({ sites }: Shared, user: User): Site[] {
  return sites.filter((site) => isVisibleTo(site, user));
}

export function siteNamed(sites: Site[], repo: string): Site | undefined {
  return sites.find((site) => site.repo.toLowerCase() === repo.toLowerCase());
}
