// Which pull requests are tried together, when, and whether the last result still holds.
import type { TrialJob } from '../domain/job.ts';
import type { ReadyPull, Trial, TrialCommits } from '../domain/trial.ts';
import type { PartialWorld, World } from '../domain/world.ts';
import { digest, oneLine } from '../text/format.ts';
import { type Chore, TRIAL } from './actions.ts';
import { MAX_ATTEMPTS } from './bounds.ts';
import { whyNoModel } from './budgets.ts';
import { stopStep } from './decide.ts';
import { type BoardItem, isReady } from './decision.ts';
import { withLayersBelow } from './merge-order.ts';
import { PROBES_PAUSED } from './pauses.ts';

const LEAST_PULLS = 2;

/** `together` in `report --json`, which is public. */
export interface TrialStatus {
  /** Null if there was none yet, or one of its commits has moved. */
  trial: Trial | null;
  /** The ready pull requests that a trial is due for, and why it has no result yet. */
  untried: number[];
  reason: string | null;
  /** The ready ones that no trial takes. */
  leftOut: { pr: number; reason: string }[];
}

/** Those that are marked ready, with nothing known against them. */
export function readyPulls(items: BoardItem[], { remote }: PartialWorld): ReadyPull[] {
  const open = remote.pulls.filter(({ state }) => state === 'open');
  const byBranch = new Map(open.map(({ branch, number }) => [branch, number]));
  const ready = new Map(
    items.filter((item) => isReady(item) && item.objections.length === 0).map((item) => [item.pr, item]),
  );
  return open.flatMap(({ number: pr, branch, base, head, size }) => {
    const item = ready.get(pr);
    const below = byBranch.get(base) ?? null;
    return item ? { pr, branch, head, below, caveats: item.caveats.length, lines: size.added + size.removed } : [];
  });
}

/** A trial takes a slot that no other job wants, and is stopped as soon as one does. */
export function planTrial(
  items: BoardItem[],
  { hasSlot, lacksSlot }: { hasSlot: boolean; lacksSlot: boolean },
  world: World,
): { jobs: TrialJob[]; chores: Chore[] } {
  // Work that waits for Claude could not use the slot.
  const isSlotWanted = lacksSlot && !whyNoModel(world);
  const running = world.local.running.find(({ job }) => job.kind === 'trial');
  if (running?.job.kind === 'trial') {
    const hasMoved = !isCurrent(running.job, world) && 'a pull request or the base has moved';
    const reason = isSlotWanted ? 'other work needs its slot' : hasMoved;
    return { jobs: [], chores: (reason && stopStep(TRIAL, running, reason).chores) || [] };
  }
  if (isSlotWanted || !hasSlot) return { jobs: [], chores: [] };
  const job = dueJob(candidatesOf(items, world).pulls, world);
  return { jobs: job && !whyWait(job, world) ? [job] : [], chores: [] };
}

export function trialStatus(items: BoardItem[], world: PartialWorld): TrialStatus | null {
  const { pulls, leftOut } = candidatesOf(items, world);
  if (pulls.length + leftOut.length < LEAST_PULLS) return null;
  const trial = currentTrial(world);
  const job = dueJob(pulls, world);
  if (!job) return { trial, untried: [], reason: null, leftOut };
  const isRunning = world.local.running.some((one) => one.job.kind === 'trial');
  const reason = isRunning ? 'a trial is running' : (whyWait(job, world) ?? 'the trial waits for an idle slot');
  return { trial, untried: untriedOf(pulls, trial), reason, leftOut };
}

function candidatesOf(items: BoardItem[], world: PartialWorld): { pulls: ReadyPull[] } & Pick<TrialStatus, 'leftOut'> {
  const { ownBase, pulls } = world.remote;
  if (!ownBase || !world.policy.runsChecks) return { pulls: [], leftOut: [] };
  const ready = readyPulls(items, world);
  const bases = new Map(pulls.map(({ number, base }) => [number, base]));
  const leftOut = ready.flatMap((pull) => {
    const [lowest = pull] = withLayersBelow(pull, ready);
    const base = bases.get(lowest.pr) ?? '';
    if (base === ownBase.branch) return [];
    const isBelowUnready = lowest.below !== null && !ready.some(({ pr }) => pr === lowest.below);
    const aims = `${lowest === pull ? 'it' : 'its stack'} targets ${oneLine(base)}`;
    return { pr: pull.pr, reason: isBelowUnready ? `#${lowest.below}, below it, is not ready` : aims };
  });
  return { pulls: ready.filter(({ pr }) => !leftOut.some((one) => one.pr === pr)), leftOut };
}

function dueJob(pulls: ReadyPull[], world: PartialWorld): TrialJob | null {
  const base = world.remote.ownBase?.head;
  if (!base || pulls.length < LEAST_PULLS || untriedOf(pulls, currentTrial(world)).length === 0) return null;
  return { kind: 'trial', base, pulls, digest: digest([base, ...pulls.map(({ head }) => head)].join()) };
}

function untriedOf(pulls: ReadyPull[], trial: Trial | null): number[] {
  const tried = new Set(trial?.pulls.map(({ pr }) => pr));
  return pulls.map(({ pr }) => pr).filter((pr) => !tried.has(pr));
}

function currentTrial(world: PartialWorld): Trial | null {
  const latest = world.local.trials?.latest;
  return latest && isCurrent(latest, world) ? latest : null;
}

/** It does not ask whether each is still ready. A comment holds one back for a while, and changes no commit. */
function isCurrent({ base, pulls }: TrialCommits, { remote }: PartialWorld): boolean {
  const heads = new Map(remote.pulls.filter(({ state }) => state === 'open').map(({ number, head }) => [number, head]));
  return base === remote.ownBase?.head && pulls.every(({ pr, head }) => heads.get(pr) === head);
}

/** Just after the base has moved, "unknown" is a caveat on some, which would give another order than the report's. */
function whyWait(job: TrialJob, world: PartialWorld): string | null {
  const unknown = new Set(
    world.remote.pulls.filter(({ mergeable }) => mergeable === 'unknown').map(({ number }) => number),
  );
  const first = job.pulls.find(({ pr }) => unknown.has(pr));
  return first ? `GitHub has not said whether #${first.pr} merges` : whyNotAgain(job, world);
}

/** There is no ticket to park, so after the last attempt it waits for other commits. */
function whyNotAgain(job: TrialJob, { local, policy, now }: PartialWorld): string | null {
  const failures = local.trials?.failures;
  if (failures?.digest !== job.digest) return null;
  const error = oneLine(failures.error);
  if (failures.count >= MAX_ATTEMPTS) return `${MAX_ATTEMPTS} attempts failed, the last with: ${error}`;
  const isWaiting = now < failures.lastAt + (failures.count - 1) * PROBES_PAUSED * policy.pollMs;
  return isWaiting ? `waiting to try again after: ${error}` : null;
}
