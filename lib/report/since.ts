import { UsageError } from '../domain/errors.ts';
import { oneLine, spanMs } from '../text/format.ts';

/** From yesterday's leaving to this morning, however long the day was. */
const DEFAULT_SINCE = '24h';

/** A span back from now, or a date. */
export function parseSince(given: string | undefined, now: number): number {
  const text = (given ?? DEFAULT_SINCE).trim();
  const since = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text) : now - spanMs(text);
  if (since <= now) return Math.max(0, since);
  throw new UsageError(
    `since is "${oneLine(text)}", but it must be a span such as 90m, 12h or 3d, or a past time such as 2026-03-01T18:00`,
  );
}
