import { join } from 'node:path';
import { digest } from '../text/format.ts';

/** The paths in the state folder, other than the store's. The clone and the trees are those of the first repository. */
export function layoutOf(stateDir: string): Record<keyof typeof NAMES, string> {
  const entries = Object.entries(NAMES).map(([name, path]) => [name, join(stateDir, path)]);
  return Object.fromEntries(entries);
}

interface Place {
  stateDir: string;
  scope?: string;
}

export function repositoryDir({ stateDir, scope }: Place): string {
  return scope ? join(stateDir, NAMES.repositories, scope) : stateDir;
}

/** The folders that each repository has for itself. */
export function foldersOf(place: Place): Record<'clone' | 'worktrees' | 'checks' | 'prepared', string> {
  const { clone, worktrees, checks, prepared } = layoutOf(repositoryDir(place));
  return { clone, worktrees, checks, prepared };
}

const NAMES = {
  log: 'gate.log',
  gate: 'gate.json',
  diskWasFull: 'disk-was-full',
  privateKey: 'private-key',
  worker: 'worker',
  firstRepository: 'first-repository',
  repositories: 'repos',
  clone: 'clone.git',
  worktrees: 'worktrees',
  checks: 'checks',
  prepared: 'prepared',
  pictures: 'pictures',
  skills: 'skills',
  opener: 'open.html',
};

/** A job's processes are tagged with this prefix, which identifies the instance, and then the job's id. */
export function tagPrefix(stateDir: string): string {
  return `${digest(stateDir)}.`;
}
