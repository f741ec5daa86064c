import type { FiledTicket } from '../domain/ticket.ts';
import type { Store } from './store.ts';

export function recordFiled(store: Store, { label, title, url, pr }: FiledTicket): void {
  store.run('INSERT OR IGNORE INTO filed VALUES (?, ?, ?, ?, ?)', label, title, url, pr, Date.now());
}

export function filedSince(store: Store, since: number): FiledTicket[] {
  return store.all('SELECT label, title, url, pr FROM filed WHERE at >= ? ORDER BY at', since);
}
