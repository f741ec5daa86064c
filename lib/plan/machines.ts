// Which machine runs a job, when jobs run on several.
import type { Job } from '../domain/job.ts';
import type { MachineBlock, Place, ServedRepository, WorkerMachine } from '../domain/machines.ts';
import type { Policy, RunningJob, World } from '../domain/world.ts';
import { type Chore, isWorkJob, subjectOf } from './actions.ts';
import { pausedKey } from './once-keys.ts';
import { describePause, describeRefusal, endsByItself } from './pauses.ts';
import { blockKeysOf, NO_ACCESS, SET_UP, whyPushBlocked } from './push-blocks.ts';

export const NO_MACHINE = 'no machine has joined; run `linear-orchestrator worker` on one';
export const MACHINES_FULL = 'no machine has a free slot';
const FAILED_TRIAL_SCREENSHOT = 'its trial screenshot failed when it joined';

/** The results of these are text alone. Any other names commits or screenshots that only its own machine has. */
const PORTABLE: Job['kind'][] = ['review', 'recheck', 'reply', 'desk'];

/** These are the jobs of every repository: those that run, and those that are about to. */
type Busy = Pick<RunningJob, 'machine'>[];

interface Wanted {
  job: Job;
  isNewTicket: boolean;
  /** The jobs of its repository that are ahead of it in the queue. */
  starting: { job: Job; place?: Place }[];
}

/** A place, or why there is none. */
export interface Placement {
  place?: Place;
  refusal?: string;
  waitsForHome?: true;
}

export function freeOn({ name, state, capacity }: WorkerMachine, busy: Busy, needsModel = true): number {
  const jobs = busy.filter(({ machine }) => machine === name).length;
  return state === 'joined' ? Math.max(0, (needsModel ? capacity.withModel : capacity.withoutModel) - jobs) : 0;
}

