import type { Job } from '../domain/job.ts';
import type { Place } from '../domain/machines.ts';
import type { Policy, World } from '../domain/world.ts';
import { count } from '../text/format.ts';
import { paragraphs } from '../text/markdown.ts';
import { type Chore, describeAction, labelOf, subjectOf } from './actions.ts';
import { brokenAlerts } from './broken.ts';
import { seenKey } from './comments.ts';
import { decide } from './decide.ts';
import { type BoardItem, type Decision, NEEDS_PERSON } from './decision.ts';
import { delegationChores } from './delegations.ts';
import { decideDesk } from './desk.ts';
import { hostOf } from './distribute.ts';
import { type Filled, fillSlots, placeOf } from './fill-slots.ts';
import { housekeeping } from './housekeeping.ts';
import { machineAlerts } from './machines.ts';
import { isOfWholeGate } from './once-keys.ts';
import { panelChores } from './panels.ts';
import { recordOf } from './records.ts';
import { DESK_VERSION, refusalOf, refusedGiveUp, standingRefusals, versionOf } from './refused-chores.ts';
import { type Slots, slotsOf, wholeGate, whyRepositoryIsFull } from './slots.ts';
import { obeyStops } from './stops.ts';
import { planTrial } from './trials.ts';
import { confirmChoices, decideUnrouted } from './unrouted.ts';
import { workItemsOf } from './work-items.ts';

export interface Plan {
  chores: Chore[];
  jobs: Job[];
  /** The policy of the repository in which each job and chore is done. */
  policies: Map<Job | Chore, Policy>;
  /** The machine of each job, if they run on several. */
  places: Map<Job, Place>;
  /** For each world, the keys of the work that waits for the machine with its session. */
  waitingForHome: string[][];
  /** For each world, the `once` keys of the chores that would be planned again if the store forgot that they were done. */
  stillDone: string[][];
  /** The `once` keys of the alerts about repositories that are not known to work again. */
  stillBroken: string[];
  /** The state of each chore's work. A refusal is recorded with it, and holds until it changes. */
  versions: Map<Chore, string>;
  /** Everything in sight, each with the reason why it moves or waits. */
  items: BoardItem[];
  slots: Slots;
  /** The whole in one sentence, which stays the same while nothing changes. */
  reason: string;
}

/** All that was decided in one repository, before the slots are shared out. */
interface Decided {
  world: World;
  decisions: Decision[];
  /** The state of each decision's work. */
  versions: string[];
  stops: Chore[];
}

/** Decides on each piece of work in each repository, and shares out the slots. It reads no clock and does no I/O. */
export function plan(...observed: World[]): Plan {
  const repositories = observed.map(decideAll);
  const worlds = repositories.map(({ world }) => world);
  const gate = wholeGate(worlds);
  const slots = slotsOf(gate);
  const { starting, refusals, waitingForHome, lacksSlot } = fillSlots(repositories, slots);
  const broken = brokenAlerts(worlds);
  const host = hostOf(worlds);
  const freeForTrials = slotsOf(gate, false).free;
  const result: Omit<Plan, 'reason'> = {
    ...{ jobs: [], chores: [], items: [], stillDone: [], policies: new Map(), versions: new Map() },
    slots,
    places: new Map(),
    waitingForHome: worlds.map((world) => waitingForHome.flatMap((one) => (one.world === world ? one.key : []))),
    stillBroken: broken.stillBroken,
  };

  for (const decided of repositories) {
    const { world, decisions, stops } = decided;
    const { items, chores: ofWork, versions } = workOf(decided, refusals);
    result.items.push(...items.map((item) => (item.repo ? named(item, world) : item)));
    const isFull = whyRepositoryIsFull(world, starting.filter((one) => one.world === world).length) !== null;
    const trial = planTrial(items, { hasSlot: starting.length < freeForTrials && !isFull, lacksSlot }, world);
    // A Stop comes after the chores that mark comments as seen, which would lift its hold.
    const asAgent = [...delegationChores(world), ...stops, ...panelChores(items, decisions, world)];
    const ofGate = world === host ? [...broken.chores, ...confirmChoices(world), ...machineAlerts(world)] : [];
    const all = [...ofWork, ...asAgent, ...trial.chores, ...housekeeping(decisions, world), ...ofGate];
    const { due, stillDone } = notDoneYet(world.unreadable ? [] : all, world);
    result.stillDone.push(stillDone);
    for (const job of world.unreadable ? [] : trial.jobs) {
      const { place, refusal } = placeOf(job, false, world, worlds, starting);
      if (!refusal) starting.push({ job, world, place });
    }
    for (const planned of due) {
      const isShared = isOfWholeGate(planned.once ?? '');
      if (isShared && result.chores.some(({ once }) => once === planned.once)) continue;
      const chore = isShared || planned.kind.endsWith('-repository') ? planned : named(planned, world);
      result.chores.push(chore);
      result.policies.set(chore, world.policy);
      if (versions.has(planned)) result.versions.set(chore, versions.get(planned) as string);
    }
  }
  for (const { job: planned, world, place } of starting) {
    const job = named(planned, world);
    result.jobs.push(job);
    result.policies.set(job, world.policy);
    if (place) result.places.set(job, place);
  }
  const reason = host.unreadable ? `nothing changes: ${host.unreadable}` : summary(result, refusals, gate);
  return { ...result, reason };
}

