import { processTable } from './processes.ts';

/** Identifies a process. A pid alone does not, because the system reuses pids. */
export type ProcessId = { pid: number; started: string };

export function identify(pid: number): ProcessId | undefined {
  // To kill(2), zero and negative numbers mean whole groups of processes.
  if (!Number.isInteger(pid) || pid <= 0) return undefined;
  const started = processTable.started(pid);
  return started === undefined ? undefined : { pid, started };
}

export function isAlive(id: ProcessId): boolean {
  const current = identify(id.pid);
  return current !== undefined && current.started === id.started;
}

/** Sends the signal unless the process has ended or its pid was reused. Returns whether it was sent. */
export function signal(id: ProcessId, name: NodeJS.Signals): boolean {
  if (!isAlive(id)) return false;
  try {
    return process.kill(id.pid, name);
  } catch {
    // It has just ended, or now belongs to another user.
    return false;
  }
}
