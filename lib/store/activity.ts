import type { Activity } from '../domain/activity.ts';
import { type Store, scopeIn, unscoped } from './store.ts';

export interface ActivityRow {
  /** Rises without reuse, so a reader can go on from the last one it saw. */
  id: number;
  jobId: string;
  at: number;
  activity: Activity;
}

export function recordActivity(store: Store, jobId: string, activity: Activity): void {
  store.run(
    'INSERT INTO activity (job_id, at, activity) VALUES (?, ?, ?)',
    jobId,
    Date.now(),
    JSON.stringify(activity),
  );
}

function select(store: Store, rest: string, ...values: (string | number | null)[]): ActivityRow[] {
  const sql = `SELECT id, job_id AS jobId, at, activity FROM activity WHERE ${rest}`;
  return store
    .all<Omit<ActivityRow, 'activity'> & { activity: string }>(sql, ...values)
    .map((row) => ({ ...row, activity: JSON.parse(row.activity) }));
}

const OF_TICKET = `(?3 IS NULL OR job_id IN
  (SELECT id FROM jobs WHERE ${unscoped('key')} = ?3 AND (?4 IS NULL OR ${scopeIn('key')} = ?4)))`;

/** Oldest first; of one ticket's jobs, or of all. Without a `scope`, the ticket's jobs in every repository count. */
export function activityAfter(
  store: Store,
  id: number,
  limit: number,
  key: string | null = null,
  scope: string | null = null,
): ActivityRow[] {
  return select(store, `id > ?1 AND ${OF_TICKET} ORDER BY id LIMIT ?2`, id, limit, key, scope);
}

/** The last ones before an id, oldest first. */
export function activityBefore(
  store: Store,
  id: number,
  limit: number,
  key: string | null,
  scope: string | null = null,
): ActivityRow[] {
  return select(store, `id < ?1 AND ${OF_TICKET} ORDER BY id DESC LIMIT ?2`, id, limit, key, scope).reverse();
}

/** The result of a tool call, if it has come. */
export function resultOf(store: Store, { id, jobId }: ActivityRow, callId: string): Activity | undefined {
  const isResult = "activity ->> 'type' = 'tool-result' AND activity ->> 'id' = ?";
  return select(store, `job_id = ? AND id > ? AND ${isResult} ORDER BY id LIMIT 1`, jobId, id, callId)[0]?.activity;
}

/** The last error of Claude's API, unless some agent has had an answer since. */
export function lastApiError(store: Store): { at: number; text: string } | null {
  const isFromApi = "activity ->> 'type' IN ('message', 'tool') OR activity ->> 'isApiError'";
  const [last] = select(store, `${isFromApi} ORDER BY id DESC LIMIT 1`);
  return last?.activity.type === 'warning' ? { at: last.at, text: last.activity.text } : null;
}

export function lastActivityId(store: Store): number {
  return store.all<{ id: number | null }>('SELECT max(id) AS id FROM activity')[0]?.id ?? 0;
}

/** The file of a ticket's latest screenshot with each caption. */
export function screenshotFiles(store: Store, key: string): Map<string, string> {
  const ofTicket = 'job_id IN (SELECT id FROM jobs WHERE key = ?)';
  const rows = select(store, `${ofTicket} AND activity ->> 'type' = 'picture' ORDER BY id`, store.scoped(key));
  return new Map(
    rows.flatMap(({ activity }) => (activity.type === 'picture' ? [[activity.caption, activity.file]] : [])),
  );
}

/** What a job is doing, which a tool's output does not say. */
export function latestActivity(store: Store, jobId: string): ActivityRow | undefined {
  return select(store, `job_id = ? AND activity ->> 'type' != 'tool-result' ORDER BY id DESC LIMIT 1`, jobId)[0];
}
