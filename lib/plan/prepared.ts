// When a prepared workspace may take the place of a set-up, and which ones are kept.
import { HOUR_MS } from './comments.ts';

/** One for a ticket's worktree, and one for its clean tree. */
export const SPARES = 2;
/** The base's lockfile, and the few before it that open pull requests still have. */
const MAX_KEPT = 4;
/** Tools get upgraded, and versions that no lockfile pins move on. */
export const KEPT_MS = 7 * 24 * HOUR_MS;
/** After a failure that may pass, such as a registry's or a lack of room. Each try costs one more install. */
export const RETRY_MS = 4 * HOUR_MS;

/** A package manager's install, with flags at most. Any other command may also create a database, or start one. */
const PLAIN_INSTALL = /^(npm (ci|install|i)|(pnpm|bun|composer) install|yarn( install)?)( +--?[\w=.,:/@-]+)*$/;

/** What installers look for. One that did not exist was not read, so these count by their names. */
const INSTALLER_FILE = new RegExp(
  `(^|/)(${[
    String.raw`package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-[\w-]+\.yaml|bun\.lockb|bunfig\.toml|composer\.json`,
    String.raw`pyproject\.toml|[^/]*requirements[^/]*\.txt|Gemfile|Cargo\.toml|go\.(mod|sum|work)|[^/]+\.(lock|gyp|patch)`,
    String.raw`\.(npmrc|yarnrc|pnpmfile|nvmrc|tool-versions|\w+-version|gitattributes)(\.\w+)?|\.(yarn|bundle|cargo)/.+`,
  ].join('|')})$`,
);

/** What the set-up of the base looked at, among the repository's own files. */
export interface Inputs {
  read: string[];
  /** Folders whose entries it listed. */
  listed: string[];
}

/** What set-up installed, ready to be copied. */
export interface Installation {
  /** The files and folders that it made, without what is inside them. */
  paths: string[];
  /** Null if the file system does not record reads. Then every file counts. */
  inputs: Inputs | null;
  bytes: number;
  fingerprint: string;
}

/** How one set-up of the base came out. A refusal is kept too, so that it is not tried for each ticket. */
export type Prepared = {
  id: string;
  commit: string;
  /** A digest of all but the repository that can change the result: the command, the settings, the copied files. */
  conditions: string;
  madeAt: number;
  expiresAt: number;
} & ({ installation: Installation } | { refusal: string });

/** A file in which a tree differs from the commit that was prepared. */
export interface Difference {
  path: string;
  isAddedOrDeleted: boolean;
}

/** Whether a command is known to leave its whole result in the tree. In the sandbox it can write nowhere else. */
export function mayBePrepared(command: string, given: { isSandboxed: boolean; isVouchedFor: boolean }): boolean {
  return given.isSandboxed || given.isVouchedFor || command.split('&&').every((one) => PLAIN_INSTALL.test(one.trim()));
}

export const isInstallerFile = (path: string): boolean => INSTALLER_FILE.test(path);

/** The first difference with which set-up might come out otherwise, if there is one. */
export function firstThatMatters(prepared: Prepared, differences: Difference[]): string | undefined {
  if ('refusal' in prepared) return differences.find(({ path }) => isInstallerFile(path))?.path;
  const { inputs, paths } = prepared.installation;
  if (!inputs) return differences[0]?.path;
  // With the folders above each file, because a submodule differs as one path.
  const read = new Set(inputs.read.flatMap((path) => [path, ...foldersAbove(path)]));
  const [listed, installed] = [new Set(inputs.listed), new Set(paths)];
  return differences.find(({ path, isAddedOrDeleted }) => {
    const above = foldersAbove(path);
    if (isInstallerFile(path) || read.has(path) || [path, ...above].some((one) => installed.has(one))) return true;
    return isAddedOrDeleted && above.some((folder) => listed.has(folder));
  })?.path;
}

/** Without the top folder: installers search it for files that count by their names. */
function foldersAbove(path: string): string[] {
  const names = path.split('/');
  return names.slice(1).map((_, index) => names.slice(0, index + 1).join('/'));
}

/** The limit, but no more than half of the disk above its floor, so that copies never keep an agent from starting. */
export function roomFor(bytes: { limit: number; held: number; free: number; floor: number }): number {
  return Math.max(0, Math.min(bytes.limit, (bytes.held + bytes.free - bytes.floor) / 2));
}

/** The ids to keep, each with its number of spare copies. The newest comes first, and only it has any. */
export function whatToKeep(all: Prepared[], roomBytes: number, now: number): Map<string, number> {
  const kept = new Map<string, number>();
  let left = roomBytes;
  for (const one of all.toSorted((a, b) => b.madeAt - a.madeAt)) {
    const bytes = 'installation' in one ? one.installation.bytes : 0;
    if (one.expiresAt <= now || bytes > left || kept.size === MAX_KEPT) continue;
    const spares = kept.size === 0 && bytes > 0 ? Math.min(SPARES, Math.floor(left / bytes) - 1) : 0;
    kept.set(one.id, spares);
    left -= bytes * (1 + spares);
  }
  return kept;
}
