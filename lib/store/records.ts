import { FRESH_RECORD, type TicketRecord } from '../domain/world.ts';
import type { Job } from '../plan/actions.ts';
import type { Store } from './store.ts';

export function readRecords(store: Store): Record<string, TicketRecord> {
  const records: Record<string, TicketRecord> = {};
  for (const { key, record } of store.all<{ key: string; record: string }>('SELECT key, record FROM records')) {
    records[key] = { ...FRESH_RECORD, ...JSON.parse(record) };
  }
  for (const { key, job } of store.all<{ key: string; job: string }>('SELECT key, job FROM results')) {
    records[key] = { ...(records[key] ?? FRESH_RECORD), unfinished: JSON.parse(job) };
  }
  return records;
}

type Counters = Omit<TicketRecord, 'unfinished'>;

export function readRecord(store: Store, key: string): Counters {
  const [row] = store.all<{ record: string }>('SELECT record FROM records WHERE key = ?', key);
  return { ...FRESH_RECORD, ...(row && JSON.parse(row.record)) };
}

export function updateRecord(store: Store, key: string, change: (record: Counters) => Partial<Counters>): void {
  store.transaction(() => {
    const record = readRecord(store, key);
    store.run('INSERT OR REPLACE INTO records VALUES (?, ?)', key, JSON.stringify({ ...record, ...change(record) }));
  });
}

/** What a model turn produced, kept from the moment that it is paid for until every write that follows is made. */
export interface SavedResult {
  /** The job that produced it. Its writes carry this id, whichever later job makes them. */
  id: string;
  job: Job;
  value: unknown;
}

export function saveResult(store: Store, { id, job, value }: SavedResult): void {
  store.run(
    'INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)',
    job.key,
    id,
    JSON.stringify(job),
    JSON.stringify(value),
  );
}

export function savedResult(store: Store, key: string): SavedResult | undefined {
  const [row] = store.all<{ id: string; job: string; value: string }>('SELECT * FROM results WHERE key = ?', key);
  return row && { id: row.id, job: JSON.parse(row.job), value: JSON.parse(row.value) };
}

export function dropResult(store: Store, key: string): void {
  store.run('DELETE FROM results WHERE key = ?', key);
}
