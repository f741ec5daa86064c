import type { Trial, TrialRecords } from '../domain/trial.ts';
import { TRIAL } from '../plan/actions.ts';
import { DISK_FULL } from '../plan/disk.ts';
import { repositoryFact } from './facts.ts';
import type { Store } from './store.ts';

export const latestTrial = repositoryFact<Trial>('latest-trial');

export function trialRecords(store: Store): TrialRecords {
  // A full disk counts, unlike for a ticket: each time that a trial fills it, all agents are stopped and paused.
  // Beside max(), SQLite takes `error` from the row that has the maximum.
  const sql = `SELECT job ->> 'digest' AS digest, count(*) AS count, max(ended_at) AS lastAt, error FROM jobs
    WHERE key = ? AND (outcome IN ('failed', 'cut') OR error LIKE ?) GROUP BY digest ORDER BY lastAt DESC LIMIT 1`;
  const [failures] = store.all<TrialRecords['failures']>(sql, store.scoped(TRIAL.key), `${DISK_FULL}%`);
  return { latest: latestTrial.read(store), failures };
}
