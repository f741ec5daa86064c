import { pruneJobs } from './job-costs.ts';
import type { Store } from './store.ts';

/** About 25 MB at the usual size of an event, and several busy nights. */
export const ACTIVITY_KEPT = 50_000;
/** Long past the time for which comments are read, so forgetting repeats nothing. */
export const HISTORY_MS = 90 * 86_400_000;

export function prune(store: Store): void {
  const before = Date.now() - HISTORY_MS;
  store.transaction(() => {
    store.run('DELETE FROM activity WHERE id <= (SELECT max(id) FROM activity) - ?', ACTIVITY_KEPT);
    pruneJobs(store, before);
    store.run('DELETE FROM checks WHERE at < ?', before);
    store.run('DELETE FROM corrections WHERE at < ?', before);
    store.run('DELETE FROM homes WHERE used_at < ?', before);
    store.run('DELETE FROM filed WHERE at < ?', before);
    store.run(
      `DELETE FROM records WHERE record ->> 'hold' IS NULL AND record ->> 'lastEndedAt' BETWEEN 1 AND ?`,
      before,
    );
    store.run('DELETE FROM worktrees WHERE NOT kept AND used_at < ?', before);
  });
}
