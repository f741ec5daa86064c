// What the gate and a machine each keep about a job that runs through Temporal, for as long as it does.
import type { Store } from './store.ts';

/** One run of a Temporal workflow. */
export interface Run {
  workflowId: string;
  runId: string;
}

export interface RemoteJob {
  id: string;
  run: Run | null;
  /** On the gate: the last entry of the machine's outbox that it has applied. */
  applied: number;
  /** On the machine: until when the job cannot have been replaced. */
  leaseUntil: number;
  /** On the machine: what the gate last said, as JSON. */
  state: string | null;
}

function select(store: Store, where: string, ...values: string[]): RemoteJob[] {
  const sql = `SELECT id, run, applied, lease_until AS leaseUntil, state FROM remote_jobs WHERE ${where}`;
  const rows = store.all<Omit<RemoteJob, 'run'> & { run: string | null }>(sql, ...values);
  return rows.map((row) => ({ ...row, run: row.run ? JSON.parse(row.run) : null }));
}

export const remoteJobs = (store: Store): RemoteJob[] => select(store, 'true');
export const remoteJob = (store: Store, id: string): RemoteJob | undefined => select(store, 'id = ?', id)[0];

const COLUMNS = { run: 'run', applied: 'applied', leaseUntil: 'lease_until', state: 'state' } as const;

export function updateRemoteJob(store: Store, id: string, change: Partial<Omit<RemoteJob, 'id'>>): void {
  for (const [name, value] of Object.entries(change)) {
    const column = COLUMNS[name as keyof typeof COLUMNS];
    const sql = `INSERT INTO remote_jobs (id, ${column}) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET ${column} = ?2`;
    store.run(sql, id, value && typeof value === 'object' ? JSON.stringify(value) : value);
  }
}

export function forgetRemoteJob(store: Store, id: string): void {
  store.transaction(() => {
    store.run('DELETE FROM remote_jobs WHERE id = ?', id);
    store.run('DELETE FROM outbox WHERE job_id = ?', id);
  });
}

export function addToOutbox(store: Store, id: string, entry: string): void {
  store.run('INSERT INTO outbox (job_id, entry) VALUES (?, ?)', id, entry);
}

/** The oldest entries, as many as fit in `maxLength`, and at least one. */
export function readOutbox(store: Store, id: string, maxLength: number): { id: number; entry: string }[] {
  const before = 'total(length(entry)) OVER (ORDER BY id) - length(entry)';
  const sql = `SELECT id, entry FROM (SELECT id, entry, ${before} AS before FROM outbox WHERE job_id = ?)
    WHERE before = 0 OR before + length(entry) <= ? ORDER BY id`;
  return store.all(sql, id, maxLength);
}

export function removeFromOutbox(store: Store, id: string, upTo: number): void {
  store.run('DELETE FROM outbox WHERE job_id = ? AND id <= ?', id, upTo);
}
