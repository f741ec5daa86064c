// Our copies of the other repositories that ours needs: its submodules and its git dependencies.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, ServiceError } from '../domain/errors.ts';
import { digest, shortSha } from '../text/format.ts';
import type { Committer } from './git.ts';
import { Git } from './git.ts';
import { dependencyAddresses, writeRedirects } from './git-dependencies.ts';
import { type Gitlink, gitlinksIn } from './gitlinks.ts';
import { Lfs } from './lfs.ts';
import { ALL_TAGS, Remote } from './remote.ts';
import { httpUrlOf, isOnSameHost } from './repository-url.ts';

const ALL_REFS = ['+refs/heads/*:refs/heads/*', ALL_TAGS];
/** An installer that names no branch asks for HEAD. */
const DEFAULT_BRANCH = 'refs/remotes/origin/HEAD';

interface Origin {
  url: string;
  token(): Promise<string>;
  committer: Committer;
  network?: Record<string, string>;
  exclusively<T>(work: () => Promise<T>): Promise<T>;
}

/** Something that the base needs from another repository. */
export interface Need {
  kind: 'submodule' | 'dependency';
  /** A submodule's path, or a dependency's address. */
  name: string;
  /** Why it could not be fetched. */
  problem: string | null;
}

/**
 * The base decides what is fetched with the token, because an agent can write any address into a branch. An address
 * that only a branch names is fetched without the token, and only from GitHub's own host.
 */
export class Mirrors {
  readonly #clone: Git;
  readonly #origin: Origin;
  readonly #namedByBase = new Set<string>();
  /** Each fetch that was made since `update` began, with its problem. */
  readonly #fetches = new Map<string, string | null>();

  constructor(clone: Git, origin: Origin) {
    this.#clone = clone;
    this.#origin = origin;
  }

  /** Fetches what this commit of the base needs. Throws only on an outage, since most work can do without the rest. */
  async update(base: string): Promise<Need[]> {
    this.#fetches.clear();
    const submodules = await this.#updateSubmodules(this.#clone, base, this.#origin.url, '');
    return [...submodules, ...(await this.#updateDependencies(base))];
  }

  /** The mirror of a submodule, if it has the commit or can fetch it. */
  async holding({ address, commit }: Gitlink): Promise<Remote | null> {
    const mirror = this.of(address);
    return mirror && (await this.#fetchCommit(mirror, commit)) === null ? mirror : null;
  }

  /** It may not exist yet. */
  of(address: string | undefined): Remote | null {
    const { url: home, token, committer, network } = this.#origin;
    const url = address && httpUrlOf(address, home);
    if (!url) return null;
    const git = new Git(join(this.#clone.gitDir, 'mirrors', `${digest(url, 20)}.git`), true, committer);
    return new Remote(git, url, this.#namedByBase.has(url) && isOnSameHost(url, home) ? token : null, network);
  }

  /** Downloads the LFS files of a submodule's commit, and returns why that failed. */
  async downloadLfs(mirror: Remote, commit: string): Promise<string | null> {
    return this.#problemOf(mirror, () => new Lfs(mirror).download(commit));
  }

  async #updateSubmodules(git: Git, tree: string, url: string, folder: string): Promise<Need[]> {
    const needs: Need[] = [];
    for (const { path, commit, address } of (await gitlinksIn(git, tree, url)).filter(({ isWanted }) => isWanted)) {
      const name = join(folder, path);
      const mirror = this.#trust(address);
      if (!mirror) {
        needs.push({ kind: 'submodule', name, problem: '.gitmodules gives it no https or ssh address' });
        continue;
      }
      // Even if the commit is here, so that an agent can move the submodule to a newer one.
      await this.#fetch(mirror, ALL_REFS);
      const problem = await this.#fetchCommit(mirror, commit);
      needs.push({ kind: 'submodule', name, problem });
      if (!problem) needs.push(...(await this.#updateSubmodules(mirror.git, commit, mirror.url, name)));
    }
    return needs;
  }

  async #updateDependencies(base: string): Promise<Need[]> {
    const needs: Need[] = [];
    const redirects = new Map<string, string>();
    for (const address of await dependencyAddresses(this.#clone, base, this.#origin.url)) {
      const mirror = this.#trust(address);
      if (!mirror) continue;
      const problem = await this.#fetch(mirror, [...ALL_REFS, `+HEAD:${DEFAULT_BRANCH}`]);
      if (!needs.some(({ name }) => name === mirror.url)) needs.push({ kind: 'dependency', name: mirror.url, problem });
      if (problem) continue;
      mirror.git.replaceFile('HEAD', `ref: ${DEFAULT_BRANCH}\n`);
      redirects.set(address, mirror.git.gitDir);
    }
    writeRedirects(this.#clone, redirects);
    return needs;
  }

  #trust(address: string | undefined): Remote | null {
    const url = this.of(address)?.url;
    if (url) this.#namedByBase.add(url);
    return this.of(address);
  }

  async #fetchCommit(mirror: Remote, commit: string): Promise<string | null> {
    const isHere = async (): Promise<boolean> =>
      existsSync(mirror.git.gitDir) && (await mirror.git.resolve(commit)) === commit;
    if (await isHere()) return null;
    const problem = await this.#fetch(mirror, ALL_REFS);
    if (problem) return problem;
    // A commit that is on no branch, such as the head of a squashed pull request, can still be asked for by its id.
    if (!(await isHere())) await this.#fetch(mirror, [`${commit}:refs/pinned/${commit}`]);
    return (await isHere()) ? null : `${mirror.url} has no commit ${shortSha(commit)}`;
  }

  async #fetch(mirror: Remote, refspecs: string[]): Promise<string | null> {
    const key = JSON.stringify([mirror.url, refspecs]);
    if (!this.#fetches.has(key)) {
      const fetch = (): Promise<void> => this.#origin.exclusively(() => mirror.fetch(refspecs));
      this.#fetches.set(key, await this.#problemOf(mirror, fetch));
    }
    return this.#fetches.get(key) ?? null;
  }

  /** Another host may be out of reach for good, as when it speaks only ssh, so only GitHub's outage is waited for. */
  async #problemOf({ url }: Remote, transfer: () => Promise<unknown>): Promise<string | null> {
    const isOnGitHub = isOnSameHost(url, this.#origin.url);
    if (!isOnGitHub && !this.#namedByBase.has(url)) return `the base does not name ${url}`;
    try {
      await transfer();
      return null;
    } catch (error) {
      if (!(error instanceof ServiceError) || (isOnGitHub && error.kind !== 'refused')) throw error;
      return messageOf(error).replace(/^GitHub: /, '');
    }
  }
}
