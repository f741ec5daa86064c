import { randomUUID } from 'node:crypto';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { type RunResult, run } from '../machine/run.ts';
import { tail } from '../text/format.ts';

/** Enough for the first fetch of a large repository, on a slow line. */
const TIMEOUT_MS = 30 * 60_000;
/** Git prints the cause of a failure at the end. */
const ERROR_TAIL = 1_500;

/** Where an agent's git is sent when it tries to reach GitHub. */
export const NOWHERE = '/only-the-orchestrator-fetches-and-pushes';
/** In the git folder. While it exists, the agent's git takes its hooks from there. */
export const FORWARDED_HOOKS = 'hooks/forwarded';

export interface Committer {
  name: string;
  email: string;
}

/** Settings that no file can override, here or in a repository nested in the work tree. */
const FORCED = {
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'core.attributesFile': '/dev/null',
  'core.alternateRefsCommand': 'true',
  'core.quotePath': 'false',
  'credential.helper': '',
  'submodule.recurse': 'false',
};

/**
 * These would start a git in each submodule, with the configuration that an agent left there. It takes a flag to stop
 * that, because .gitmodules overrides the setting. The flag also keeps .gitmodules from hiding a submodule that moved.
 */
const COMPARES_SUBMODULES = /^(diff(-files|-index|-tree)?|log|status)$/;

/** In the git folder, these may hold links. Hooks and packages often do, and the others are large and named by hash. */
const MAY_HOLD_LINKS = /^(hooks|packages|lfs|objects\/[0-9a-f]{2})$/;

/** The LFS filter works on local content alone, and leaves a pointer for what is missing. This overrides .lfsconfig. */
const LFS_FILTER = [
  '[filter "lfs"]\nprocess = git-lfs filter-process\nrequired = true',
  `[lfs]\nurl = file://${NOWHERE}\npushurl = file://${NOWHERE}\nskipdownloaderrors = true`,
];

export function hasGitLfs(): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((dir) => existsSync(join(dir, 'git-lfs')));
}

export function configVariables(config: Record<string, string>): Record<string, string> {
  const pairs = Object.entries(config).flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { GIT_CONFIG_COUNT: String(pairs.length / 2), ...Object.fromEntries(pairs) };
}

function outputOf(command: string | undefined, { ok, stdout, stderr }: RunResult): string {
  if (!ok) throw new Error(`git ${command} failed: ${tail(`${stdout}${stderr}`.trim(), ERROR_TAIL)}`);
  return stdout.replace(/\n$/, '');
}

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  config?: Record<string, string>;
  timeoutMs?: number;
}

/** Runs git in one repository, with no hook and no configuration that an agent could have written. */
export class Git {
  readonly gitDir: string;
  readonly #workTree: string | null;
  readonly #config: string;
  readonly #forced: Record<string, string>;

