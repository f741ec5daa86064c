// Which machine runs a job, when jobs run on several.
import type { Job } from '../domain/job.ts';
import type { Place, WorkerMachine } from '../domain/machines.ts';
import type { Policy, RunningJob, World } from '../domain/world.ts';
import { type Chore, isWorkJob, subjectOf } from './actions.ts';
import {
  awaySince,
  hasFailedSetUp,
  isAway,
  needsPersonFor,
  repositoryOn,
  type Wanted,
  whyCannotServe,
  whyNotFor,
  whyNotMoveTo,
} from './machine-obstacles.ts';
import { pausedKey } from './once-keys.ts';
import { describePause, describeRefusal, endsByItself } from './pauses.ts';
import { blockKeysOf, NO_ACCESS } from './push-blocks.ts';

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

/** A pause that needs a person lets one job try now and then, which is likely to fail again. */
function refusedByClaudeSince({ pause }: WorkerMachine, now: number): number | undefined {
  return pause && (!endsByItself(pause) || pause.until > now) ? pause.since : undefined;
}

/** Null if waiting would not help, because the machine needs a person. */
function whyBusyForNow(machine: WorkerMachine, job: Job, obstacle: string | null, world: World): string | null {
  if (isAway(machine)) return 'is away';
  if (machine.state === 'refused') return null;
  if (!obstacle) return machine.pause ? 'is paused' : 'has no free slot';
  const isBlocked = needsPersonFor(machine, [NO_ACCESS, ...blockKeysOf(job)], world);
  return isBlocked || whyCannotServe(machine, world.policy) ? null : `is held up: ${obstacle}`;
}

/**
 * The one with the most room. A set-up that fails again costs any job but an author an attempt, so such a job waits for
 * a busy machine rather than try one whose set-up has failed.
 */
function bestOf(able: WorkerMachine[], job: Job, busy: Busy, { policy, now }: World): WorkerMachine | undefined {
  const free = (one: WorkerMachine): number => freeFor(job, one, busy);
  const inDoubt = (one: WorkerMachine): number => Number(refusedByClaudeSince(one, now) !== undefined);
  const sound = able.filter((one) => freeFor(job, one, []) > 0 && !inDoubt(one) && !hasFailedSetUp(one, policy));
  const avoidsFailedSetUp = job.kind !== 'author' && sound.length > 0;
  return able
    .filter((one) => free(one) > 0 && !(avoidsFailedSetUp && hasFailedSetUp(one, policy)))
    .sort((a, b) => inDoubt(a) - inDoubt(b) || free(b) - free(a))[0];
}

/**
 * A job goes to the machine that has its worktree and session. A ticket's job waits for that one, though not for
 * longer than LO_MACHINE_WAIT_MINUTES. Otherwise it goes to the machine with the most room.
 */
export function placeJob(wanted: Wanted, busy: Busy, world: World): Placement {
  const { job } = wanted;
  const { machines = [], local, policy, now } = world;
  const joined = machines.filter(({ state }) => state === 'joined');
  const home = local.homes?.[subjectOf(job).key];
  const atHome = machines.find(({ name }) => name === home?.machine);
  const hasPull = isWorkJob(job) && job.pr !== null;
  // A ticket with no pull request has no session to lose, and a screenshot needs none.
  const hasSession = hasPull && job.kind !== 'screenshot';
  const whyNot = (one: WorkerMachine): string | null =>
    whyNotFor(one, wanted, world) ?? (hasPull && home && one !== atHome ? whyNotMoveTo(one, job, atHome, world) : null);
  const able = joined.filter((one) => !whyNot(one));
  const refusedSince = atHome && refusedByClaudeSince(atHome, now);
  const since = atHome && isAway(atHome) ? awaySince(atHome) : (refusedSince ?? home?.waitingSince ?? now);
  const isWorthWaiting = hasSession && now < since + (policy.machineWaitMs ?? 0);
  const hasRoom = atHome && able.includes(atHome) && freeFor(job, atHome, busy) > 0;
  if (hasRoom && (refusedSince === undefined || isWorthWaiting)) {
    return { place: { machine: atHome.name } };
  }
  const whyWait = atHome && isWorthWaiting && whyBusyForNow(atHome, job, whyNot(atHome), world);
  if (whyWait) return { refusal: `${atHome.name}, which has its session, ${whyWait}`, waitsForHome: true };

  const best = bestOf(able, job, busy, world);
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
