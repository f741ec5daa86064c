import type { Config } from '../config/config.ts';
import { foldersOf } from '../config/layout.ts';
import type { Job, Subject } from '../domain/job.ts';
import type { WorkerMachine } from '../domain/machines.ts';
import type { Hold, Local, Machine, World } from '../domain/world.ts';
import { describeAction, subjectOf } from '../plan/actions.ts';
import { problemOf } from '../plan/broken.ts';
import { HOUR_MS } from '../plan/comments.ts';
import type { BoardItem } from '../plan/decision.ts';
import { hostOf } from '../plan/distribute.ts';
import { jobsCountedOn } from '../plan/item-spend.ts';
import { whyCannotServe } from '../plan/machine-obstacles.ts';
import { freeOn, problemOfMachine } from '../plan/machines.ts';
import { plan } from '../plan/plan.ts';
import { type Problem, problemsOf } from '../plan/problems.ts';
import { type Slots, wholeGate } from '../plan/slots.ts';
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
  /** The first, if there are several. */
  repo: string;
  /** Only if there are several. `problem` stops that one alone. */
  repositories?: { name: string; repo: string; problem: string | null; pause: Local['pause'] }[];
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
  /** Only if jobs run on other machines. */
  machines?: MachineStatus[];
  agents: AgentStatus[];
  items: (BoardItem & Spend & { hold: Hold['kind'] | null; machine?: string })[];
  keptWorktrees: string[];
  failedServers: string[];
}

export interface MachineStatus extends Pick<WorkerMachine, 'name' | 'state' | 'seenAt' | 'pause'> {
  agents: number;
  free: number;
  /** How its slots came about. */
  text: string;
  problem: string | null;
  repos: string[];
}

export interface AgentStatus extends Subject {
  id: string;
  /** Set if it runs on another machine. */
  machine?: string;
  kind: Job['kind'];
  task: string;
  doing: string | null;
  startedAt: number;
  rssBytes: number;
}

export function statusOf(config: Config, store: Store, worlds: World[]): Status {
  const { items, slots, reason } = plan(...worlds);
  const world = wholeGate(worlds);
  const { paused, pause, quota, spentTodayUsd } = world.local;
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
    ...(world.policy.repoName && { repositories: worlds.map((one) => repositoryStatus(one, worlds)) }),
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
    problems: problemsOf(worlds, {
      overdue: late,
      lastProbeAt: gate ? lastProbeAt : null,
      modelError: gate ? lastApiError(store) : null,
      diskPauseUntil: diskPause.read(store)?.until ?? null,
      storeProblem,
      webhookProblem: hooks && 'problem' in hooks ? hooks.problem : null,
      failedServers: servers,
    }),
    unreadable: hostOf(worlds).unreadable,
    warnings: worlds.flatMap(({ remote }) => remote.warnings),
    slots,
    machine: world.machine,
    machines: world.machines?.map((one) => machineStatus(one, worlds)),
    ...{ paused, pause, quota, spentTodayUsd },
    agents: worlds.flatMap((one) => agentsOf(one, items, store)),
    items: worlds.flatMap((one) => itemsOf(one, items, one === hostOf(worlds), store)),
    keptWorktrees: [
      ...worlds.flatMap(({ local, policy: { scope } }) =>
        local.worktrees
          .filter(({ kept }) => kept)
          .map(({ folder }) => `${foldersOf({ ...config, scope }).worktrees}/${folder}`),
      ),
      ...(world.machines ?? []).flatMap(({ name, worktrees }) =>
        worktrees.flatMap(({ keptAt }) => (keptAt ? `${name}:${keptAt}` : [])),
      ),
    ],
    failedServers: servers,
  };
}

function machineStatus(machine: WorkerMachine, worlds: World[]): MachineStatus {
  const { name, state, seenAt, pause, capacityText: text } = machine;
  const { local, now } = wholeGate(worlds);
  const policies = worlds.map(({ policy }) => policy);
  return {
    ...{ name, state, seenAt, pause, text },
    agents: local.running.filter((one) => one.machine === name).length,
    free: freeOn(machine, local.running),
    problem: problemOfMachine(machine, policies, now),
    repos: policies.filter((policy) => !whyCannotServe(machine, policy)).map(({ repo }) => repo),
  };
}

function repositoryStatus(world: World, worlds: World[]): NonNullable<Status['repositories']>[number] {
  const { policy, local } = world;
  const pause = local.pause?.cause === 'model' ? local.pause : null;
  return { name: policy.repoName ?? '', repo: policy.repo, problem: problemOf(world, worlds), pause };
}

function agentsOf({ local, policy: { repo, repoName } }: World, items: BoardItem[], store: Store): AgentStatus[] {
  return local.running.map(({ id, job, machine, startedAt, rssBytes }) => {
    const { kind } = job;
    const { key, label, pr: own } = subjectOf(job);
    const pr =
      own ?? items.find((item) => item.repo === repo && item.key === key && item.stage === 'working')?.pr ?? null;
    const latest = latestActivity(store, id);
    const doing = latest ? oneLine(describeActivity(latest.activity)) : null;
    return {
      id,
      machine,
      key,
      label,
      pr,
      repoName,
      kind,
      startedAt,
      rssBytes,
      doing,
      task: describeAction({ ...job, pr } as Job),
    };
  });
}

/** The host also has the tickets that belong to no repository yet. */
function itemsOf({ policy, local, remote }: World, all: BoardItem[], isHost: boolean, store: Store): Status['items'] {
  const items = all.filter(({ repo }) => repo === policy.repo || (isHost && !repo));
  const spend = spendOf(
    store.of(policy),
    items.map(({ key }) => key),
  );
  return items.map((item) => ({
    ...item,
    ...totalSpend(jobsCountedOn(item, items, remote.pulls, spend)),
    hold: local.records[item.key]?.hold?.kind ?? null,
    machine: local.homes?.[item.key]?.machine,
  }));
}
