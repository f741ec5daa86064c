import type { Trial, TrialRecords } from '../domain/trial.ts';
import { TRIAL } from '../plan/actions.ts';
import { fact } from './facts.ts';
import type { Store } from './store.ts';

export const latestTrial = fact<Trial>('latest-trial');

export function trialRecords(store: Store): TrialRecords {
  // Beside max(), SQLite takes `error` from the row that has the maximum.
  const sql = `SELECT job ->> 'digest' AS digest, count(*) AS count, max(ended_at) AS lastAt, error FROM jobs
    WHERE key = ? AND outcome IN ('failed', 'cut') GROUP BY digest ORDER BY lastAt DESC LIMIT 1`;
  return { latest: latestTrial.read(store), failures: store.all<TrialRecords['failures']>(sql, TRIAL.key)[0] };
}
