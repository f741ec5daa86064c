import { ServiceError } from '../domain/errors.ts';
import { withRetries } from '../machine/retry.ts';
import { oneLine } from '../text/format.ts';
import { type Committer, Git, type GitOptions } from './git.ts';
import { Lfs } from './lfs.ts';
import { Mirrors } from './mirrors.ts';
import { ALL_TAGS, Remote } from './remote.ts';

/** Holds the screenshots that could not be attached. It shares no history with the code. */
export const SCREENSHOTS_BRANCH = 'linear-orchestrator-screenshots';

export interface CloneOptions {
  url: string;
  token: string;
  base: string;
  committer: Committer;
  /** From `readGitNetwork`. */
  network?: Record<string, string>;
  /** Runs the work while no other process is fetching. */
  exclusively<T>(work: () => Promise<T>): Promise<T>;
}

/** The orchestrator's own bare clone. It alone talks to GitHub, so no worktree ever sees the token. */
export class Clone {
  readonly git: Git;
  readonly origin: CloneOptions;
  readonly lfs: Lfs;
  readonly mirrors: Mirrors;
  readonly #remote: Remote;

  constructor(dir: string, origin: CloneOptions) {
    this.git = new Git(dir, true, origin.committer);
    this.origin = origin;
    this.#remote = new Remote(this.git, origin.url, origin.token, origin.network);
    this.lfs = new Lfs(this.#remote);
    this.mirrors = new Mirrors(this.git, origin);
  }

  /** Fetches the base, the tags and every branch that starts with one of the prefixes. Returns the base's commit. */
  fetch(...prefixes: string[]): Promise<string> {
    const { base } = this.origin;
    const names = [base, ...prefixes.map((prefix) => `${prefix}*`)];
    const refspecs = names.map((name) => `+refs/heads/${name}:refs/remotes/origin/${name}`);
    return this.origin.exclusively(async () => {
      await this.#remote.fetch([...refspecs, ALL_TAGS]);
      return this.git.run(['rev-parse', `refs/remotes/origin/${base}`]);
    });
  }

  /** Throws if GitHub takes no push with this token. It begins a push that names no branch, so nothing is written. */
  async tryPushing(): Promise<void> {
    await this.origin.exclusively(() => this.git.init());
    const args = ['push', '--dry-run', this.origin.url, 'refs/nothing/*:refs/nothing/*'];
    await withRetries(async () => {
      const { ok, stderr } = await this.git.attempt(args, this.#access());
      if (!ok) throw failure('push', stderr);
    });
  }

  /** As of the last fetch. */
  tip(branch: string): Promise<string | null> {
    return this.git.resolve(`refs/remotes/origin/${branch}`);
  }

  /**
   * The only push that there is: one commit to one branch that is not the base, and never by force.
   * False if the branch has moved on. `objects` is the folder that holds the commit, if the clone does not.
   * With `expected`, the branch must still be at that commit: after a person has rewound or deleted it, a plain push
   * would succeed, and bring back what they dropped.
   */
  async push(commit: string, branch: string, objects?: string, expected?: string | null): Promise<boolean> {
    if (branch === this.origin.base) throw new Error(`Refusing to push to the base branch, ${branch}`);
    if (!/^[0-9a-f]{40,64}$/.test(commit)) throw new Error(`Refusing to push "${commit}", which is not a commit`);
    const env: GitOptions['env'] = objects ? { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) } : {};
    // A lease would also allow a push that is no fast-forward, so that is ruled out first.
    if (expected && !(await this.git.attempt(['merge-base', '--is-ancestor', expected, commit], { env })).ok)
      return false;
    const lease = expected ? [`--force-with-lease=refs/heads/${branch}:${expected}`] : [];
    const args = ['push', '--porcelain', ...lease, this.origin.url, `${commit}:refs/heads/${branch}`];
    await this.lfs.upload(commit, env);
    // Git looks at the branch first, so a push whose response was lost is not sent again.
    return withRetries(async () => {
      const { ok, stdout, stderr } = await this.git.attempt(args, { ...this.#access(), env });
      if (ok || stdout.includes('[rejected]')) return ok;
      throw failure('push', `${stderr}\n${stdout}`);
    });
  }

  /** A commit that changes nothing, because GitHub opens no pull request without one. */
  emptyCommit(parent: string, message: string): Promise<string> {
    return this.git.run(['commit-tree', `${parent}^{tree}`, '-p', parent], { input: message });
  }

  messageOf(commit: string): Promise<string> {
    return this.git.run(['log', '-1', '--format=%B', commit]);
  }

  /** The first of these files, in any case, that a commit has. */
  async readFirst(commit: string, paths: string[]): Promise<string | null> {
    const folders = [...new Set(paths.map((path) => path.replace(/[^/]*$/, '') || '.'))];
    const present = await this.git.paths(['ls-tree', '-z', '--name-only', commit, '--', ...folders]);
    const [found] = paths.flatMap((path) => present.filter((one) => one.toLowerCase() === path.toLowerCase()));
    return found ? this.git.run(['cat-file', 'blob', `${commit}:${found}`]) : null;
  }

  /** Adds a commit that holds only this screenshot to the screenshots' branch, and returns it. */
  async publishScreenshot(name: string, png: Buffer): Promise<string> {
    await this.fetch(SCREENSHOTS_BRANCH);
    const parent = await this.tip(SCREENSHOTS_BRANCH);
    const blob = await this.git.run(['hash-object', '-w', '--stdin'], { input: png });
    const tree = await this.git.run(['mktree'], { input: `100644 blob ${blob}\t${name}\n` });
    const commit = await this.git.run(['commit-tree', tree, ...(parent ? ['-p', parent] : []), '-m', `Add ${name}`]);
    if (await this.push(commit, SCREENSHOTS_BRANCH)) return commit;
    throw new ServiceError('GitHub', 'temporary', `${SCREENSHOTS_BRANCH} moved while a screenshot was being added`);
  }

  #access(): GitOptions {
    return { config: this.#remote.access() };
  }
}

function failure(action: string, output: string): ServiceError {
  const isRefusal = /\[remote rejected\]|error: 40[34]|not found|couldn't find remote ref/.test(output);
  // The branch moved during the push, perhaps by this very push, which curl sends again if its connection drops.
  const isRace = output.includes('cannot lock ref');
  return new ServiceError(
    'GitHub',
    isRefusal && !isRace ? 'refused' : 'temporary',
    `git ${action}: ${oneLine(output, 600)}`,
  );
}
