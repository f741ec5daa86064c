// The `once` keys of the chores that were done.

import { BROKEN, isOfWholeGate } from '../plan/once-keys.ts';
import { HISTORY_MS } from './prune.ts';
import { type Store, scopeIn, unscoped } from './store.ts';

const DAY_MS = 86_400_000;
const WHOLE_GATE = '*';

const stored = (store: Store, key: string): string =>
  (isOfWholeGate(key) ? store.of({ scope: WHOLE_GATE }) : store).scoped(key);

export function doneKeys(store: Store): string[] {
  const sql = `SELECT ${unscoped('key')} AS key FROM done WHERE ${scopeIn('done.key')} IN (?, ?)`;
  return store.all<{ key: string }>(sql, store.scope, WHOLE_GATE).map(({ key }) => key);
}

export function markDone(store: Store, key: string): void {
  store.run('INSERT OR IGNORE INTO done VALUES (?, ?)', stored(store, key), Date.now());
}

/** Forgets the keys that have not been needed for HISTORY_MS. A key that is needed is renewed once a day. */
export function pruneDone(store: Store, needed: string[]): void {
  const now = Date.now();
  const renew = 'UPDATE done SET at = ? WHERE at < ? AND key IN (SELECT value FROM json_each(?))';
  store.run(renew, now, now - DAY_MS, JSON.stringify(needed.map((key) => stored(store, key))));
  store.run('DELETE FROM done WHERE at < ?', now - HISTORY_MS);
}

/** Forgets the alerts about repositories that work again, so that the next failure gets its own. */
export function forgetMended(store: Store, stillBroken: string[]): void {
  const sql = `DELETE FROM done WHERE instr(key, ?) = 1 AND ${unscoped('key')} NOT IN (SELECT value FROM json_each(?))`;
  store.run(sql, stored(store, BROKEN), JSON.stringify(stillBroken));
}
