// Which machine runs a job, when jobs run on several.
import type { Job } from '../domain/job.ts';
import type { Place, WorkerMachine } from '../domain/machines.ts';
import type { Policy, RunningJob, World } from '../domain/world.ts';
import { type Chore, isWorkJob, subjectOf } from './actions.ts';
import {
  hasFailedSetUp,
  isAway,
  isWithinMachineWait,
  needsPersonFor,
  refusedByClaudeSince,
  repositoryOn,
  stoppedSince,
  type Wanted,
  whyCannotServe,
  whyNotFor,
  whyNotMoveTo,
} from './machine-obstacles.ts';
import { pausedKey } from './once-keys.ts';
import { describePause, describeRefusal } from './pauses.ts';
import { blockKeysOf, NO_ACCESS } from './push-blocks.ts';
import { recordOf } from './records.ts';

export const NO_MACHINE = 'no machine has joined; run `linear-orchestrator worker` on one';
export const MACHINES_FULL = 'no machine has a free slot';

/** The results of these are text alone. Any other names commits or screenshots that only its own machine has. */
const PORTABLE: Job['kind'][] = ['review', 'recheck', 'reply', 'desk'];

/** These are the jobs of every repository: those that run, and those that are about to. */
type Busy = Pick<RunningJob, 'machine'>[];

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

const freeFor = (job: Job, machine: WorkerMachine, busy: Busy): number => freeOn(machine, busy, job.kind !== 'trial');

/** Null if waiting would not help, because the machine needs a person. */
function whyBusyForNow(machine: WorkerMachine, job: Job, obstacle: string | null, world: World): string | null {
  if (isAway(machine)) return 'is away';
  if (machine.state === 'refused') return null;
  if (!obstacle) return machine.pause ? 'is paused' : 'has no free slot';
  const isBlocked = needsPersonFor(machine, [NO_ACCESS, ...blockKeysOf(job)], world);
  return isBlocked || whyCannotServe(machine, world.policy) ? null : `is held up: ${obstacle}`;
}

/**
 * A set-up that fails again costs an attempt, except on a new ticket. So other work waits for a sound machine, if there
 * is one. The failure may have been a passing one, so work leaves its own machine only after it has failed there.
 */
function avoidedFor(job: Job, able: WorkerMachine[], home: WorkerMachine | undefined, world: World): WorkerMachine[] {
  const { policy, local, now } = world;
  const isSound = (one: WorkerMachine): boolean =>
    freeFor(job, one, []) > 0 && refusedByClaudeSince(one, now) === undefined && !hasFailedSetUp(one, policy);
  const hasFailed = recordOf(local, subjectOf(job).key).failures > 0;
  const isFirstTry = job.kind === 'author' && job.pr === null && !hasFailed;
  if (isFirstTry || !able.some(isSound)) return [];
  return able.filter((one) => hasFailedSetUp(one, policy) && (one !== home || hasFailed));
}

/** The one with the most room. */
function bestOf(able: WorkerMachine[], job: Job, busy: Busy, now: number): WorkerMachine | undefined {
  const free = (one: WorkerMachine): number => freeFor(job, one, busy);
  const inDoubt = (one: WorkerMachine): number => Number(refusedByClaudeSince(one, now) !== undefined);
  return able.filter((one) => free(one) > 0).sort((a, b) => inDoubt(a) - inDoubt(b) || free(b) - free(a))[0];
}

/**
 * A job goes to the machine that has its worktree and session. A ticket's job waits for that one, though not for
 * longer than LO_MACHINE_WAIT_MINUTES. Otherwise it goes to the machine with the most room.
 */
export function placeJob(wanted: Wanted, busy: Busy, world: World): Placement {
  const { job } = wanted;
  const { machines = [], local, now } = world;
  const joined = machines.filter(({ state }) => state === 'joined');
  const home = local.homes?.[subjectOf(job).key];
  const atHome = machines.find(({ name }) => name === home?.machine);
  const hasPull = isWorkJob(job) && job.pr !== null;
  // A ticket with no pull request has no session to lose, and a screenshot needs none.
  const hasSession = hasPull && job.kind !== 'screenshot';
  const whyNot = (one: WorkerMachine): string | null =>
    whyNotFor(one, wanted, world) ?? (hasPull && home && one !== atHome ? whyNotMoveTo(one, job, atHome, world) : null);
  const unblocked = joined.filter((one) => !whyNot(one));
  const avoided = avoidedFor(job, unblocked, atHome, world);
  const able = unblocked.filter((one) => !avoided.includes(one));
  const refusedSince = atHome && refusedByClaudeSince(atHome, now);
  const since = (atHome && stoppedSince(atHome, now)) ?? home?.waitingSince ?? now;
  const leavesHome = atHome !== undefined && avoided.includes(atHome);
  const isWorthWaiting = hasSession && !leavesHome && isWithinMachineWait(since, world);
  const hasRoom = atHome && able.includes(atHome) && freeFor(job, atHome, busy) > 0;
  if (hasRoom && (refusedSince === undefined || isWorthWaiting)) {
    return { place: { machine: atHome.name } };
  }
  const whyWait = atHome && isWorthWaiting && whyBusyForNow(atHome, job, whyNot(atHome), world);
  if (whyWait) return { refusal: `${atHome.name}, which has its session, ${whyWait}`, waitsForHome: true };

  const best = bestOf(able, job, busy, now);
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
