import { join } from 'node:path';
import { digest } from '../text/format.ts';

/** What is where in the state folder, beside the store. */
export function layoutOf(stateDir: string): Record<keyof typeof NAMES, string> {
  const entries = Object.entries(NAMES).map(([name, path]) => [name, join(stateDir, path)]);
  return Object.fromEntries(entries);
}

const NAMES = {
  log: 'gate.log',
  clone: 'clone.git',
  worktrees: 'worktrees',
  pictures: 'pictures',
  skills: 'skills',
  opener: 'open.html',
};

/** What the tag of every process in this instance's jobs starts with. The job's id follows. */
export function tagPrefix(stateDir: string): string {
  return `${digest(stateDir)}.`;
}
