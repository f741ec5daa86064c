import type { SavedResult } from '../domain/job.ts';
import type { TicketRecord } from '../domain/world.ts';
import { subjectOf } from '../plan/actions.ts';
import { FRESH_RECORD } from '../plan/records.ts';
import { upgradeJob, upgradeRecord, upgradeResult } from './format-1.ts';
import { type Store, scopeIn, unscoped } from './store.ts';

export function readRecords(store: Store): Record<string, TicketRecord> {
  const records: Record<string, TicketRecord> = {};
  const rows = (column: string, table: string): { key: string; json: string }[] =>
    store.all(
      `SELECT ${unscoped('key')} AS key, ${column} AS json FROM ${table} WHERE ${scopeIn(`${table}.key`)} = ?`,
      store.scope,
    );
  for (const { key, json: record } of rows('record', 'records')) {
    records[key] = { ...FRESH_RECORD, ...upgradeRecord(JSON.parse(record)) };
  }
  for (const { key, json: job } of rows('job', 'results')) {
    records[key] = { ...(records[key] ?? FRESH_RECORD), unfinished: upgradeJob(JSON.parse(job)) };
  }
  return records;
}

/** Without `unfinished`, which is kept with the result. */
export function readRecord(store: Store, key: string): TicketRecord {
  const [row] = store.all<{ record: string }>('SELECT record FROM records WHERE key = ?', store.scoped(key));
  return { ...FRESH_RECORD, ...(row && upgradeRecord(JSON.parse(row.record))) };
}

export function updateRecord(store: Store, key: string, change: (record: TicketRecord) => Partial<TicketRecord>): void {
  store.transaction(() => {
    const record = readRecord(store, key);
    store.run(
      'INSERT OR REPLACE INTO records VALUES (?, ?)',
      store.scoped(key),
      JSON.stringify({ ...record, ...change(record) }),
    );
  });
}

export function saveResult(store: Store, { id, job, value }: SavedResult): void {
  store.run(
    'INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)',
    store.scoped(subjectOf(job).key),
    id,
    JSON.stringify(job),
    JSON.stringify(value),
  );
}

export function savedResult(store: Store, key: string): SavedResult | undefined {
  const [row] = store.all<{ id: string; job: string; value: string }>(
    'SELECT * FROM results WHERE key = ?',
    store.scoped(key),
  );
  return row && { id: row.id, job: upgradeJob(JSON.parse(row.job)), value: upgradeResult(JSON.parse(row.value)) };
}

export function dropResult(store: Store, key: string): void {
  store.run('DELETE FROM results WHERE key = ?', store.scoped(key));
}

/** The store of each repository in which the ticket was parked before it had a pull request. */
export function storesWithPark(store: Store, key: string): Store[] {
  const sql = `SELECT ${scopeIn('key')} AS scope FROM records
    WHERE ${unscoped('key')} = ? AND record ->> '$.hold.kind' = 'parked'`;
  return store.all<{ scope: string }>(sql, key).map((row) => store.of(row));
}
