import type { Config } from '../config/config.ts';
import { layoutOf } from '../config/layout.ts';
import type { Job, Subject } from '../domain/job.ts';
import type { Hold, Local, Machine, World } from '../domain/world.ts';
import { describeAction, subjectOf } from '../plan/actions.ts';
import { HOUR_MS } from '../plan/comments.ts';
import type { BoardItem } from '../plan/decision.ts';
import { jobsCountedOn } from '../plan/item-spend.ts';
import { plan } from '../plan/plan.ts';
import { type Problem, problemsOf } from '../plan/problems.ts';
import type { Slots } from '../plan/slots.ts';
import { lastApiError, latestActivity } from '../store/activity.ts';
import { diskPause, failedServers, lastProbe, liveView, storeSetAside, webhooks } from '../store/facts.ts';
import { findGate } from '../store/gate-file.ts';
import { type Spend, spendOf, totalSpend } from '../store/jobs.ts';
import type { Store } from '../store/store.ts';
import { describeActivity } from '../text/activity.ts';
import { oneLine } from '../text/format.ts';
import { overdue } from './watchdog.ts';

/** `status --json`, which is public: fields may be added, and none may go. Times are milliseconds since the epoch. */
export interface Status extends Pick<Local, 'paused' | 'pause' | 'quota' | 'spentTodayUsd'> {
  repo: string;
  hasLinear: boolean;
  now: number;
  gate: {
    pid: number | null;
    lastProbeAt: number | null;
    /** Says that the gate hangs, and what to do. */
    overdue: string | null;
    url: string | null;
    viewProblem: string | null;
  };
  /** Says for a day that a damaged store was set aside. */
  storeProblem: string | null;
  webhooks: { url: string } | { problem: string } | null;
  reason: string;
  /** All that is wrong with the loop: one entry for each cause, the most serious first. */
  problems: Problem[];
  unreadable: string | null;
  /** What a probe could not read all of. */
  warnings: string[];
  slots: Slots;
  machine: Machine;
  agents: AgentStatus[];
  items: (BoardItem & Spend & { hold: Hold['kind'] | null })[];
  keptWorktrees: string[];
  failedServers: string[];
}

export interface AgentStatus extends Subject {
  id: string;
  kind: Job['kind'];
  task: string;
  doing: string | null;
  startedAt: number;
  rssBytes: number;
}

export function statusOf(config: Config, store: Store, world: World): Status {
  const { items, slots, reason } = plan(world);
  const { running, worktrees, paused, pause, quota, spentTodayUsd } = world.local;
  const spend = spendOf(
    store,
    items.map(({ key }) => key),
  );
  const gate = findGate(store);
  const late = overdue(store.stateDir);
  const setAside = storeSetAside.read(store);
  const view = gate && liveView.read(store);
  const hooks = (gate && webhooks.read(store)) ?? null;
  const lastProbeAt = lastProbe.read(store)?.at ?? null;
  const storeProblem = setAside && setAside.at > world.now - 24 * HOUR_MS ? setAside.text : null;
  const servers = failedServers.read(store) ?? [];
  return {
    repo: config.repo,
    hasLinear: config.credentials.linear !== undefined,
    now: world.now,
    gate: {
      pid: gate?.pid ?? null,
      lastProbeAt,
      overdue: late,
      url: view && 'url' in view ? view.url : null,
      viewProblem: view && 'problem' in view ? view.problem : null,
    },
    webhooks: hooks,
    storeProblem,
    reason: late ?? world.machine.diskFull ?? reason,
    problems: problemsOf(world, {
      overdue: late,
      lastProbeAt: gate ? lastProbeAt : null,
      modelError: gate ? lastApiError(store) : null,
      diskPauseUntil: diskPause.read(store)?.until ?? null,
      storeProblem,
      webhookProblem: hooks && 'problem' in hooks ? hooks.problem : null,
      failedServers: servers,
    }),
    unreadable: world.unreadable,
    warnings: world.remote.warnings,
    slots,
    machine: world.machine,
    ...{ paused, pause, quota, spentTodayUsd },
    agents: running.map(({ id, job, startedAt, rssBytes }) => {
      const { kind } = job;
      const { key, label, pr: own } = subjectOf(job);
      const pr = own ?? items.find((item) => item.key === key && item.stage === 'working')?.pr ?? null;
      const latest = latestActivity(store, id);
      const doing = latest ? oneLine(describeActivity(latest.activity)) : null;
      return { id, key, label, pr, kind, startedAt, rssBytes, doing, task: describeAction({ ...job, pr } as Job) };
    }),
    items: items.map((item) => ({
      ...item,
      ...totalSpend(jobsCountedOn(item, items, world.remote.pulls, spend)),
      hold: world.local.records[item.key]?.hold?.kind ?? null,
    })),
    keptWorktrees: worktrees
      .filter(({ kept }) => kept)
      .map(({ folder }) => `${layoutOf(config.stateDir).worktrees}/${folder}`),
    failedServers: servers,
  };
}
