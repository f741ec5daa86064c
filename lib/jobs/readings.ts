import type { GitHubReading } from '../github/probe.ts';
import { fact } from '../store/facts.ts';
import type { Store } from '../store/store.ts';
import { digest } from '../text/format.ts';
import type { LinearReading } from '../trackers/linear/probe.ts';
import type { Setup } from './setup.ts';

/** What was last read of each service. A probe starts from it, and reads only what has changed. */
export interface Readings {
  scope: string;
  github?: GitHubReading;
  linear?: LinearReading;
}

export const savedReadings = fact<Readings>('readings');
/** A `tick` by hand saves its own, and a new store has none. */
const savedBy = fact<number>('readings-saved-by');

/** Parsing them anew at each probe would be most of an idle gate's garbage. Older ones are as good to start from. */
const held = new WeakMap<Store, { readings: Readings; json: string }>();

export function saveReadings(store: Store, readings: Readings): void {
  const json = JSON.stringify(readings);
  if (json === held.get(store)?.json && savedBy.read(store) === process.pid) return;
  store.transaction(() => {
    savedReadings.write(store, readings);
    savedBy.write(store, process.pid);
  });
  held.set(store, { readings, json });
}

/** Readings that were made under other settings would hide what those settings passed over. */
export function lastReadings({ config: { settings }, identity }: Setup, store: Store): Readings {
  const { LO_OWNER, LO_FEEDBACK_LOGINS, LO_FEEDBACK_SINCE, LO_TRIGGER, LO_ANSWER } = settings;
  const { repository, board } = identity;
  const scope = digest(
    JSON.stringify([repository, board, LO_OWNER, LO_FEEDBACK_LOGINS, LO_FEEDBACK_SINCE, LO_TRIGGER, LO_ANSWER]),
  );
  const saved = held.get(store)?.readings ?? savedReadings.read(store);
  return saved?.scope === scope ? { ...saved } : { scope };
}
