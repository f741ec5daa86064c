import type { Job } from '../domain/job.ts';
import type { World } from '../domain/world.ts';
import { count } from '../text/format.ts';
import { paragraphs } from '../text/markdown.ts';
import { type Chore, describeAction, subjectOf } from './actions.ts';
import { tooManyEarlyFailures } from './bounds.ts';
import { seenKey } from './comments.ts';
import { decide } from './decide.ts';
import { type BoardItem, type Decision, NEEDS_PERSON, RANK, type Step, type WantedJob } from './decision.ts';
import { delegationChores } from './delegations.ts';
import { decideDesk } from './desk.ts';
import { housekeeping } from './housekeeping.ts';
import { panelChores } from './panels.ts';
import { whyPushBlocked } from './push-blocks.ts';
import { recordOf } from './records.ts';
import { DESK_VERSION, refusalOf, refusedGiveUp, standingRefusals, versionOf } from './refused-chores.ts';
import { proposeRulesStep } from './rule-proposals.ts';
import { type Slots, slotsOf, whyNoNewTickets } from './slots.ts';
import { obeyStops } from './stops.ts';
import { planTrial } from './trials.ts';
import { workItemsOf } from './work-items.ts';

export interface Plan {
  chores: Chore[];
  jobs: Job[];
  /** The `once` keys of the chores that would be planned again if the store forgot that they were done. */
  stillDone: string[];
  /** The state of each chore's work. A refusal is recorded with it, and holds until it changes. */
  versions: Map<Chore, string>;
  /** Everything in sight, each with the reason why it moves or waits. */
  items: BoardItem[];
  slots: Slots;
  /** The whole in one sentence, which stays the same while nothing changes. */
  reason: string;
}

/** Decides on each piece of work, and shares out the slots. It reads no clock and does no I/O. */
export function plan(observed: World): Plan {
  const { world, chores: stops } = obeyStops(observed);
  const { items: workItems, leftOver } = workItemsOf(world);
  const desk = decideDesk(leftOver, workItems, world);
  const decisions = [...(desk ? [desk] : []), ...workItems.map((item) => decide(item, world))];
  const slots = slotsOf(world);
  const { jobs, refusals } = fillSlots(decisions, slots, world);
  const workVersions = [...(desk ? [DESK_VERSION] : []), ...workItems.map(versionOf)];
  const work = decisions.map((decision, index) => dueChores(decision, workVersions[index] as string, world));
  const items = work.map(({ decision, refused }) => ({
    ...boardItem(decision, refusals.get(decision.step), world),
    refused,
  }));
  const versions = new Map(work.flatMap(({ chores, version }) => chores.map((chore) => [chore, version] as const)));
  if (world.unreadable) {
    return {
      chores: [],
      jobs: [],
      stillDone: [],
      versions,
      items,
      slots,
      reason: `nothing changes: ${world.unreadable}`,
    };
  }

  const trial = planTrial(
    items,
    { starting: jobs.length, lacksSlot: [...refusals.values()].includes(noSlot(slots)) },
    world,
  );
  jobs.push(...trial.jobs);
  const done = new Set(world.local.done);
  // A Stop comes after the chores that mark comments as seen, which would lift its hold.
  const asAgent = [...delegationChores(world), ...stops, ...panelChores(items, decisions, world)];
  const due = [...work.flatMap(({ chores }) => chores), ...asAgent, ...trial.chores, ...housekeeping(decisions, world)];
  const stillDone = due.flatMap(({ once }) => (once && done.has(once) ? [once] : []));
  const chores = due
    // One that was refused was not done, even if its key was recorded beforehand.
    .filter((chore) => !(chore.once && done.has(chore.once)) || refusalOf(chore, recordOf(world.local, chore.key)))
    .filter(({ kind }) => kind !== 'notify' || world.policy.notifies);
  const refused = items.flatMap((item) => item.refused).length;
  const writes =
    refused > 0 ? [`${count(refused, 'write')} ${refused === 1 ? 'was' : 'were'} refused; \`retry\` tries again`] : [];
  return {
    chores,
    jobs,
    stillDone,
    versions,
    items,
    slots,
    reason: summary(jobs, chores, [...writes, ...refusals.values()], world),
  };
}

function fillSlots(decisions: Decision[], slots: Slots, world: World): { jobs: Job[]; refusals: Map<Step, string> } {
  const queue = [...decisions.map(({ step }) => step), proposeRulesStep(decisions, world)]
    .filter((step): step is Step & { wanted: WantedJob } => step?.wanted !== undefined)
    .sort((a, b) => a.wanted.rank - b.wanted.rank || a.wanted.order - b.wanted.order);
  const opened = new Set([
    ...world.remote.pulls.filter((pull) => pull.state === 'open').map((pull) => pull.origin.key),
    ...world.local.running.flatMap(({ job }) => (job.kind === 'author' ? [job.key] : [])),
  ]);
  const earlyFailures = tooManyEarlyFailures(decisions, world);
  const jobs = new Map<string, Job>();
  const refusals = new Map<Step, string>();
  for (const step of queue) {
    const { job, rank } = step.wanted;
    const { key } = subjectOf(job);
    const refusal =
      world.unreadable ??
      (jobs.has(key) ? 'its agent is busy with another pull request' : null) ??
      whyPushBlocked(job, [...jobs.values()], world) ??
      (rank === RANK.newTicket ? (earlyFailures ?? whyNoNewTickets(world, opened.size)) : null) ??
      (jobs.size >= slots.free ? noSlot(slots) : null);
    if (refusal) refusals.set(step, refusal);
    else jobs.set(key, job);
    if (!refusal && job.kind === 'author') opened.add(key);
  }
  return { jobs: [...jobs.values()], refusals };
}

/** A reason is logged whenever it changes, so it leaves out the available memory, which differs at every probe. */
function noSlot(slots: Slots): string {
  return slots.byMemory ? 'no memory for another agent (LO_RAM_PER_AGENT)' : slots.text;
}

function boardItem(
  { item, step, comments }: Decision,
  refusal: string | undefined,
  { local }: World,
): Omit<BoardItem, 'refused'> {
  const { stage } = step;
  const reason = refusal ? `waiting to ${step.reason}: ${refusal}` : step.reason;
  const needsPerson = NEEDS_PERSON.includes(stage);
  const question = needsPerson ? (item.question ?? paragraphs(reason, recordOf(local, item.key).lastError)) : null;
  return { stage, reason, unanswered: comments.length, ...item, question };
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

function summary(jobs: Job[], chores: Chore[], refusals: string[], { local }: World): string {
  const [only] = [...jobs, ...chores];
  if (only && jobs.length + chores.length === 1) return `${subjectOf(only).label}: ${describeAction(only)}`;
  const counts = [jobs.length && count(jobs.length, 'job'), chores.length && count(chores.length, 'chore')];
  if (only) return `${counts.filter(Boolean).join(' and ')} to do`;
  if (refusals[0]) return `work waits: ${refusals[0]}`;
  if (local.running.length > 0) return `nothing to start; ${count(local.running.length, 'agent')} at work`;
  return 'nothing to do: no comment to answer, no pull request that can move, no new work to take';
}