  /** `lfsStore` is where the contents of LFS files are, for a repository that borrows from another. */
  constructor(gitDir: string, isBare: boolean, { name, email }: Committer, lfsStore?: string) {
    this.gitDir = gitDir;
    this.#workTree = isBare ? null : dirname(gitDir);
    this.#forced = { ...FORCED, ...(lfsStore && { 'lfs.storage': lfsStore }) };
    // This config replaces the one from `git init`, so it must describe the file system too.
    const onMac = process.platform === 'darwin';
    this.#config = [
      `[core]\nrepositoryformatversion = 0\nbare = ${isBare}\nignorecase = ${onMac}\nprecomposeunicode = ${onMac}`,
      `[user]\nname = ${JSON.stringify(name)}\nemail = ${JSON.stringify(email)}`,
      '[commit]\ngpgsign = false',
      // Worktrees borrow the clone's objects, and a snapshot has no ref, so nothing may be pruned.
      '[gc]\npruneExpire = never\nautoDetach = false',
      // Otherwise `git submodule` and git-lfs would write to this file.
      '[submodule]\nactive = .\n[lfs]\nrepositoryformatversion = 0',
      ...(!isBare && hasGitLfs() ? LFS_FILTER : []),
      `[remote "origin"]\nurl = ${NOWHERE}\n`,
    ].join('\n');
  }

  /** Safe to repeat, even after an interrupted run. */
  async init(): Promise<void> {
    if (['HEAD', 'objects', 'refs'].every((name) => existsSync(join(this.gitDir, name)))) return;
    const where = this.#workTree ? [this.#workTree] : ['--bare', this.gitDir];
    outputOf('init', await run(['git', 'init', '--quiet', '--template=', ...where], { env: this.#env({}) }));
  }

  /** Returns the output, and throws if git fails. */
  async run(args: string[], options?: GitOptions): Promise<string> {
    return outputOf(args[0], await this.attempt(args, options));
  }

  /** For a command that lists paths, given `-z`. */
  async paths(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).split('\0').filter(Boolean);
  }

  async resolve(revision: string): Promise<string | null> {
    const { ok, stdout } = await this.attempt(['rev-parse', '--quiet', '--verify', `${revision}^{commit}`]);
    return ok ? stdout.trim() : null;
  }

  async isAncestor(commit: string, descendant: string): Promise<boolean> {
    return (await this.attempt(['merge-base', '--is-ancestor', commit, descendant])).ok;
  }

  /** The settings in a committed file, such as `HEAD:.gitmodules`. None if it is missing or broken. */
  async settingsIn(blob: string): Promise<Map<string, string>> {
    const { stdout } = await this.attempt(['config', '--no-includes', '--blob', blob, '-z', '--list']);
    return new Map([...stdout.matchAll(/([^\n\0]+)\n([^\0]*)\0/g)].map(([, key = '', value = '']) => [key, value]));
  }

  /** The paths of a commit's files that have one of these names and match the pattern. None if the commit is unknown. */
  async filesMatching(commit: string, pattern: string, names: string[]): Promise<string[]> {
    const args = [
      'grep',
      '-z',
      '-l',
      '-i',
      '-E',
      '-e',
      pattern,
      commit,
      '--',
      ...names.map((name) => `:(glob)**/${name}`),
    ];
    const { stdout } = await this.attempt(args, { env: { GIT_LITERAL_PATHSPECS: '0' } });
    return stdout.split('\0').flatMap((found) => found.slice(commit.length + 1) || []);
  }

  /** Null if HEAD is detached. */
  async currentBranch(): Promise<string | null> {
    return (await this.run(['branch', '--show-current'])) || null;
  }

  async attempt(args: string[], { input, env, config, timeoutMs = TIMEOUT_MS }: GitOptions = {}): Promise<RunResult> {
    this.#resetConfig();
    const place = { GIT_DIR: this.gitDir, ...(this.#workTree && { GIT_WORK_TREE: this.#workTree }) };
    const options = { cwd: this.#workTree ?? this.gitDir, input, timeoutMs };
    const flags = COMPARES_SUBMODULES.test(args[0] ?? '') ? ['--ignore-submodules=dirty'] : [];
    return run(['git', ...args.toSpliced(1, 0, ...flags)], {
      ...options,
      env: { ...this.#env(config), ...place, ...env },
    });
  }

  /** Reads a file inside the git folder. */
  readFile(path: string): Buffer | null {
    this.#removeLinks();
    const file = join(this.gitDir, path);
    return existsSync(file) ? readFileSync(file) : null;
  }

  removeFile(path: string): void {
    rmSync(join(this.gitDir, path), { force: true });
  }

  /** Writes a file inside the git folder. */
  writeFile(path: string, content: string | Buffer): void {
    this.#removeLinks();
    const file = join(this.gitDir, path);
    mkdirSync(dirname(file), { recursive: true });
    // An agent may have left a hard link there.
    rmSync(file, { force: true });
    writeFileSync(file, content);
  }

  /** For a file that another process may be reading. Unless forced, does nothing if it has this content already. */
  replaceFile(name: string, content: string, isForced = false): void {
    const file = join(this.gitDir, name);
    if (!isForced && this.readFile(name)?.toString() === content) return;
    const draft = `${file}.${randomUUID()}`;
    writeFileSync(draft, content);
    renameSync(draft, file);
  }

  /** A git that was killed leaves its locks. Call this only when nothing else can be using the repository. */
  removeStaleLocks(dir = this.gitDir): void {
    for (const entry of readdirSync(dir, { withFileTypes: true })) {
      // What set-up installed in the sandbox has lockfiles of its own.
      if (dir === this.gitDir && entry.name === 'packages') continue;
      if (entry.isDirectory() && entry.name !== 'objects') this.removeStaleLocks(join(dir, entry.name));
      else if (entry.name.endsWith('.lock')) rmSync(join(dir, entry.name), { force: true });
    }
  }

  #env(config: GitOptions['config']): NodeJS.ProcessEnv {
    const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(?!SSL_)/.test(name));
    return {
      ...Object.fromEntries(inherited),
      ...configVariables({ ...this.#forced, ...config }),
      // A merge reads a submodule, whose settings could have a missing commit fetched by a command of an agent's.
      GIT_NO_LAZY_FETCH: '1',
      // For a git that is too old for that. No setting overrides it.
      GIT_ALLOW_PROTOCOL: this.#workTree ? 'none' : 'http:https',
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_LITERAL_PATHSPECS: '1',
      GIT_NO_REPLACE_OBJECTS: '1',
      GIT_TERMINAL_PROMPT: '0',
      LC_ALL: 'C',
    };
  }

  /** Even if it looks right: it may be a link to a file that an agent can write. */
  rewriteConfig(): void {
    this.#resetConfig(true);
  }

  /** Git and we would follow an agent's link out of the sandbox: to copy a private file, or to append to another. */
  #removeLinks(folder = ''): void {
    const dir = join(this.gitDir, folder);
    const stats = lstatSync(dir, { throwIfNoEntry: false });
    if (stats && !stats.isDirectory()) throw new Error(`${dir} is no longer a folder`);
    if (!stats || !this.#workTree) return;
    for (const entry of readdirSync(dir, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.isSymbolicLink()) unlinkSync(join(this.gitDir, path));
      else if (entry.isDirectory() && !MAY_HOLD_LINKS.test(path)) this.#removeLinks(path);
    }
  }

  #resetConfig(isForced = false): void {
    this.#removeLinks();
    rmSync(join(this.gitDir, 'commondir'), { force: true });
    const hooks = existsSync(join(this.gitDir, FORWARDED_HOOKS)) ? `[core]\nhooksPath = .git/${FORWARDED_HOOKS}\n` : '';
    this.replaceFile('config', this.#config + hooks, isForced);
  }
}
