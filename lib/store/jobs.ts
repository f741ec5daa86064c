import type { Job, Order, Outcome } from '../domain/job.ts';
import type { JobCost } from '../domain/stats.ts';
import type { ProcessId } from '../machine/identity.ts';
import { subjectOf } from '../plan/actions.ts';
import { HOUR_MS } from '../plan/comments.ts';
import { afterJob } from '../plan/records.ts';
import { upgradeJob } from './format-1.ts';
import { dropResult, updateRecord } from './records.ts';
import { type Store, scopeIn, unscoped } from './store.ts';

export interface JobRow {
  id: string;
  job: Job;
  /** Its repository's. */
  scope: string;
  /** Null if it ran on this one. */
  machine: string | null;
  process: ProcessId;
  startedAt: number;
  endedAt: number | null;
  outcome: Outcome | null;
  error: string | null;
  /** Why it was asked to stop. */
  stop: string | null;
  costUsd: number;
  inputTokens: number;
  outputTokens: number;
}

function select(store: Store, where: string, ...values: (string | number)[]): JobRow[] {
  const rows = store.all<Omit<JobRow, 'job' | 'process'> & { job: string; process: string }>(
    `SELECT id, job, ${scopeIn('key')} AS scope, machine, process, started_at AS startedAt, ended_at AS endedAt, outcome, error, stop, cost AS costUsd,
      input_tokens AS inputTokens, output_tokens AS outputTokens FROM jobs WHERE ${where} ORDER BY started_at`,
    ...values,
  );
  return rows.map((row) => ({ ...row, job: upgradeJob(JSON.parse(row.job)), process: JSON.parse(row.process) }));
}

/** In every repository, as are the next three. */
export const runningJobs = (store: Store): JobRow[] => select(store, 'ended_at IS NULL');
export const jobsSince = (store: Store, since: number): JobRow[] =>
  select(store, 'ended_at IS NULL OR ended_at >= ?', since);
export const runningHere = (store: Store): JobRow[] => select(store, 'ended_at IS NULL AND machine IS NULL');
export const runningElsewhere = (store: Store): JobRow[] => select(store, 'ended_at IS NULL AND machine IS NOT NULL');
export const jobsOf = (store: Store, key: string): JobRow[] => select(store, 'key = ?', store.scoped(key));
export const findJob = (store: Store, id: string): JobRow | undefined => select(store, 'id = ?', id)[0];

/** Records the intent to start a job. False if its ticket has a worker already. */
export function beginJob(store: Store, { id, job, place }: Order, process: ProcessId): boolean {
  const sql = 'INSERT OR IGNORE INTO jobs (id, key, job, process, started_at, machine) VALUES (?, ?, ?, ?, ?, ?)';
  return (
    store.run(
      sql,
      id,
      store.scoped(subjectOf(job).key),
      JSON.stringify(job),
      JSON.stringify(process),
      Date.now(),
      place?.machine ?? null,
    ) === 1
  );
}

export function setWorker(store: Store, id: string, process: ProcessId): void {
  store.run('UPDATE jobs SET process = ? WHERE id = ?', JSON.stringify(process), id);
}

export function askToStop(store: Store, id: string, reason: string): void {
  store.run('UPDATE jobs SET stop = ? WHERE id = ?', reason, id);
}

/** False if it has ended already. */
export function endJob(store: Store, { id, job }: Order, outcome: Outcome, error: string | null): boolean {
  return store.transaction(() => {
    const sql = 'UPDATE jobs SET ended_at = ?, outcome = ?, error = ? WHERE id = ? AND ended_at IS NULL';
    if (store.run(sql, Date.now(), outcome, error, id) === 0) return false;
    store.run('DELETE FROM inbox WHERE job_id = ?', id);
    const own = store.of(findJob(store, id) as JobRow);
    updateRecord(own, subjectOf(job).key, (record) => afterJob(record, outcome, error, Date.now()));
    if (outcome === 'done') dropResult(own, subjectOf(job).key);
    return true;
  });
}

export function addSpend(
  store: Store,
  id: string,
  key: string,
  usd: number,
  tokens: { input: number; output: number },
): void {
  const sql =
    'UPDATE jobs SET cost = cost + ?, input_tokens = input_tokens + ?, output_tokens = output_tokens + ? WHERE id = ?';
  store.run(sql, usd, tokens.input, tokens.output, id);
  updateRecord(store, key, (record) => ({ spentUsd: record.spentUsd + usd }));
}

export interface Spend {
  costUsd: number;
  inputTokens: number;
  outputTokens: number;
}

export function totalSpend(jobs: Spend[]): Spend {
  const total = (name: keyof Spend): number => jobs.reduce((sum, job) => sum + job[name], 0);
  return { costUsd: total('costUsd'), inputTokens: total('inputTokens'), outputTokens: total('outputTokens') };
}

/** What each job of these tickets has spent. */
export function spendOf(store: Store, keys: string[]): (Spend & Omit<JobCost, 'kind' | 'model'>)[] {
  return store.all(
    `SELECT ${unscoped('key')} AS key, job ->> 'pr' AS pr, started_at AS startedAt, ended_at AS endedAt, cost AS costUsd,
      input_tokens AS inputTokens, output_tokens AS outputTokens
     FROM jobs WHERE jobs.key IN (SELECT value FROM json_each(?))`,
    JSON.stringify(keys.map((key) => store.scoped(key))),
  );
}

export function addToInbox(store: Store, id: string, text: string): void {
  store.run('INSERT INTO inbox (job_id, text) VALUES (?, ?)', id, text);
}

export function readInbox(store: Store, id: string): { id: number; text: string }[] {
  return store.all('SELECT id, text FROM inbox WHERE job_id = ? ORDER BY id', id);
}

export function removeFromInbox(store: Store, rows: { id: number }[]): void {
  for (const row of rows) store.run('DELETE FROM inbox WHERE id = ?', row.id);
}

export function takeInbox(store: Store, id: string): string[] {
  const rows = readInbox(store, id);
  removeFromInbox(store, rows);
  return rows.map(({ text }) => text);
}

/** In the last 24 hours: a night runs past midnight. */
export function spentToday(store: Store): number {
  const sql = 'SELECT total(cost) AS usd FROM jobs WHERE ended_at IS NULL OR ended_at >= ?';
  return store.all<{ usd: number }>(sql, Date.now() - 24 * HOUR_MS)[0]?.usd ?? 0;
}
