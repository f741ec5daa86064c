import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 50;

/** Waits for another process to bring something about. False if it has not in time. */
export async function until(holds: () => boolean | Promise<boolean>, limitMs: number): Promise<boolean> {
  const deadline = performance.now() + limitMs;
  while (!(await holds())) {
    if (performance.now() > deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}
