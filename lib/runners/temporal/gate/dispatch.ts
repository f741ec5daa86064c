// What the gate sends along with a job: as little of its store as the job needs to ask `plan` again.
import type { Job, Order } from '../../../domain/job.ts';
import type { Pull } from '../../../domain/pull.ts';
import type { Local } from '../../../domain/world.ts';
import type { GitHubReading } from '../../../github/probe.ts';
import { ownRules } from '../../../jobs/shared/prompts.ts';
import { isWorkJob, subjectOf } from '../../../plan/actions.ts';
import { handInKey } from '../../../plan/comments.ts';
import { isTaskKey } from '../../../plan/queue.ts';
import { missingLayers } from '../../../plan/stack.ts';
import { recentCorrections, ruleProposals } from '../../../store/corrections.ts';
import { findJob } from '../../../store/jobs.ts';
import { readLocal } from '../../../store/local.ts';
import { savedResult } from '../../../store/records.ts';
import type { Store } from '../../../store/store.ts';
import type { LinearReading } from '../../../trackers/linear/probe.ts';
import { TaskTracker } from '../../../trackers/tasks/tracker.ts';
import { deskSummary } from '../../local/journal.ts';
import { savedBoard, savedGitHub, savedOverview } from '../../readings.ts';
import { policyOf, type Setup } from '../../setup.ts';
import { type Dispatch, GATE_SETTINGS, type GateState } from '../messages.ts';

/** An author is told of this many other open pull requests. */
const OTHER_PULLS = 31;
/** A job hears of the day's spend in steps of this share of the budget. */
const BUDGET_STEP = 0.01;

/** One repository's part of the gate's store, read once for all its jobs. */
export interface Snapshot {
  store: Store;
  local: Local;
  github: GitHubReading | undefined;
  board: LinearReading | undefined;
}

export function snapshotOf(store: Store): Snapshot {
  const board = savedBoard.read(store)?.reading as LinearReading | undefined;
  return { store, board, local: readLocal(store), github: savedGitHub.read(store)?.reading };
}

const ticketKeyOf = (job: Job): string => (job.kind === 'desk' ? job.comment.key : subjectOf(job).key);

export async function dispatchOf(order: Order, setup: Setup, store: Store): Promise<Dispatch> {
  const { job } = order;
  const { config, identity } = setup;
  const { name, repo, routing, scope, settings } = config;
  const { key, label } = subjectOf(job);
  const snapshot = snapshotOf(store);
  const { github, board } = snapshot;
  const isOwn = (one: { key: string }): boolean => one.key === ticketKeyOf(job);
  const labels = [job.kind === 'desk' ? job.comment.label : label, ...(board?.tickets.find(isOwn)?.blockedBy ?? [])];
  const isNamed = (one: { label: string }): boolean => labels.includes(one.label);
  const sessions = board?.asAgent?.sessions;
  const overview = savedOverview.read(store);
  return {
    ...{ order, scope },
    config: { name, repo, routing, rules: ownRules(config).text },
    settings: Object.fromEntries(GATE_SETTINGS.map((one) => [one, settings[one]])),
    identity: {
      ...{ board: identity.board, firstStart: identity.firstStart },
      base: identity.repository.base,
      formerLogins: identity.repository.formerLogins,
    },
    policy: policyOf(setup),
    state: await stateOf(order, snapshot, settings.LO_DAILY_BUDGET_USD),
    known: {
      github: github && readingFor(job, github, (pull) => isOwn(pull.origin) || isNamed(pull.origin)),
      sessions: sessions && {
        ...sessions,
        heard: [],
        panels: sessions.panels.filter(isOwn),
        messages: sessions.messages.filter(isOwn),
      },
      overview: overview && {
        ...overview,
        pulls: overview.pulls.filter(isNamed),
        starting: overview.starting.filter(isNamed),
      },
      savedResult: savedResult(store, key),
      ...(job.kind === 'desk' && { deskSummary: deskSummary.read(store) }),
      ...(job.kind === 'propose-rules' && {
        corrections: recentCorrections(store),
        ruleProposals: ruleProposals.read(store),
      }),
    },
  };
}

/**
 * A job that may claim a ticket probes GitHub. Without the gate's fingerprints it would read every pull request of
 * ours. Of those that do not concern it, an outline is enough.
 */
function readingFor(job: Job, reading: GitHubReading, concernsJob: (pull: Pull) => boolean): GitHubReading {
  const whole = reading.pulls.filter(concernsJob);
  for (let more = missingLayers(whole), added = 1; more.length > 0 && added > 0; more = missingLayers(whole)) {
    const lower = reading.pulls.filter(({ number }) => more.includes(number));
    added = lower.length;
    whole.push(...lower);
  }
  const probes = job.kind === 'desk' || (isWorkJob(job) && job.pr === null);
  const latest = reading.pulls.filter(({ state }) => state === 'open').slice(-OTHER_PULLS);
  const outline = (pull: Pull): Pull => {
    return {
      ...pull,
      markers: [],
      unanswered: [],
      skipped: [],
      approvals: [],
      botFindings: [],
      threads: [],
      checks: [],
      commits: [],
    };
  };
  const pulls = reading.pulls.flatMap((pull) =>
    whole.includes(pull) ? pull : probes || latest.includes(pull) ? outline(pull) : [],
  );
  return probes ? { ...reading, pulls } : { ...reading, pulls, seen: {}, watched: [], otherPulls: [] };
}

/** It changes only when something happens that concerns this job, so that it is sent a bounded number of times. */
export async function stateOf(
  { id, job }: Order,
  { store, local, github, board }: Snapshot,
  dailyBudgetUsd: number,
): Promise<GateState> {
  const { key } = subjectOf(job);
  const keys = [key, ticketKeyOf(job)];
  const task = isTaskKey(key) ? await new TaskTracker(store).read(key) : null;
  const comments = [
    ...(github?.pulls ?? []).flatMap((pull) =>
      keys.includes(pull.origin.key) ? [...pull.unanswered, ...(pull.approvals ?? [])] : [],
    ),
    ...(board?.unanswered ?? []).filter((comment) => keys.includes(comment.key)),
    ...(task?.unanswered ?? []),
  ];
  const commentIds = new Set(comments.map((comment) => comment.id));
  const handedTo = [id, savedResult(store, key)?.id ?? id].map((one) => handInKey(one, ''));
  const ownUsd = findJob(store, id)?.costUsd ?? 0;
  const step = dailyBudgetUsd * BUDGET_STEP;
  const records = keys.flatMap((one) => {
    const record = local.records[one];
    if (!record) return [];
    const spentUsd = Number((record.spentUsd - (one === key ? ownUsd : 0)).toFixed(6));
    // A hold that is a lock gets the time at which it is read.
    return [
      [one, { ...record, spentUsd, hold: record.hold?.kind === 'attached' ? { ...record.hold, at: 0 } : record.hold }],
    ];
  });
  return {
    at: Date.now(),
    task,
    local: {
      running: local.running.filter((one) => one.id === id || keys.includes(ticketKeyOf(one.job))),
      records: Object.fromEntries(records),
      done: local.done.filter(
        (one) => commentIds.has(one.slice(one.indexOf(':') + 1)) || handedTo.some((start) => one.startsWith(start)),
      ),
      pushBlocks: local.pushBlocks,
      spentTodayUsd: step > 0 ? Math.floor((local.spentTodayUsd - ownUsd) / step + 1e-9) * step : 0,
      repliedOn: local.repliedOn.filter((one) => keys.includes(one)),
    },
  };
}
