// Where the state folder is, and which repository has the top of it.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, sep } from 'node:path';
import { UsageError } from '../domain/errors.ts';
import { askGit, repositoryOf } from './checkout.ts';
import type { Variables } from './env-file.ts';
import { layoutOf, repositoryDir } from './layout.ts';
import type { Settings } from './settings.ts';

interface Located {
  repo: string;
  checkout: string | null;
  settings: Settings;
}

/** Used in file names, to tell apart the instances on one machine. */
export function instanceName(repo: string, { LO_OWNER }: Settings): string {
  return [repo.replace('/', '-').toLowerCase(), LO_OWNER].filter(Boolean).join('-');
}

/** It is named after the .env's own repository. If the .env has none, it is the folder that one of the others has. */
export function stateDirOf(all: [Located, ...Located[]], own: Located | undefined, shell: Variables): string {
  const { LO_STATE_DIR } = all[0].settings;
  const states = join(shell.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'linear-orchestrator');
  const dirOf = ({ repo, settings }: Located): string => join(states, instanceName(repo, settings));
  const used = own || LO_STATE_DIR ? [] : all.map(dirOf).filter((dir) => existsSync(dir));
  if (used.length > 1)
    throw new UsageError(`Set LO_STATE_DIR to the state folder that you want to keep using: ${used.join(' or ')}`);
  // The .env may have meant the current folder, until a file was put in repos/.
  const here =
    own || LO_STATE_DIR || used.length > 0
      ? undefined
      : repositoryOf(askGit(process.cwd(), 'config', 'remote.origin.url') ?? '');
  if (here && existsSync(dirOf({ ...all[0], repo: here }))) {
    throw new UsageError(
      `This folder's repository, ${here}, has been worked on before. With files in repos/, the .env must name it: set LO_REPO, or set LO_STATE_DIR to start without it`,
    );
  }
  const dir = LO_STATE_DIR ?? used[0] ?? dirOf(all[0]);
  if (dir.split(sep).includes('.claude')) {
    throw new UsageError(`LO_STATE_DIR is "${dir}", but agents may not write under a .claude folder. Choose another`);
  }
  const holdsIt = ({ settings, checkout }: Located): boolean =>
    Boolean(settings.LO_REPO) && `${dir}${sep}`.startsWith(`${checkout}${sep}`);
  if (LO_STATE_DIR && all.some(holdsIt)) {
    throw new UsageError(`LO_STATE_DIR is "${dir}", inside your checkout, which must stay unchanged. Choose another`);
  }
  return dir;
}

/**
 * The repository that a state folder began with keeps the top of it, because a session belongs to its worktree's path.
 * That holds even if its settings move from the .env to repos/.
 */
export function firstRepository<T extends Located>(stateDir: string, all: T[], own: T | undefined): T | undefined {
  const file = layoutOf(stateDir).firstRepository;
  const noted = existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
  const known = all.find(({ repo }) => repo.toLowerCase() === noted);
  if (known) return known;
  if (own) return existsSync(repositoryDir({ stateDir, scope: own.repo.toLowerCase() })) ? undefined : own;
  if (noted !== undefined) return undefined;
  const namesake = all.find(({ repo, settings }) => instanceName(repo, settings) === basename(stateDir));
  if (namesake || !existsSync(layoutOf(stateDir).clone)) return namesake;
  throw new UsageError(
    `${stateDir} has one repository's work, but the .env no longer says which repository. Put LO_REPO or LO_GITHUB_REPO back, run \`doctor\` once, and then move it`,
  );
}

/** Without a `repo`, an earlier note stays: that repository may come back to the settings. */
export function noteFirstRepository(stateDir: string, repo = ''): void {
  const file = layoutOf(stateDir).firstRepository;
  if (repo || !existsSync(file)) writeFileSync(file, `${repo.toLowerCase()}\n`);
}
