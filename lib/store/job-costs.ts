import type { JobCost } from '../domain/stats.ts';
import { type Store, scopeIn, unscoped } from './store.ts';

/** A row of `jobs`, in the columns of `pruned_jobs`. */
const COST_OF_JOB = "key, job ->> 'pr' AS pr, job ->> 'kind' AS kind, model, started_at, ended_at, cost";

export function setModel(store: Store, id: string, model: string): void {
  store.run('UPDATE jobs SET model = ? WHERE id = ? AND model IS NOT ?', model, id, model);
}

/** What each cost stays, in under 100 bytes. */
export function pruneJobs(store: Store, before: number): void {
  store.transaction(() => {
    store.run(`INSERT INTO pruned_jobs SELECT ${COST_OF_JOB} FROM jobs WHERE ended_at < ?`, before);
    store.run('DELETE FROM jobs WHERE ended_at < ?', before);
  });
}

/** Of every job of the repository that this store has known, oldest first. */
export function jobCosts(store: Store): JobCost[] {
  return store.all(
    `SELECT ${unscoped('key')} AS key, pr, kind, model, started_at AS startedAt, ended_at AS endedAt, cost AS costUsd
     FROM (SELECT * FROM pruned_jobs UNION ALL SELECT ${COST_OF_JOB} FROM jobs) AS costs
     WHERE ${scopeIn('costs.key')} = ? ORDER BY started_at`,
    store.scope,
  );
}
