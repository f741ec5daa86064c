import { createHmac } from 'node:crypto';
import type { Stage } from '../demo/stage.ts';
import { webhooks } from '../lib/store/facts.ts';
import { jobsSince } from '../lib/store/jobs.ts';
import { type Figure, median, ms, under } from './figure.ts';
import { waitFor, withGate } from './measured-gate.ts';

const TICKETS = 3;
const WEBHOOKS = 3;
const SECRET = 'the-benchmarks-own-secret';

function fileTicket({ linear, team, owner }: Stage): void {
  linear.addIssue({ team, title: 'Round the total', assignee: owner.linear });
}

/** With one slot and several tickets, each job has to wait for the one before. */
export function handOver(): Promise<Figure[]> {
  const prepare = (stage: Stage): void => {
    for (let n = 0; n < TICKETS; n++) fileTicket(stage);
  };
  return withGate({ prepare, settings: { LO_MAX_AGENTS: '1' } }, async ({ store }) => {
    // Each ticket has an author job and a review job.
    await waitFor('the last job', () => jobsSince(store, 0).length >= 2 * TICKETS);
    const jobs = jobsSince(store, 0);
    const gaps = jobs.slice(1).map(({ startedAt }, index) => startedAt - (jobs[index]?.endedAt ?? Number.NaN));
    const measure = "from one job's end to the next job's start";
    return [{ measure, ...under(1, Math.max(...gaps) / 1000, ' s'), detail: `the slowest of ${gaps.length}` }];
  });
}

/** The slowest case: the gate's first ticket, which needs a clone, a branch and a draft before the agent starts. */
export async function webhook(): Promise<Figure[]> {
  const delays: number[] = [];
  while (delays.length < WEBHOOKS) {
    await withGate({ settings: { LO_WEBHOOK_PORT: '0', LINEAR_WEBHOOK_SECRET: SECRET } }, async ({ stage, store }) => {
      const listener = webhooks.read(store);
      if (!listener || !('url' in listener)) throw new Error('The gate does not listen for webhooks');
      fileTicket(stage);
      const sentAt = Date.now();
      const body = JSON.stringify({ type: 'Issue', action: 'create', webhookTimestamp: sentAt });
      const headers = { 'linear-signature': createHmac('sha256', SECRET).update(body).digest('hex') };
      const { ok, status } = await fetch(`${listener.url}/webhook/linear`, { method: 'POST', headers, body });
      if (!ok) throw new Error(`The webhook was refused with HTTP ${status}`);
      const first = await waitFor("the agent's first request", () => stage.model.requests[0]);
      delays.push(first.at - sentAt);
    });
  }
  const measure = "from a webhook to the agent's first request to the model";
  return [{ measure, ...under(2, median(delays) / 1000, ' s'), detail: `the median of ${delays.map(ms).join(', ')}` }];
}
