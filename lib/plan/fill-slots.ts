// One queue for every repository: which of the wanted jobs start.
import type { Job } from '../domain/job.ts';
import type { Place } from '../domain/machines.ts';
import type { World } from '../domain/world.ts';
import { subjectOf } from './actions.ts';
import { tooManyEarlyFailures } from './bounds.ts';
import { type Decision, RANK, type Step, type WantedJob } from './decision.ts';
import { MACHINES_FULL, type Placement, placeJob } from './machines.ts';
import { whyPushBlocked } from './push-blocks.ts';
import { proposeRulesStep } from './rule-proposals.ts';
import { type Slots, whyNoNewTickets, whyRepositoryIsFull } from './slots.ts';

interface Repository {
  world: World;
  decisions: Decision[];
}

export interface Filled {
  /** In the order of the queue. */
  starting: { job: Job; world: World; place?: Place }[];
  /** The work whose next job waits for the machine that has its session. */
  waitingForHome: { key: string; world: World }[];
  /** Some job would start if a slot were free. */
  lacksSlot: boolean;
  /** Why each of the others waits. */
  refusals: Map<Step, string>;
}

export function fillSlots(repositories: Repository[], slots: Slots): Filled {
  const queue = repositories
    .flatMap(({ world, decisions }) => {
      const earlyFailures = tooManyEarlyFailures(decisions, world);
      return [...decisions.map(({ step }) => step), proposeRulesStep(decisions, world)]
        .filter((step): step is Step & { wanted: WantedJob } => step?.wanted !== undefined)
        .map((step) => ({ ...step.wanted, step, world, earlyFailures }));
    })
    .sort((a, b) => a.rank - b.rank || a.order - b.order);
  const opened = new Set(repositories.flatMap(({ world }) => openWork(world)));
  const worlds = repositories.map(({ world }) => world);
  const filled: Filled = { starting: [], refusals: new Map(), waitingForHome: [], lacksSlot: false };
  const { starting } = filled;
  for (const { job, rank, step, world, earlyFailures } of queue) {
    const { key } = subjectOf(job);
    const isNewTicket = rank === RANK.newTicket;
    const here = starting.flatMap((one) => (one.world === world ? one.job : []));
    const held =
      world.unreadable ??
      (here.some((other) => subjectOf(other).key === key) ? 'its agent is busy with another pull request' : null) ??
      whyPushBlocked(job, here, world) ??
      (isNewTicket ? (earlyFailures ?? whyNoNewTickets(world, opened.size)) : null) ??
      whyRepositoryIsFull(world, here.length);
    const placed = held ? { refusal: held } : placeOf(job, isNewTicket, world, worlds, starting);
    const refusal = placed.refusal ?? (starting.length >= slots.free ? noSlot(slots) : null);
    if (placed.waitsForHome) filled.waitingForHome.push({ key, world });
    filled.lacksSlot ||= refusal === noSlot(slots) || refusal === MACHINES_FULL || placed.waitsForHome === true;
    if (refusal) filled.refusals.set(step, refusal);
    else starting.push({ job, world, place: placed.place });
    if (!refusal && job.kind === 'author') opened.add(workKey(world, key));
  }
  return filled;
}

/** Empty if jobs run on the gate's own machine. */
export function placeOf(
  job: Job,
  isNewTicket: boolean,
  world: World,
  worlds: World[],
  starting: Filled['starting'],
): Placement {
  if (!world.machines) return {};
  const busy = [...worlds.flatMap(({ local }) => local.running), ...starting.flatMap(({ place }) => place ?? [])];
  return placeJob({ job, isNewTicket, starting: starting.filter((one) => one.world === world) }, busy, world);
}

const workKey = ({ policy }: World, key: string): string => `${policy.repo} ${key}`;

/** The work that has an open pull request, or is about to. */
function openWork(world: World): string[] {
  return [
    ...world.remote.pulls.filter((pull) => pull.state === 'open').map((pull) => pull.origin.key),
    ...world.local.running.flatMap(({ job }) => (job.kind === 'author' ? [job.key] : [])),
  ].map((key) => workKey(world, key));
}

/** A reason is logged whenever it changes, so it leaves out the available memory, which differs at every probe. */
function noSlot(slots: Slots): string {
  return slots.byMemory ? 'no memory for another agent (LO_RAM_PER_AGENT)' : slots.text;
}
