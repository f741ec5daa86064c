// What keeps a job off a machine, whether or not that has a free slot.
import type { Job } from '../domain/job.ts';
import type { MachineBlock, Place, ServedRepository, WorkerMachine } from '../domain/machines.ts';
import type { Policy, World } from '../domain/world.ts';
import { endsByItself } from './pauses.ts';
import { blockKeysOf, NEW_TICKETS, NO_ACCESS, SET_UP, whyPushBlocked } from './push-blocks.ts';

const FAILED_TRIAL_SCREENSHOT = 'its trial screenshot failed when it joined';

export interface Wanted {
  job: Job;
  isNewTicket: boolean;
  /** The jobs of its repository that are ahead of it in the queue. */
  starting: { job: Job; place?: Place }[];
}

/** What a machine says of this repository, if its settings name it. */
export function repositoryOn(machine: WorkerMachine, policy: Policy): ServedRepository | undefined {
  return machine.repositories.find(({ repo }) => repo.toLowerCase() === policy.repo.toLowerCase());
}

/** Why a machine takes no job of this repository, whether or not it has room. */
export function whyCannotServe(machine: WorkerMachine, policy: Policy): string | null {
  const served = repositoryOn(machine, policy);
  if (!served) return `${policy.repo} is not among its settings`;
  if (served.problem) return served.problem;
  // What another login opened or wrote would not count as ours.
  if (served.login !== policy.login) return `it works on GitHub as ${served.login}, and the gate as ${policy.login}`;
  if (policy.linearUser && machine.linearUser !== policy.linearUser) {
    return machine.linearUser ? 'it works in Linear as someone other than the gate' : 'it has no key for Linear';
  }
  return policy.runsChecks && !served.runsChecks ? "its LO_CHECK_COMMAND is off, and the gate's is not" : null;
}

export const isAway = ({ state }: WorkerMachine): boolean => state === 'gone' || state === 'left';

/** A pause that needs a person lets one job try now and then, which is likely to fail again. */
export function refusedByClaudeSince({ pause }: WorkerMachine, now: number): number | undefined {
  return pause && (!endsByItself(pause) || pause.until > now) ? pause.since : undefined;
}

/** Since when it has taken no job, if it is away or Claude refuses it. */
export function stoppedSince(machine: WorkerMachine, now: number): number | undefined {
  return isAway(machine) ? machine.seenAt + (machine.unwatchedMs ?? 0) : refusedByClaudeSince(machine, now);
}

/** Whether LO_MACHINE_WAIT_MINUTES has yet to pass since then. */
export function isWithinMachineWait(since: number, { policy, now }: World): boolean {
  return now < since + (policy.machineWaitMs ?? 0);
}

function blocksOn({ blocks }: WorkerMachine, { repo }: Policy): MachineBlock[] {
  return blocks.filter((block) => block.repo === repo);
}

/** Whether one of these blocks holds there now, and needs a person. */
export function needsPersonFor(machine: WorkerMachine, keys: string[], { policy, now }: World): boolean {
  return blocksOn(machine, policy).some(
    ({ key, needsPerson, until }) => keys.includes(key) && needsPerson && until > now,
  );
}

/** Whether its set-up has failed, and has not been seen to work since. */
export function hasFailedSetUp(machine: WorkerMachine, policy: Policy): boolean {
  return blocksOn(machine, policy).some(({ key }) => key === SET_UP);
}

export function whyNotFor(machine: WorkerMachine, { job, isNewTicket, starting }: Wanted, world: World): string | null {
  const { policy, local, now } = world;
  const blocks = blocksOn(machine, policy);
  const there = {
    pushBlocks: Object.fromEntries(blocks.map((block) => [block.key, block])),
    running: local.running.filter((one) => one.machine === machine.name),
  };
  const startingThere = starting.flatMap((one) => (one.place?.machine === machine.name ? one.job : []));
  return (
    whyCannotServe(machine, policy) ??
    blocks.find(({ key, until }) => key === NO_ACCESS && until > now)?.reason ??
    whyPushBlocked(job, startingThere, { local: there, now }) ??
    (isNewTicket ? machine.whyNoNewTickets : null) ??
    (job.kind === 'screenshot' ? whyNoScreenshots(machine, world) : null)
  );
}

/** Whether it takes this repository's jobs, or has stopped so recently that they should wait for it. */
function worksOrMayReturn(machine: WorkerMachine, world: World): boolean {
  const { policy, now } = world;
  const needsPerson = machine.state === 'refused' || machine.diskProblem || needsPersonFor(machine, [NO_ACCESS], world);
  if (needsPerson || whyCannotServe(machine, policy)) return false;
  const since = stoppedSince(machine, now);
  return since === undefined || isWithinMachineWait(since, world);
}

/** A trial screenshot that has failed on every machine says something about the app, and nothing about this machine. */
function whyNoScreenshots(machine: WorkerMachine, world: World): string | null {
  const { machines = [], policy } = world;
  const own = repositoryOn(machine, policy);
  if (policy.screenshotBlocker || !own) return null;
  const worksOn = (other: WorkerMachine): boolean => {
    const its = repositoryOn(other, policy);
    return worksOrMayReturn(other, world) && !its?.screenshotBlocker && !its?.failedTrialScreenshot;
  };
  return (
    own.screenshotBlocker ?? (own.failedTrialScreenshot && machines.some(worksOn) ? FAILED_TRIAL_SCREENSHOT : null)
  );
}

/**
 * A move costs a session, so none is made to a machine where the job is likely to fail too. While a block holds the job
 * on its own machine, an expired one of the same kind counts as well. Otherwise a fault that they all have would send it
 * round in circles.
 */
export function whyNotMoveTo(
  machine: WorkerMachine,
  job: Job,
  home: WorkerMachine | undefined,
  world: World,
): string | null {
  const own = blockKeysOf(job);
  // A signing key that fails for new tickets fails for every job that pushes.
  const keys = [SET_UP, ...own, ...(own.length > 0 ? [NEW_TICKETS] : [])];
  const holdsAtHome = (key: string): boolean => {
    const ofSameKind = own.filter((one) => (one === SET_UP) === (key === SET_UP));
    return home?.state === 'joined' && needsPersonFor(home, ofSameKind, world);
  };
  const holds = ({ key, until }: MachineBlock): boolean =>
    keys.includes(key) && (until > world.now || holdsAtHome(key));
  return blocksOn(machine, world.policy).find(holds)?.reason ?? null;
}
