import { setTimeout as sleep } from 'node:timers/promises';
import { lastProbe } from '../lib/store/facts.ts';
import { jobsSince } from '../lib/store/jobs.ts';
import { Store } from '../lib/store/store.ts';
import type { Stage } from './stage.ts';

/** GitHub answers "unknown" once after each move, so it can take two probes to see what there is to do. */
const QUIET_PROBES = 3;
const POLL_MS = 50;

/** Waits until the running gate has nothing left to do: no job, no CI and no write, for some probes in a row. */
export async function untilAtRest(stage: Stage, signal: AbortSignal): Promise<void> {
  let activity = '';
  let probes = new Set<number | undefined>();
  // The first time in the set is that of a probe from before the quiet began.
  while (probes.size <= QUIET_PROBES && !signal.aborted) {
    const { isBusy, summary, probedAt } = look(stage);
    if (isBusy || summary !== activity) [activity, probes] = [summary, new Set()];
    probes.add(probedAt);
    await sleep(POLL_MS);
  }
}

function look({ github, linear, stateDir }: Stage): { isBusy: boolean; summary: string; probedAt?: number } {
  const store = Store.peek(stateDir);
  try {
    const jobs = jobsSince(store, 0);
    const writes = [...github.requests, ...linear.requests].filter(({ writes }) => writes);
    return {
      isBusy:
        jobs.some(({ endedAt }) => !endedAt) ||
        github.sites.flatMap(({ checks }) => checks).some(({ status }) => status === 'in_progress'),
      summary: [jobs.length, writes.length, ...github.sites.map(({ pushes }) => pushes.length)].join(),
      probedAt: lastProbe.read(store)?.at,
    };
  } finally {
    store.close();
  }
}
