// Which machine has the worktree and the session of each piece of work.
import type { Home } from '../domain/machines.ts';
import { type Store, scopeIn, unscoped } from './store.ts';

export interface HomeRow {
  key: string;
  machine: string;
  /** The worktree's path there. */
  dir: string;
  session: string | null;
  waitingSince: number | null;
}

export function homeRows(store: Store): HomeRow[] {
  const sql = `SELECT ${unscoped('key')} AS key, machine, dir, session, waiting_since AS waitingSince FROM homes`;
  return store.all(`${sql} WHERE ${scopeIn('homes.key')} = ?`, store.scope);
}

export function readHomes(store: Store): Record<string, Home> {
  return Object.fromEntries(
    homeRows(store).map(({ key, machine, waitingSince }) => [
      key,
      { machine, waitingSince: waitingSince ?? undefined },
    ]),
  );
}

export function setHome(store: Store, key: string, machine: string, dir: string): void {
  store.run(
    `INSERT INTO homes (key, machine, dir, used_at) VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE
     SET session = iif(machine = ?2 AND dir = ?3, session, NULL), machine = ?2, dir = ?3, used_at = ?4`,
    store.scoped(key),
    machine,
    dir,
    Date.now(),
  );
}

export function setHomeSession(store: Store, key: string, session: string): void {
  store.run('UPDATE homes SET session = ? WHERE key = ?', session, store.scoped(key));
}

/** These wait from now on, unless they did already. All others of the repository wait no more. */
export function setWaitingForHome(store: Store, keys: string[]): void {
  const isWaiting = 'key IN (SELECT value FROM json_each(?1))';
  store.run(
    `UPDATE homes SET waiting_since = iif(${isWaiting}, ?2, NULL)
     WHERE ${scopeIn('key')} = ?3 AND (${isWaiting}) = (waiting_since IS NULL)`,
    JSON.stringify(keys.map((key) => store.scoped(key))),
    Date.now(),
    store.scope,
  );
}
