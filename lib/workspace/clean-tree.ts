import { existsSync, lstatSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { runSync } from '../machine/run.ts';
import { isInstallerFile } from '../plan/prepared.ts';
import { digest } from '../text/format.ts';
import { Git } from './git.ts';
import { beforeSetUpFile } from './leftovers.ts';
import { collectLfsContent } from './lfs-store.ts';
import { isSetUp } from './set-up.ts';
import { Worktree } from './worktree.ts';
import { baseCommitOf } from './worktree-reader.ts';

/** Where installers put dependencies. Whatever else a set-up makes may have been built from the code. */
export const DEPENDENCY_PATH =
  /(^|\/)(node_modules|\.?venv|vendor|deps|\.bundle|\.yarn|\.pnp\.[\w.]+|\.husky|\.git|[^/]+\.egg-info)(\/|$)/;

/** What set-up made, and the folders that hold it: each path with its `fingerprint`. */
type Installed = Map<string, string>;

export interface Preparation {
  /** LO_SETUP_COMMAND */
  setUpSetting: string | undefined;
  /** Copies files in and sets up. It calls `onStart` just before the set-up command, if that has to run. */
  prepare(tree: Worktree, onStart: () => void): Promise<void>;
}

/**
 * Where the checks of one worktree run. No agent works here, and each checkout starts from nothing but the files that
 * set-up installed. So it does not matter what the last run left behind, or where it was killed.
 */
export class CleanTree {
  /** A bare repository that borrows the worktree's objects, but none of the refs that its agent can write. */
  readonly git: Git;
  readonly dir: string;
  readonly #source: Worktree;
  readonly #tree: Worktree;
  readonly #installedFile: string;

  constructor(dir: string, source: Worktree) {
    this.dir = dir;
    this.git = new Git(`${dir}.git`, true, source.clone.origin.committer);
    this.#source = source;
    this.#tree = new Worktree(dir, source.clone);
    this.#installedFile = `${dir}.installed`;
  }

  /** Call it before anything but `remove`. */
  async open(): Promise<void> {
    removeAll(this.git.gitDir);
    await this.#borrow(this.git, [this.#source.clone.git, this.#source.git]);
    await collectLfsContent(this.#source.git, this.#source.clone.git);
  }

  async mergeBase(commit: string): Promise<string> {
    return this.git.run(['merge-base', await baseCommitOf(this.#source), commit]);
  }

  /** A commit with the files of `base`, and the wanted ones that `commit` adds or changes. Null if there are none. */
  async withFilesOf(base: string, commit: string, isWanted: (path: string) => boolean): Promise<string | null> {
    const changed = await this.git.paths(['diff-tree', '-r', '-z', '--name-only', '--diff-filter=d', base, commit]);
    const wanted = new Set(changed.filter(isWanted));
    if (wanted.size === 0) return null;
    await this.#source.clone.lfs.downloadWhatIsThere(base);
    const entries = await this.git.paths(['ls-tree', '-r', '-z', commit]);
    const taken = entries.filter((entry) => wanted.has(entry.slice(entry.indexOf('\t') + 1)));
    await this.git.run(['read-tree', base]);
    await this.git.run(['update-index', '-z', '--index-info'], { input: `${taken.join('\0')}\0` });
    return this.git.run(['commit-tree', await this.git.run(['write-tree']), '-p', base, '-m', 'Add the changed files']);
  }

  /** Leaves exactly this commit's files, and what set-up installs for them. */
  async checkOut(commit: string, { setUpSetting, prepare }: Preparation): Promise<void> {
    await this.#source.clone.lfs.downloadWhatIsThere(commit);
    const installerFiles = await this.#digestOfInstallerFiles(commit);
    const installed = this.#readInstalled(commit, installerFiles);
    const isIntact = await this.#reset(commit, installed);
    if (!isIntact || !isSetUp(this.#tree, setUpSetting)) {
      this.forgetSetUp();
      if (installed.size > 0) await this.#reset(commit, new Map());
    }
    let before: Set<string> | undefined;
    await prepare(this.#tree, () => {
      before = new Set(pathsIn(this.dir));
    });
    if (!before) return;
    // Set-up may have changed files that git tracks.
    await this.#tree.git.run(['read-tree', '--reset', '-u', commit]);
    this.#saveInstalled(before, commit, installerFiles);
  }

  /** The next checkout starts from nothing. */
  forgetSetUp(): void {
    rmSync(this.#installedFile, { force: true });
  }

  remove(): void {
    const records = [this.#installedFile, `${this.#installedFile}.new`, beforeSetUpFile(this.#tree.git)];
    for (const path of [...records, this.dir, this.git.gitDir]) removeAll(path);
  }

  /** False if a file that set-up installed has been changed or removed since. */
  async #reset(commit: string, installed: Installed): Promise<boolean> {
    if (installed.size === 0 || !lstatSync(this.dir, { throwIfNoEntry: false })?.isDirectory()) removeAll(this.dir);
    const kept = existsSync(this.dir) ? keepOnly(installed, this.dir) : 0;
    const { git, base, clone } = this.#tree;
    await this.#borrow(git, [this.git]);
    const baseCommit = await baseCommitOf(this.#source);
    // For builds that take their version from `git describe`, or compare with the base.
    const format = '--format=%(objectname) %(refname)';
    const tags = await clone.git.run(['for-each-ref', format, `--merged=${baseCommit}`, 'refs/tags']);
    git.writeFile('packed-refs', `${baseCommit} ${base}\n${tags && `${tags}\n`}`);
    git.writeFile('HEAD', `${commit}\n`);
    await git.run(['read-tree', '--reset', '-u', commit]);
    await this.#tree.submodules.reset(commit);
    return kept === installed.size;
  }

  async #borrow(git: Git, lenders: Git[]): Promise<void> {
    await git.init();
    git.writeFile('objects/info/alternates', lenders.map(({ gitDir }) => `${join(gitDir, 'objects')}\n`).join(''));
  }

  /** A patch or an `.npmrc` changes what is installed, and leaves the lockfile as it is. */
  async #digestOfInstallerFiles(commit: string): Promise<string> {
    const entries = await this.git.paths(['ls-tree', '-r', '-z', commit]);
    return digest(entries.filter((entry) => isInstallerFile(entry.slice(entry.indexOf('\t') + 1))).join(), 32);
  }

  /** Empty if set-up has not finished, had other installer files, or built something from another commit. */
  #readInstalled(commit: string, installerFiles: string): Installed {
    if (!existsSync(this.#installedFile)) return new Map();
    const { builtFrom = commit, installedFrom, paths } = JSON.parse(readFileSync(this.#installedFile, 'utf8'));
    return new Map(builtFrom === commit && installedFrom === installerFiles ? paths : []);
  }

  #saveInstalled(before: Set<string>, commit: string, installedFrom: string): void {
    const allMade = pathsIn(this.dir).filter((path) => !before.has(path));
    const builtFrom = allMade.every((path) => DEPENDENCY_PATH.test(path)) ? undefined : commit;
    const installed: Installed = new Map();
    for (const made of allMade) {
      for (let path = made; path !== '.' && !installed.has(path); path = dirname(path)) {
        installed.set(path, fingerprint(join(this.dir, path)));
      }
    }
    writeFileSync(`${this.#installedFile}.new`, JSON.stringify({ builtFrom, installedFrom, paths: [...installed] }));
    renameSync(`${this.#installedFile}.new`, this.#installedFile);
  }
}

/** Not the time of the last status change, which moves whenever pnpm links the same file into another folder. */
function fingerprint(file: string): string {
  const stats = lstatSync(file);
  return stats.isDirectory() ? `${stats.mode}` : `${stats.mode} ${stats.size} ${stats.mtimeMs}`;
}

/** Every path below `root`, without following links. */
function pathsIn(root: string, folder = ''): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? [path, ...pathsIn(root, path)] : [path];
  });
}

/** Removes all that is not as set-up installed it, and returns how many paths are left. */
function keepOnly(installed: Installed, root: string, folder = ''): number {
  let kept = 0;
  for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (!installed.has(path) || installed.get(path) !== fingerprint(join(root, path))) removeAll(join(root, path));
    else kept += 1 + (entry.isDirectory() ? keepOnly(installed, root, path) : 0);
  }
  return kept;
}

function removeAll(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    // Tests of permissions leave read-only folders behind, and so does Go's module cache.
    runSync(['chmod', '-R', 'u+rwx', path]);
    rmSync(path, { recursive: true, force: true });
  }
}
