// Keeps the submodules' folders in step with the tree that holds them.
import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { copyRefs, copyTags } from './copy-refs.ts';
import { type Committer, Git } from './git.ts';
import { GITLINK_MODE, type Gitlink, gitlinksIn, stagedGitlinks } from './gitlinks.ts';
import { lfsStoreOf } from './lfs-store.ts';
import type { Mirrors } from './mirrors.ts';

/** The commit that the index had for each path when we last looked. A submodule that is elsewhere, an agent moved. */
const RECORD = 'submodules-followed';

interface Source {
  mirrors: Mirrors;
  origin: { committer: Committer };
}

/**
 * Each submodule is a repository that borrows its mirror's objects. Not `git submodule update`, which would fetch
 * what an agent's .gitmodules names, and obey the configuration that an agent left in the submodule.
 */
export class Submodules {
  readonly #git: Git;
  readonly #dir: string;
  readonly #url: string;
  readonly #source: Source;

  /** `url` is the address of the repository that `git` works in. */
  constructor(git: Git, url: string, source: Source) {
    this.#git = git;
    this.#dir = dirname(git.gitDir);
    this.#url = url;
    this.#source = source;
  }

  /** Moves each to the commit that the index has, unless an agent has moved it: that is the agent's work. */
  follow(): Promise<void> {
    return this.#move(null);
  }

  /** Puts each at exactly the commit that `tree` has. */
  reset(tree: string): Promise<void> {
    return this.#move(tree);
  }

  /** Leaves them where they are although the index has changed, as when commits are taken back. */
  async keep(): Promise<void> {
    if (this.#areThereAny()) this.#record(await stagedGitlinks(this.#git, this.#url));
  }

  /** Git refuses to merge a commit that has ordinary files where a submodule is checked out. */
  async makeWayFor(commit: string): Promise<void> {
    for (const [path, followed] of this.#followed()) {
      const entry = await this.#git.run(['ls-tree', commit, '--', path]);
      if (entry && !entry.startsWith(GITLINK_MODE) && (await this.#headOf(path)) === followed) this.#empty(path);
    }
  }

  async #move(tree: string | null): Promise<void> {
    if (!this.#areThereAny()) return;
    const followed = this.#followed();
    const staged = await stagedGitlinks(this.#git, this.#url);
    const wanted = tree ? await gitlinksIn(this.#git, tree, this.#url) : staged;
    for (const [path, commit] of followed) {
      if (wanted.some((link) => link.path === path)) continue;
      const head = await this.#headOf(path);
      if (head && (tree || head === commit)) await this.#remove(path);
    }
    for (const link of wanted.filter(({ path }) => this.#isFolder(path))) {
      const head = await this.#headOf(link.path);
      if (!head && !link.isWanted) continue;
      const isStale = head !== link.commit && (!head || head === followed.get(link.path));
      if (tree || isStale) await this.#checkOut(link);
      else if (head === link.commit) await this.#refresh(link);
    }
    this.#record(staged);
  }

  /** If the commit is not to be had, the folder is left empty, which git takes for unchanged. */
  async #checkOut(link: Gitlink): Promise<void> {
    const { path, commit } = link;
    const { mirrors } = this.#source;
    const git = this.#gitOf(link);
    const mirror = await mirrors.holding(link);
    const isOurs = this.#isFolder(join(path, '.git'));
    if (!mirror && !(isOurs && (await git.resolve(commit)))) {
      if ((await this.#headOf(path)) !== commit) this.#empty(path);
      return;
    }
    // `git submodule add` leaves a file there, which points into a folder whose configuration we do not control.
    if (!isOurs) rmSync(git.gitDir, { force: true });
    await git.init();
    git.removeStaleLocks();
    if (mirror) {
      git.writeFile('objects/info/alternates', `${join(mirror.git.gitDir, 'objects')}\n`);
      await mirrors.downloadLfs(mirror, commit);
    }
    await git.run(['checkout', '--quiet', '--force', '--detach', commit]);
    await this.#copyRefs(link);
    await this.#nested(link).reset(commit);
  }

  async #refresh(link: Gitlink): Promise<void> {
    if (!this.#isFolder(join(link.path, '.git'))) return;
    await this.#copyRefs(link);
    await this.#nested(link).follow();
  }

  /** An agent cannot fetch, and needs these to move the submodule to a newer commit. */
  async #copyRefs(link: Gitlink): Promise<void> {
    const mirror = this.#source.mirrors.of(link.address)?.git;
    if (!mirror || !existsSync(mirror.gitDir)) return;
    await copyRefs(mirror, 'refs/heads/', this.#gitOf(link), 'refs/remotes/origin/');
    await copyTags(mirror, this.#gitOf(link));
  }

  #gitOf({ path, address }: Gitlink): Git {
    const mirror = this.#source.mirrors.of(address);
    const lfsStore = mirror ? lfsStoreOf(mirror.git) : undefined;
    return new Git(join(this.#dir, path, '.git'), false, this.#source.origin.committer, lfsStore);
  }

  #nested(link: Gitlink): Submodules {
    return new Submodules(this.#gitOf(link), this.#source.mirrors.of(link.address)?.url ?? this.#url, this.#source);
  }

  /** Null if nothing is checked out there. */
  async #headOf(path: string): Promise<string | null> {
    const GIT_DIR = join(this.#dir, path, '.git');
    if (!this.#isFolder(path) || !existsSync(GIT_DIR)) return null;
    const { ok, stdout } = await this.#git.attempt(['rev-parse', '--quiet', '--verify', 'HEAD'], { env: { GIT_DIR } });
    return ok ? stdout.trim() : null;
  }

  /** Git leaves the folder of a submodule that is gone, where it would look like an agent's new files. */
  async #remove(path: string): Promise<void> {
    rmSync(join(this.#dir, path), { recursive: true });
    const input = await this.#git.run(['ls-files', '-z', '--', path]);
    if (input) await this.#git.attempt(['checkout-index', '--force', '-z', '--stdin'], { input });
  }

  #empty(path: string): void {
    rmSync(join(this.#dir, path), { recursive: true });
    mkdirSync(join(this.#dir, path));
  }

  /** An agent can write the record and make links, and neither may lead us out of the tree. */
  #isFolder(path: string): boolean {
    const folder = join(this.#dir, path);
    if (!existsSync(folder) || !lstatSync(folder).isDirectory()) return false;
    return realpathSync(folder) === `${realpathSync(this.#dir)}/${path}`;
  }

  #areThereAny(): boolean {
    return existsSync(join(this.#dir, '.gitmodules')) || this.#followed().size > 0;
  }

  #followed(): Map<string, string> {
    const entries = (this.#git.readFile(RECORD)?.toString() ?? '').matchAll(/(\w+) ([^\0]+)\0/g);
    return new Map([...entries].map(([, commit = '', path = '']) => [path, commit]));
  }

  #record(links: Gitlink[]): void {
    this.#git.replaceFile(RECORD, links.map(({ commit, path }) => `${commit} ${path}\0`).join(''));
  }
}
