import { PushRefused, ServiceError } from '../domain/errors.ts';
import { withRetries } from '../machine/retry.ts';
import type { Sample } from '../plan/conventions.ts';
import { type Committer, Git, type GitOptions } from './git.ts';
import { Lfs } from './lfs.ts';
import { Mirrors } from './mirrors.ts';
import { refusalIn } from './refusal.ts';
import { ALL_TAGS, gitFailure, Remote } from './remote.ts';
import { readSample } from './sample.ts';
import { SigningError, type SigningSettings, signedCommit } from './signing.ts';

/** Holds the screenshots that could not be attached. It shares no history with the code. */
export const SCREENSHOTS_BRANCH = 'linear-orchestrator-screenshots';

export interface CloneOptions {
  url: string;
  /** Asked for each command, since a token may expire in the middle of a job. */
  token(): Promise<string>;
  base: string;
  committer: Committer;
  /** From `readGitNetwork`. */
  network?: Record<string, string>;
  signing?: SigningSettings;
  /** Awaited just before each push, which it forbids by throwing. */
  beforeWrite?(): Promise<void>;
  /** Runs the work while no other process is fetching. */
  exclusively<T>(work: () => Promise<T>): Promise<T>;
}

export interface NewCommit {
  message: string;
  isSigned: boolean;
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
      const { ok, stderr } = await this.git.attempt(args, await this.#access());
      if (!ok) throw gitFailure('push', stderr);
    });
  }

  /** The name of every branch on GitHub, fetched or not. */
  branches(): Promise<string[]> {
    return withRetries(async () => {
      const { ok, stdout, stderr } = await this.git.attempt(
        ['ls-remote', '--heads', this.origin.url],
        await this.#access(),
      );
      if (!ok) throw gitFailure('ls-remote', stderr);
      return stdout.match(/(?<=\trefs\/heads\/).+/g) ?? [];
    });
  }

  /** Of a base as it was last fetched, or of the usual base if that one is gone. */
  async sample(base: string): Promise<Sample> {
    return readSample(this.git, (await this.tip(base)) ?? `refs/remotes/origin/${this.origin.base}`);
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
      const access = await this.#access();
      await this.origin.beforeWrite?.();
      const { ok, stdout, stderr } = await this.git.attempt(args, { ...access, env });
      if (ok || stdout.includes('[rejected]')) return ok;
      const reason = refusalIn(stdout, stderr);
      throw reason ? new PushRefused(reason) : gitFailure('push', `${stderr}\n${stdout}`);
    });
  }

  commit(tree: string, parents: string[], { message, isSigned }: NewCommit, env?: GitOptions['env']): Promise<string> {
    const args = [tree, ...parents.flatMap((parent) => ['-p', parent])];
    const options = { input: message, env };
    if (isSigned) return signedCommit(this.git, args, options, this.origin.signing);
    return this.git.run(['commit-tree', ...args], options);
  }

  /** A commit that changes nothing, because GitHub opens no pull request without one. */
  emptyCommit(parent: string, commit: NewCommit): Promise<string> {
    return this.commit(`${parent}^{tree}`, [parent], commit);
  }

  /** Why no commit can be signed just now, or null if one can. */
  async trySigning(): Promise<string | null> {
    try {
      await this.emptyCommit(`refs/remotes/origin/${this.origin.base}`, { message: 'A trial', isSigned: true });
      return null;
    } catch (error) {
      if (error instanceof SigningError) return error.message;
      throw error;
    }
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
  async publishScreenshot(name: string, png: Buffer, branch: string, added: NewCommit): Promise<string> {
    await this.fetch(branch);
    const parent = await this.tip(branch);
    const blob = await this.git.run(['hash-object', '-w', '--stdin'], { input: png });
    const tree = await this.git.run(['mktree'], { input: `100644 blob ${blob}\t${name}\n` });
    const commit = await this.commit(tree, parent ? [parent] : [], added);
    if (await this.push(commit, branch)) return commit;
    throw new ServiceError('GitHub', 'temporary', `${branch} moved while a screenshot was being added`);
  }

  async #access(): Promise<GitOptions> {
    return { config: await this.#remote.access() };
  }
}
