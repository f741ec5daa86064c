// The `once` keys of the chores that were done.

import { HISTORY_MS } from './prune.ts';
import type { Store } from './store.ts';

const DAY_MS = 86_400_000;

export function doneKeys(store: Store): string[] {
  return store.all<{ key: string }>('SELECT key FROM done').map(({ key }) => key);
}

export function markDone(store: Store, key: string): void {
  store.run('INSERT OR IGNORE INTO done VALUES (?, ?)', key, Date.now());
}

/** Forgets the keys that have not been needed for HISTORY_MS. A key that is needed is renewed once a day. */
export function pruneDone(store: Store, needed: string[]): void {
  const now = Date.now();
  const renew = 'UPDATE done SET at = ? WHERE at < ? AND key IN (SELECT value FROM json_each(?))';
  store.run(renew, now, now - DAY_MS, JSON.stringify(needed));
  store.run('DELETE FROM done WHERE at < ?', now - HISTORY_MS);
}
