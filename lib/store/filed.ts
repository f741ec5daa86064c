import type { FiledTicket } from '../domain/ticket.ts';
import { type Store, scopeIn, unscoped } from './store.ts';

export function recordFiled(store: Store, { label, title, url, pr }: FiledTicket): void {
  store.run('INSERT OR IGNORE INTO filed VALUES (?, ?, ?, ?, ?)', store.scoped(label), title, url, pr, Date.now());
}

export function filedSince(store: Store, since: number): FiledTicket[] {
  return store.all(
    `SELECT ${unscoped('label')} AS label, title, url, pr FROM filed WHERE ${scopeIn('filed.label')} = ? AND at >= ? ORDER BY at`,
    store.scope,
    since,
  );
}