/** What a machine says of this repository, if its settings name it. */
function repositoryOn(machine: WorkerMachine, policy: Policy): ServedRepository | undefined {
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

function blocksOn({ blocks }: WorkerMachine, { repo }: Policy): MachineBlock[] {
  return blocks.filter((block) => block.repo === repo);
}

function whyNotFor(machine: WorkerMachine, { job, isNewTicket, starting }: Wanted, world: World): string | null {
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

/** A trial screenshot that has failed on every machine says something about the app, and nothing about this machine. */
function whyNoScreenshots(machine: WorkerMachine, { machines = [], policy }: World): string | null {
  const own = repositoryOn(machine, policy);
  if (policy.screenshotBlocker || !own) return null;
  const worksOn = (other: WorkerMachine): boolean => {
    const its = repositoryOn(other, policy);
    const isUsable = other.state === 'joined' && !whyCannotServe(other, policy);
    return isUsable && !its?.screenshotBlocker && !its?.failedTrialScreenshot;
  };
  return (
    own.screenshotBlocker ?? (own.failedTrialScreenshot && machines.some(worksOn) ? FAILED_TRIAL_SCREENSHOT : null)
  );
}

/**
 * A move costs a session, so none is made to a machine where the job is likely to fail too. While the job's own machine
 * is still there, an expired block counts as well. Otherwise a fault that they all have would send it round in circles.
 */
function whyNotMoveTo(machine: WorkerMachine, job: Job, isHomeJoined: boolean, { policy, now }: World): string | null {
  const keys = [SET_UP, ...blockKeysOf(job)];
  const holds = ({ key, until }: MachineBlock): boolean => keys.includes(key) && (until > now || isHomeJoined);
  return blocksOn(machine, policy).find(holds)?.reason ?? null;
}

/** A pause that needs a person lets one job try now and then, which is likely to fail again. */
function refusedByClaudeSince({ pause }: WorkerMachine, now: number): number | undefined {
  return pause && (!endsByItself(pause) || pause.until > now) ? pause.since : undefined;
}

const isAway = ({ state }: WorkerMachine): boolean => state === 'gone' || state === 'left';

/** Null if waiting would not help, because the machine needs a person. */
function whyBusyForNow(machine: WorkerMachine, obstacle: string | null, { policy, now }: World): string | null {
  if (isAway(machine)) return 'is away';
  if (machine.state === 'refused') return null;
  if (!obstacle) return machine.pause ? 'is paused' : 'has no free slot';
  const isBlocked = blocksOn(machine, policy).some(({ needsPerson, until }) => needsPerson && until > now);
  return isBlocked || whyCannotServe(machine, policy) ? null : `is held up: ${obstacle}`;
}

/**
 * A job goes to the machine that has its worktree and session. A ticket's job waits for that one, though not for
 * longer than LO_MACHINE_WAIT_MINUTES. Otherwise it goes to the machine with the most room.
 */
export function placeJob(wanted: Wanted, busy: Busy, world: World): Placement {
  const { job } = wanted;
  const { machines = [], local, policy, now } = world;
  const joined = machines.filter(({ state }) => state === 'joined');
  const free = (one: WorkerMachine): number => freeOn(one, busy, job.kind !== 'trial');
  const home = local.homes?.[subjectOf(job).key];
  const atHome = machines.find(({ name }) => name === home?.machine);
  // A ticket with no pull request has no session to lose, and a screenshot needs none.
  const hasSession = isWorkJob(job) && job.pr !== null && job.kind !== 'screenshot';
  const whyNot = (one: WorkerMachine): string | null =>
    whyNotFor(one, wanted, world) ??
    (hasSession && home && one !== atHome ? whyNotMoveTo(one, job, atHome?.state === 'joined', world) : null);
  const able = joined.filter((one) => !whyNot(one));
  const refusedSince = atHome && refusedByClaudeSince(atHome, now);
  const since =
    atHome && isAway(atHome) ? atHome.seenAt + (atHome.unwatchedMs ?? 0) : (refusedSince ?? home?.waitingSince ?? now);
  const isWorthWaiting = hasSession && now < since + (policy.machineWaitMs ?? 0);
  if (atHome && able.includes(atHome) && free(atHome) > 0 && (refusedSince === undefined || isWorthWaiting)) {
    return { place: { machine: atHome.name } };
  }
  const whyWait = atHome && isWorthWaiting && whyBusyForNow(atHome, whyNot(atHome), world);
  if (whyWait) return { refusal: `${atHome.name}, which has its session, ${whyWait}`, waitsForHome: true };

  const inDoubt = (one: WorkerMachine): number => Number(refusedByClaudeSince(one, now) !== undefined);
  const [best] = able.filter((one) => free(one) > 0).sort((a, b) => inDoubt(a) - inDoubt(b) || free(b) - free(a));
  if (best)
    return { place: { machine: best.name, ...(hasSession && home && best !== atHome && { movedFrom: home.machine }) } };
  const [first] = joined;
  if (!first) return { refusal: NO_MACHINE };
  if (able.length > 0) return { refusal: MACHINES_FULL, ...(hasSession && home && { waitsForHome: true }) };
  return { refusal: `no machine can run it (${first.name}: ${whyNot(first)})` };
}

/** Whether a job at this place can finish from a result that was saved on that machine. Null is the gate's own. */
export function canUseResult({ kind }: Job, savedOn: string | null, place: Place | undefined): boolean {
  return PORTABLE.includes(kind) || savedOn === (place?.machine ?? null);
}

export function whyJobsAreOutOfReach({ machines, local }: World): string | null {
  const names = new Set(machines ? [] : local.running.flatMap(({ machine }) => machine ?? []));
  if (names.size === 0) return null;
  return `Jobs were left on ${[...names].join(', ')}, and LO_TEMPORAL_ADDRESS is no longer set. End the workers there, and then run \`stop --now\` and \`start\` here`;
}

/** What keeps a machine from working, if that needs a person or will last. */
export function problemOfMachine(machine: WorkerMachine, policies: Policy[], now: number): string | null {
  const { state, refusal, pause, diskProblem, seenAt } = machine;
  if (state === 'left') return null;
  if (state === 'refused') return refusal ?? null;
  if (state === 'gone') return `it has not answered since ${new Date(seenAt).toISOString()}`;
  if (pause && pause.until > now) return describePause(pause);
  if (pause && refusedByClaudeSince(machine, now) !== undefined) {
    return `${describeRefusal(pause)}. Until \`resume\`, it gets a job only when the other machines are full`;
  }
  const listed = policies.filter((policy) => repositoryOn(machine, policy));
  if (listed.length === 0) return "its settings name none of the gate's repositories";
  const unserved = listed.flatMap((policy) => {
    const why = whyCannotServe(machine, policy);
    return why ? `it cannot serve ${policy.repo}: ${why}` : [];
  });
  return diskProblem ?? unserved[0] ?? machine.blocks.find(({ until }) => until > now)?.reason ?? null;
}

/** One for each pause of a machine's own account. */
export function machineAlerts({ machines = [] }: World): Chore[] {
  return machines.flatMap(({ name, pause, state }): Chore[] => {
    if (!pause || state !== 'joined') return [];
    const alert = {
      event: 'paused',
      ticket: null,
      title: null,
      url: null,
      reason: `${name}: ${describePause(pause)}`,
    } as const;
    return [{ key: 'loop', label: name, pr: null, kind: 'notify', alert, once: `${pausedKey(pause.since)}:${name}` }];
  });
}
