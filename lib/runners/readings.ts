// What was last read of each service. A probe starts from it, and reads only what has changed.
import type { TicketComment } from '../domain/comment.ts';
import type { Subject } from '../domain/job.ts';
import type { Overview } from '../domain/routing.ts';
import type { GitHubReading } from '../github/probe.ts';
import { isBoardKey } from '../plan/queue.ts';
import { fact, repositoryFact } from '../store/facts.ts';
import type { Store } from '../store/store.ts';
import { digest } from '../text/format.ts';
import type { TrackerReading } from '../trackers/tracker.ts';
import type { Setup } from './setup.ts';

export interface Saved<Reading> {
  /** A digest of the settings that it was made under. Under others, it would hide what those passed over. */
  settings: string;
  reading: Reading;
}

// A change of shape needs a new name, since the gate of an earlier release may go on writing under the old one.
export const savedGitHub = repositoryFact<Saved<GitHubReading>>('github-reading-7');
export const savedBoard = fact<Saved<TrackerReading>>('board-reading-7');
export const savedOverview = fact<Overview>('overview-7');

export function gitHubSettings({ config: { settings }, identity }: Setup): string {
  const { LO_OWNER, LO_FEEDBACK_LOGINS, LO_FEEDBACK_SINCE } = settings;
  return digest(JSON.stringify([identity.repository, LO_OWNER, LO_FEEDBACK_LOGINS, LO_FEEDBACK_SINCE]));
}

/** `repos` are those whose pull requests are known. The comments on another's tickets have not been looked for. */
export function boardSettings({ config: { settings }, identity }: Setup, repos: string[]): string {
  const { LO_OWNER, LO_FEEDBACK_SINCE, LO_TRIGGER, LO_ANSWER } = settings;
  return digest(JSON.stringify([identity.board, repos, LO_OWNER, LO_FEEDBACK_SINCE, LO_TRIGGER, LO_ANSWER]));
}

export function readingUnder<Reading>(settings: string, saved: Saved<Reading> | undefined): Reading | undefined {
  return saved?.settings === settings ? saved.reading : undefined;
}

/**
 * For when a fresh reading has disagreed with the probe. The next probe reads this work and these comments again,
 * whether or not it sees a change. Otherwise it could plan the same wrong action all night.
 */
export function expireReading(
  store: Store,
  { key, pr }: Pick<Subject, 'key' | 'pr'>,
  comments: TicketComment[] = [],
): void {
  const github = savedGitHub.read(store);
  const seen = pr === null ? undefined : github?.reading.seen[pr];
  if (seen) seen.fingerprint = '';
  savedGitHub.write(store, github);

  const board = savedBoard.read(store);
  const waiting = board?.reading.unanswered ?? [];
  waiting.push(...comments.filter(({ id, key }) => isBoardKey(key) && !waiting.some((one) => one.id === id)));
  const hints = board?.reading.hints?.[key];
  if (hints) hints.isExpired = true;
  savedBoard.write(store, board);
}
