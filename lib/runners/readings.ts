import type { TicketComment } from '../domain/comment.ts';
import type { GitHubReading } from '../github/probe.ts';
import { isBoardKey } from '../plan/queue.ts';
import { fact } from '../store/facts.ts';
import type { Store } from '../store/store.ts';
import { digest } from '../text/format.ts';
import type { TrackerReading } from '../trackers/tracker.ts';
import type { Setup } from './setup.ts';

/** What was last read of each service. A probe starts from it, and reads only what has changed. */
export interface Readings {
  /** A digest of the settings that they were made under. */
  scope: string;
  github?: GitHubReading;
  board?: TrackerReading;
}

/** A change of shape needs a new name, since the gate of an earlier release may go on writing under the old one. */
export const savedReadings = fact<Readings>('readings-6');

/** Readings that were made under other settings would hide what those settings passed over. */
export function lastReadings({ config: { settings }, identity }: Setup, store: Store): Readings {
  const { LO_OWNER, LO_FEEDBACK_LOGINS, LO_FEEDBACK_SINCE, LO_TRIGGER, LO_ANSWER } = settings;
  const { repository, board } = identity;
  const scope = digest(
    JSON.stringify([repository, board, LO_OWNER, LO_FEEDBACK_LOGINS, LO_FEEDBACK_SINCE, LO_TRIGGER, LO_ANSWER]),
  );
  const saved = savedReadings.read(store);
  return saved?.scope === scope ? saved : { scope };
}

/**
 * For when a fresh reading has disagreed with the probe. The next probe reads this pull request and these comments
 * again, whether or not it sees a change. Otherwise it could plan the same wrong action all night.
 */
export function expireReading(store: Store, pr: number | null, comments: TicketComment[] = []): void {
  const readings = savedReadings.read(store);
  const seen = pr === null ? undefined : readings?.github?.seen[pr];
  if (seen) seen.fingerprint = '';
  const waiting = readings?.board?.unanswered ?? [];
  waiting.push(...comments.filter(({ id, key }) => isBoardKey(key) && !waiting.some((one) => one.id === id)));
  savedReadings.write(store, readings);
}
