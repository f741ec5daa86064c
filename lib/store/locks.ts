// Named locks between processes. The lock of a process that has died is free.
import { setTimeout as sleep } from 'node:timers/promises';
import { identify, isAlive, type ProcessId, signal } from '../machine/identity.ts';
import type { Store } from './store.ts';

const POLL_MS = 30;
const RELEASE_AGAIN_MS = 500;

export const thisProcess = identify(process.pid) as ProcessId;

export function liveHolder(store: Store, name: string): ProcessId | undefined {
  const [row] = store.all<{ process: string }>('SELECT process FROM locks WHERE name = ?', name);
  const holder: ProcessId | undefined = row && JSON.parse(row.process);
  return holder && isAlive(holder) ? holder : undefined;
}

export function heldLocks(store: Store): string[] {
  const names = store.all<{ name: string }>('SELECT name FROM locks').map(({ name }) => name);
  return names.filter((name) => liveHolder(store, name));
}

/** Takes the lock if it is free. Otherwise returns its holder. */
export function takeLock(store: Store, name: string): ProcessId | undefined {
  return store.transaction(() => {
    const holder = liveHolder(store, name);
    if (!holder) store.run('INSERT OR REPLACE INTO locks VALUES (?, ?)', name, JSON.stringify(thisProcess));
    return holder;
  });
}

export function releaseLock(store: Store, name: string): void {
  store.run('DELETE FROM locks WHERE name = ? AND process = ?', name, JSON.stringify(thisProcess));
}

export function holdsLock(store: Store, name: string): boolean {
  return store.all('SELECT 1 FROM locks WHERE name = ? AND process = ?', name, JSON.stringify(thisProcess)).length > 0;
}

/** On a full disk this fails, and the lock of a living process would then be held for ever. It stays held meanwhile. */
function releaseWhenPossible(store: Store, name: string): void {
  try {
    releaseLock(store, name);
  } catch {
    setTimeout(() => releaseWhenPossible(store, name), RELEASE_AGAIN_MS).unref();
  }
}

/** Waits for the lock, and holds it during the work. */
export async function withLock<T>(store: Store, name: string, work: () => Promise<T>, abort?: AbortSignal): Promise<T> {
  while (takeLock(store, name)) await sleep(POLL_MS, undefined, { signal: abort });
  try {
    return await work();
  } finally {
    releaseWhenPossible(store, name);
  }
}

/** Brings the gate's next probe forward, if a gate runs. */
export function wakeGate(store: Store): void {
  const gate = liveHolder(store, 'gate');
  if (gate) signal(gate, 'SIGUSR2');
}
