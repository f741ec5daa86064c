// Adds up how pull requests ended, and what they cost.

import type { ClosedPull, JobCost } from '../domain/stats.ts';
import { labelOf, pullName } from './actions.ts';
import type { BoardItem, Stage } from './decision.ts';

/** The fields that come from the store are null for a pull request that this store did not see from its start. */
export interface CostedPull extends ClosedPull {
  /** Of its latest author, as the setting or the label names it. */
  model: string | null;
  costUsd: number | null;
  agentMs: number | null;
}

export interface Totals {
  untouched: number;
  reworked: number;
  closed: number;
  /** Means over the merged pull requests that have the figure. Null if none has. */
  perMerged: Record<'comments' | 'costUsd' | 'agentMs' | 'toReadyMs' | 'toMergeMs', number | null>;
}

/** Work that was closed unmerged or is still open, and has got no further than `where`. */
export interface Stop {
  state: 'closed' | 'open';
  where: string;
  labels: string[];
}

const OPEN_STAGES: Partial<Record<Stage, string>> = {
  ready: 'ready',
  blocked: 'blocked on a question or a dispute',
  answered: 'answered without a change',
  parked: 'parked',
  stopped: 'stopped by a person',
  working: 'being worked on',
  draft: 'in draft',
};

/** A ticket can have several pull requests. Each was opened by the job that ran at the time, which names none. */
export function isJobFor(
  job: Pick<JobCost, 'pr' | 'startedAt' | 'endedAt'>,
  pull: { pr: number; createdAt: number; closedAt: number | null },
): boolean {
  if (job.pr !== null) return job.pr === pull.pr;
  return job.startedAt < (pull.closedAt ?? Infinity) && (job.endedAt ?? Infinity) >= pull.createdAt;
}

export function withCosts(pulls: ClosedPull[], jobs: JobCost[]): CostedPull[] {
  const byTicket = new Map<string, JobCost[]>();
  for (const job of jobs) byTicket.set(job.key, [...(byTicket.get(job.key) ?? []), job]);
  return pulls.map((pull) => {
    const own = (byTicket.get(pull.key) ?? []).filter((job) => isJobFor(job, pull));
    if (!own.some(({ pr }) => pr === null)) return { ...pull, model: null, costUsd: null, agentMs: null };
    return {
      ...pull,
      model: own.findLast(({ kind, model }) => kind === 'author' && model)?.model ?? null,
      costUsd: sum(own.map(({ costUsd }) => costUsd)),
      agentMs: sum(own.map(({ startedAt, endedAt }) => (endedAt ?? startedAt) - startedAt)),
    };
  });
}

export function totalsOf(pulls: CostedPull[]): Totals {
  const having = (outcome: ClosedPull['outcome']): number => pulls.filter((pull) => pull.outcome === outcome).length;
  const merged = pulls.filter(({ outcome }) => outcome !== 'closed');
  const mean = (figure: (pull: CostedPull) => number | null): number | null => {
    const known = merged.flatMap((pull) => figure(pull) ?? []);
    return known.length > 0 ? sum(known) / known.length : null;
  };
  return {
    untouched: having('untouched'),
    reworked: having('reworked'),
    closed: having('closed'),
    perMerged: {
      comments: mean(({ comments }) => comments),
      costUsd: mean(({ costUsd }) => costUsd),
      agentMs: mean(({ agentMs }) => agentMs),
      toReadyMs: mean(({ createdAt, readyAt }) => readyAt && readyAt - createdAt),
      toMergeMs: mean(({ createdAt, closedAt }) => closedAt - createdAt),
    },
  };
}

export function totalsByModel(pulls: CostedPull[]): (Totals & { model: string | null })[] {
  const models = [...new Set(pulls.map(({ model }) => model))].sort();
  return models.map((model) => ({ model, ...totalsOf(pulls.filter((pull) => pull.model === model)) }));
}

/** Where everything that was not merged has stopped. A ticket that was never started is left out. */
export function stopsOf(pulls: ClosedPull[], items: BoardItem[]): Stop[] {
  const stops = new Map<string, Stop>();
  const add = (state: Stop['state'], where: string, label: string): void => {
    const stop = stops.get(state + where) ?? { state, where, labels: [] };
    stops.set(state + where, { ...stop, labels: [...stop.labels, label] });
  };
  for (const pull of pulls) if (pull.outcome === 'closed' && pull.reason) add('closed', pull.reason, labelOf(pull));
  const closed = new Set(pulls.map(({ pr, repoName }) => pullName(pr, repoName)));
  for (const item of items) {
    const { pr, stage, repoName } = item;
    const where = OPEN_STAGES[stage];
    if (where && (pr === null ? stage === 'parked' : !closed.has(pullName(pr, repoName))))
      add('open', where, labelOf(item));
  }
  return [...stops.values()];
}

export function sum(amounts: number[]): number {
  return amounts.reduce((total, amount) => total + amount, 0);
}
