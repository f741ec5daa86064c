import { beginJob, endJob } from '../../lib/store/jobs.ts';
import type { Store } from '../../lib/store/store.ts';

/** A job to record activity under, which no gate takes for running. Returns its id. */
export function endedJob(store: Store, key: string): string {
  const row = { id: `job-${key}`, job: { repo: 'acme/shop', key, label: key, pr: null, kind: 'author' } } as const;
  store.transaction(() => {
    beginJob(store, row, { pid: 0, started: '' });
    endJob(store, row, 'done', null);
  });
  return row.id;
}
