import { messageOf } from '../domain/errors.ts';
import type { ClosedPull } from '../domain/stats.ts';
import type { World } from '../domain/world.ts';
import { type GateServices, type Services, servicesOf } from '../loop/services.ts';
import { mapFew } from '../machine/map-few.ts';
import { hostOf } from '../plan/distribute.ts';
import { outcomeOf } from '../plan/outcomes.ts';
import { plan } from '../plan/plan.ts';
import {
  type CostedPull,
  type Stop,
  stopsOf,
  sum,
  type Totals,
  totalsByModel,
  totalsOf,
  withCosts,
} from '../plan/stats.ts';
import { fact } from '../store/facts.ts';
import { jobCosts } from '../store/job-costs.ts';
import { trackerOf } from '../trackers/tracker.ts';

export const STATS_SINCE = '30d';

/** `stats --json`, which is public. It counts the pull requests that were merged or closed at or after `since`. */
export interface Stats extends Totals {
  /** The first, if there are several. */
  repo: string;
  /** Only if there are several. */
  repositories?: (Totals & { name: string; repo: string; spentUsd: number; problem: string | null })[];
  since: number;
  now: number;
  /** By every job that started in the period, whatever became of its work. */
  spentUsd: number;
  byModel: (Totals & { model: string | null })[];
  stopped: Stop[];
  /** The latest first. */
  pulls: CostedPull[];
}

/** By number. `pull` is null for one that our login opened and that is not ours. */
type Cache = Record<number, { updatedAt: number; pull: ClosedPull | null }>;

/** Of several repositories, one that cannot be read is left out, and says why. */
export async function readStats(gate: GateServices, worlds: World[], since: number): Promise<Stats> {
  const { items } = plan(...worlds);
  const parts = await mapFew(gate.config.repositories, async (config) => {
    const repoName = config.routing && config.name;
    const jobs = jobCosts(gate.store.of(config));
    const spentUsd = sum(jobs.flatMap(({ startedAt, costUsd }) => (startedAt >= since ? costUsd : [])));
    const read = async (): Promise<ClosedPull[]> => readClosedPulls(servicesOf(gate, config), since);
    const [outcome] = await Promise.allSettled([read()]);
    if (outcome.status === 'rejected' && !repoName) throw outcome.reason;
    const pulls = withCosts(outcome.status === 'fulfilled' ? outcome.value : [], jobs)
      .filter(({ closedAt }) => closedAt >= since)
      .map((pull) => ({ ...pull, repoName }));
    const problem = outcome.status === 'rejected' ? gate.redact(messageOf(outcome.reason)) : null;
    return { pulls, totals: { name: config.name, repo: config.repo, ...totalsOf(pulls), spentUsd, problem } };
  });
  const pulls = parts.flatMap((part) => part.pulls).sort((a, b) => b.closedAt - a.closedAt || b.pr - a.pr);
  return {
    ...{ repo: gate.config.repo, since, now: hostOf(worlds).now },
    ...(gate.config.routing && { repositories: parts.map(({ totals }) => totals) }),
    ...totalsOf(pulls),
    spentUsd: sum(parts.map(({ totals }) => totals.spentUsd)),
    byModel: totalsByModel(pulls),
    stopped: stopsOf(pulls, items),
    pulls,
  };
}

/** GitHub is asked each time, so that what was merged while no gate ran counts too. Only what has changed is read again. */
async function readClosedPulls(services: Services, since: number): Promise<ClosedPull[]> {
  const { github, store, config } = services;
  const saved = fact<Cache>(`closed-pulls:${config.repo}:${config.settings.LO_OWNER ?? ''}`);
  const cache = saved.read(store) ?? {};
  const listed = await github.listClosed(since);
  try {
    for (const { number, updatedAt } of listed) {
      if (cache[number]?.updatedAt !== updatedAt)
        cache[number] = { updatedAt, pull: await readClosedPull(services, number) };
    }
  } finally {
    // After a failure, the next call goes on from here.
    saved.write(store, cache);
  }
  return listed.flatMap(({ number }) => cache[number]?.pull ?? []);
}

async function readClosedPull({ github, trackers }: Services, number: number): Promise<ClosedPull | null> {
  const thread = await github.readIfOurs(number);
  const closedAt = thread?.pull.closedAt;
  if (!closedAt) return null;
  const { key } = thread.pull.origin;
  const [commits, ticket] = await Promise.all([github.readCommits(number), trackerOf(trackers, key).read(key)]);
  return outcomeOf({ ...thread.pull, closedAt }, commits, [...thread.comments, ...(ticket?.thread ?? [])]);
}
