import { join } from 'node:path';
import { digest } from '../text/format.ts';

/** The paths in the state folder, other than the store's. */
export function layoutOf(stateDir: string): Record<keyof typeof NAMES, string> {
  const entries = Object.entries(NAMES).map(([name, path]) => [name, join(stateDir, path)]);
  return Object.fromEntries(entries);
}

const NAMES = {
  log: 'gate.log',
  gate: 'gate.json',
  diskWasFull: 'disk-was-full',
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