function decideAll(observed: World): Decided {
  const { world, chores: stops } = obeyStops(observed);
  const { items, leftOver } = workItemsOf(world);
  const desk = decideDesk(leftOver, items, world);
  const unrouted = decideUnrouted(world);
  return {
    world,
    stops,
    decisions: [...(desk ? [desk] : []), ...items.map((item) => decide(item, world)), ...unrouted],
    versions: [...(desk ? [DESK_VERSION] : []), ...items.map(versionOf), ...unrouted.map(({ step }) => step.reason)],
  };
}

/** The lines of the board, and the chores that belong to them. */
function workOf(
  { world, decisions, versions }: Decided,
  refusals: Filled['refusals'],
): Pick<Plan, 'items' | 'chores' | 'versions'> {
  const work = decisions.map((decision, index) => dueChores(decision, versions[index] as string, world));
  return {
    items: work.map(({ decision, refused }) => ({
      ...boardItem(decision, refusals.get(decision.step), world),
      refused,
    })),
    chores: work.flatMap(({ chores }) => chores),
    versions: new Map(work.flatMap(({ chores, version }) => chores.map((chore) => [chore, version] as const))),
  };
}

function notDoneYet(chores: Chore[], { local, policy }: World): { due: Chore[]; stillDone: string[] } {
  const done = new Set(local.done);
  const due = chores
    // One that was refused was not done, even if its key was recorded beforehand.
    .filter((chore) => !(chore.once && done.has(chore.once)) || refusalOf(chore, recordOf(local, chore.key)))
    .filter(({ kind }) => kind !== 'notify' || policy.notifies);
  return { due, stillDone: chores.flatMap(({ once }) => (once && done.has(once) ? [once] : [])) };
}

/** Among several repositories, each thing says whose it is. */
function named<T extends object>(value: T, { policy: { repoName } }: World): T {
  return repoName ? { ...value, repoName } : value;
}

function boardItem(
  { item, step, comments }: Decision,
  refusal: string | undefined,
  { local, remote }: World,
): Omit<BoardItem, 'refused'> {
  const { stage } = step;
  const reason = refusal ? `waiting to ${step.reason}: ${refusal}` : step.reason;
  const needsPerson = NEEDS_PERSON.includes(stage);
  const question = needsPerson ? (item.question ?? paragraphs(reason, recordOf(local, item.key).lastError)) : null;
  const route = remote.routes?.[item.key];
  return { stage, reason, unanswered: comments.length, ...item, question, ...(route && { route }) };
}

/** One decision's chores without those that were refused, and what is said of those. */
function dueChores(
  decision: Decision,
  version: string,
  { local }: World,
): { decision: Decision; version: string; chores: Chore[]; refused: string[] } {
  const due = choresOf(decision);
  const held = standingRefusals(due, version, local);
  const givenUp = decision.comments.flatMap((comment) => refusedGiveUp(comment, local) ?? []);
  const refused = [...held.values(), ...givenUp].map(({ text }) => text);
  return { decision, version, refused, chores: due.filter((chore) => !held.has(chore)) };
}

function choresOf({ item, step, comments, routineChores }: Decision): Chore[] {
  const see = comments.map((comment): Chore => ({ ...subjectOf(item), kind: 'see', comment, once: seenKey(comment) }));
  return [...see, ...routineChores, ...(step.chores ?? [])];
}

function summary(
  { jobs, chores, items }: Omit<Plan, 'reason'>,
  refusals: Filled['refusals'],
  { local }: World,
): string {
  const [only] = [...jobs, ...chores];
  if (only && jobs.length + chores.length === 1) return `${labelOf(subjectOf(only))}: ${describeAction(only)}`;
  const counts = [jobs.length && count(jobs.length, 'job'), chores.length && count(chores.length, 'chore')];
  if (only) return `${counts.filter(Boolean).join(' and ')} to do`;
  const refused = items.flatMap((item) => item.refused).length;
  if (refused > 0)
    return `work is waiting: ${count(refused, 'write')} ${refused === 1 ? 'was' : 'were'} refused; \`retry\` tries again`;
  const [waits] = refusals.values();
  if (waits) return `work is waiting: ${waits}`;
  if (local.running.length > 0) return `nothing to start; ${count(local.running.length, 'agent')} at work`;
  return 'nothing to do: no comment to answer, no pull request to advance, no new work to take';
}
