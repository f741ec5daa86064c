// The store is the only buffer: a reader is a cursor in it, so a slow or late one costs the gate no memory.
import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import type { Activity } from '../domain/activity.ts';
import { UsageError } from '../domain/errors.ts';
import type { Job } from '../domain/job.ts';
import { subjectOf } from '../plan/actions.ts';
import { type ActivityRow, activityAfter, activityBefore, lastActivityId, resultOf } from '../store/activity.ts';
import { findJob } from '../store/jobs.ts';
import type { Store } from '../store/store.ts';
import { oneLine } from '../text/format.ts';
import { holdsWebToken } from './token.ts';

/** At most a megabyte, and a few milliseconds of the gate's time. */
const PAGE = 200;
const MAX_LAST = 1_000;
/** Workers are other processes, so the store is asked, and only while someone is connected. */
const POLL_MS = 250;
/** Keeps a tunnel from closing a quiet stream. */
const HEARTBEAT_MS = 15_000;

export interface FeedEvent extends ActivityRow {
  job: { key: string; label: string; repoName?: string; machine?: string; kind: Job['kind'] } | null;
}

export interface FeedPage {
  events: FeedEvent[];
  /** The results of this page's tool calls that come after the page. */
  laterResults: { jobId: string; activity: Activity }[];
  hasEarlier: boolean;
  hasLater: boolean;
}

export function feed(c: Context, store: Store): Response {
  const key = c.req.query('key') ?? null;
  const after = whole('Last-Event-ID', c.req.header('last-event-id')) ?? whole('after', c.req.query('after'));
  const last = whole('last', c.req.query('last'), MAX_LAST);
  let cursor = after ?? (last === undefined ? 0 : cursorBeforeLast(store, last, key));

  return streamSSE(c, async (stream) => {
    let beatAt = 0;
    while (!stream.aborted && holdsWebToken(store, c.req.raw)) {
      const newest = lastActivityId(store);
      if (newest < cursor) {
        cursor = 0;
        await stream.write('id: 0\nevent: reset\ndata: {}\n\n');
      }
      const rows = newest > cursor ? activityAfter(store, cursor, PAGE, key) : [];
      const hasMore = rows.length === PAGE;
      cursor = Math.max(rows.at(-1)?.id ?? 0, hasMore ? 0 : newest);
      if (rows.length > 0) await stream.write(withJobs(store, rows).map(frame).join(''));
      if (!hasMore && performance.now() >= beatAt) {
        beatAt = performance.now() + HEARTBEAT_MS;
        await stream.write(': up to date\n\n');
      }
      await stream.sleep(hasMore ? 0 : POLL_MS);
    }
  });
}

export function earlierEvents(c: Context, store: Store): FeedEvent[] {
  const before = whole('before', c.req.query('before')) ?? Number.MAX_SAFE_INTEGER;
  const last = whole('last', c.req.query('last'), MAX_LAST) ?? PAGE;
  return withJobs(store, activityBefore(store, before, last, c.req.query('key') ?? null));
}

/** The events just after an id, or else those just before one. */
export function feedPage(c: Context, store: Store): FeedPage {
  const key = c.req.query('key') ?? null;
  const after = whole('after', c.req.query('after'));
  const before = whole('before', c.req.query('before')) ?? Number.MAX_SAFE_INTEGER;
  const size = whole('size', c.req.query('size'), MAX_LAST) ?? PAGE;
  const rows = after === undefined ? activityBefore(store, before, size, key) : activityAfter(store, after, size, key);
  const [first, last] = [rows[0], rows.at(-1)];
  return {
    events: withJobs(store, rows),
    laterResults: laterResults(store, rows),
    hasEarlier: first !== undefined && activityBefore(store, first.id, 1, key).length > 0,
    hasLater: last !== undefined && activityAfter(store, last.id, 1, key).length > 0,
  };
}

function laterResults(store: Store, rows: ActivityRow[]): FeedPage['laterResults'] {
  const answered = new Set(
    rows.flatMap(({ jobId, activity }) => (activity.type === 'tool-result' ? [jobId + activity.id] : [])),
  );
  return rows.flatMap((row) => {
    const { jobId, activity: call } = row;
    const activity = call.type === 'tool' && !answered.has(jobId + call.id) && resultOf(store, row, call.id);
    return activity ? [{ jobId, activity }] : [];
  });
}

function cursorBeforeLast(store: Store, last: number, key: string | null): number {
  const next = lastActivityId(store) + 1;
  return (activityBefore(store, next, last, key)[0]?.id ?? next) - 1;
}

const frame = (event: FeedEvent): string => `id: ${event.id}\ndata: ${JSON.stringify(event)}\n\n`;

function withJobs(store: Store, rows: ActivityRow[]): FeedEvent[] {
  const jobs = new Map([...new Set(rows.map(({ jobId }) => jobId))].map((id) => [id, findJob(store, id)]));
  return rows.map((row) => {
    const { job, machine } = jobs.get(row.jobId) ?? {};
    if (!job) return { ...row, job: null };
    const { key, label, repoName } = subjectOf(job);
    return { ...row, job: { key, label, repoName, machine: machine ?? undefined, kind: job.kind } };
  });
}

function whole(name: string, text: string | undefined, max = Number.MAX_SAFE_INTEGER): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) <= max) return Number(text);
  throw new UsageError(`${name} is "${oneLine(text)}", but it must be a whole number up to ${max}`);
}
