import { type Store, scopeIn, unscoped } from './store.ts';

export interface WorktreeRow {
  folder: string;
  key: string | null;
  branch: string | null;
  kept: number;
  session: string | null;
  /** The CLI's running total for the session, from which each turn's own cost is worked out. */
  sessionCost: number;
}

/** The most recently used come first. */
export function worktreeRows(store: Store): WorktreeRow[] {
  return store.all(
    `SELECT ${unscoped('folder')} AS folder, key, branch, kept, session, session_cost AS sessionCost FROM worktrees
     WHERE ${scopeIn('worktrees.folder')} = ? ORDER BY used_at DESC`,
    store.scope,
  );
}

export function useWorktree(store: Store, folder: string, key: string, branch: string): void {
  store.run(
    `INSERT INTO worktrees (folder, key, branch, used_at) VALUES (?1, ?2, ?3, ?4)
     ON CONFLICT DO UPDATE SET key = ?2, branch = ?3, used_at = ?4, kept = 0`,
    store.scoped(folder),
    key,
    branch,
    Date.now(),
  );
}

export function keepWorktree(store: Store, folder: string): void {
  store.run(
    'INSERT INTO worktrees (folder, kept, used_at) VALUES (?, 1, ?) ON CONFLICT DO UPDATE SET kept = 1',
    store.scoped(folder),
    Date.now(),
  );
}

export function setSession(store: Store, folder: string, session: string | null, cost = 0): void {
  store.run('UPDATE worktrees SET session = ?, session_cost = ? WHERE folder = ?', session, cost, store.scoped(folder));
}
