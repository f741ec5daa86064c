import { groupByKey, seenKey } from '../domain/comment.ts';
import type { World } from '../domain/world.ts';
import { count } from '../text/format.ts';
import { type Chore, describeAction, type Job } from './actions.ts';
import { tooManyFalseStarts } from './false-starts.ts';
import { housekeeping } from './housekeeping.ts';
import { pullCase, steering } from './pull-case.ts';
import { type Slots, slotsOf, whyNoNewTickets } from './slots.ts';
import { type BoardItem, type Case, RANK, type Step, subjectOf, type WantedJob } from './step.ts';
import { supervise } from './supervise.ts';
import { deskCase, ticketCases } from './ticket-cases.ts';

export interface Plan {
  chores: Chore[];
  jobs: Job[];
  /** Everything in sight, each with the reason why it moves or waits. */
  items: BoardItem[];
  slots: Slots;
  /** The whole in one sentence, which stays the same while nothing changes. */
  reason: string;
}

/** Every decision that the orchestrator makes. It reads no clock and does no I/O. */
export function plan(world: World): Plan {
  const running = new Map(world.local.running.map((one) => [one.job.key, one]));
  const decided = casesOf(world).map((one) => ({ ...one, step: supervise(one, running.get(one.item.key), world) }));
  const slots = slotsOf(world);
  const { jobs, refusals } = fillSlots(decided, slots, world);
  const items = decided.map(({ item, step, notes }): BoardItem => {
    const refusal = refusals.get(step);
    const reason = refusal ? `waiting to ${step.reason}: ${refusal}` : step.reason;
    return { stage: step.stage, reason, unanswered: notes.length, ...item };
  });
  if (world.unreadable) return { chores: [], jobs: [], items, slots, reason: `nothing changes: ${world.unreadable}` };

  const done = new Set(world.local.done);
  const chores = [
    ...decided.flatMap((one) => choresOf(one, running.has(one.item.key))),
    ...housekeeping(decided, world),
  ]
    .filter((chore) => !(chore.once && done.has(chore.once)))
    .filter((chore) => chore.kind !== 'notify' || world.policy.notifies);
  return { chores, jobs, items, slots, reason: summary(jobs, chores, [...refusals.values()], world) };
}

function casesOf(world: World): Case[] {
  const { remote, policy } = world;
  const tickets = new Map(remote.tickets.map((ticket) => [ticket.key, ticket]));
  const unclaimed = groupByKey(remote.unanswered);
  const skipped = groupByKey(remote.skipped);

  // Newest first, so that a ticket's comments go to its latest pull request.
  const pulls = remote.pulls
    .toSorted((a, b) => b.number - a.number)
    .map((pull) => {
      const { key } = pull.origin;
      const waiting = unclaimed.get(key) ?? [];
      const notes = steering(pull, tickets.get(key), waiting, policy);
      if (notes.length > 0)
        unclaimed.set(
          key,
          waiting.filter((note) => !notes.includes(note)),
        );
      return pullCase(pull, tickets.get(key), notes, world);
    });
  const open = new Set(remote.pulls.filter((pull) => pull.state === 'open').map((pull) => pull.origin.key));
  const queue = ticketCases(
    remote.tickets.filter((ticket) => !open.has(ticket.key)),
    world,
  );
  const taken = new Set([...pulls, ...queue.filter(({ step }) => step.stage === 'queued')].map(({ item }) => item.key));
  const desk = deskCase([...unclaimed.values()].flat(), taken, world);
  return [...desk, ...pulls.reverse(), ...queue].map((one) => {
    const more = skipped.get(one.item.key);
    return more ? { ...one, item: { ...one.item, skipped: [...one.item.skipped, ...more] } } : one;
  });
}

function fillSlots(cases: Case[], slots: Slots, world: World): { jobs: Job[]; refusals: Map<Step, string> } {
  const wishes = cases
    .map(({ step }) => step)
    .filter((step): step is Step & { wish: WantedJob } => step.wish !== undefined)
    .sort((a, b) => a.wish.rank - b.wish.rank || a.wish.order - b.wish.order);
  const opened = new Set([
    ...world.remote.pulls.filter((pull) => pull.state === 'open').map((pull) => pull.origin.key),
    ...world.local.running.filter(({ job }) => job.kind === 'author').map(({ job }) => job.key),
  ]);
  const falseStarts = tooManyFalseStarts(cases, world);
  const jobs = new Map<string, Job>();
  const refusals = new Map<Step, string>();
  for (const step of wishes) {
    const { job, rank } = step.wish;
    const refusal =
      world.unreadable ??
      (jobs.has(job.key) ? "its ticket's agent is busy" : null) ??
      (rank === RANK.newTicket ? (falseStarts ?? whyNoNewTickets(world, opened.size)) : null) ??
      (jobs.size >= slots.free ? noSlot(slots) : null);
    if (refusal) refusals.set(step, refusal);
    else jobs.set(job.key, job);
    if (!refusal && job.kind === 'author') opened.add(job.key);
  }
  return { jobs: [...jobs.values()], refusals };
}

/** Available memory differs at every probe, so its sum stays out of a reason that is logged whenever it changes. */
function noSlot(slots: Slots): string {
  return slots.byMemory ? 'no memory for another agent (LO_RAM_PER_AGENT)' : slots.text;
}

function choresOf({ item, step, notes, upkeep }: Case, isBusy: boolean): Chore[] {
  const seeing = notes.map((note): Chore => ({ ...subjectOf(item), kind: 'see', note, once: seenKey(note) }));
  // A worker edits the body too, and GitHub has no way to merge two edits.
  return [...seeing, ...upkeep.filter(({ kind }) => !isBusy || kind !== 'describe'), ...(step.chores ?? [])];
}

function summary(jobs: Job[], chores: Chore[], refusals: string[], { local }: World): string {
  const [only] = [...jobs, ...chores];
  if (only && jobs.length + chores.length === 1) return `${only.label}: ${describeAction(only)}`;
  const counts = [jobs.length && count(jobs.length, 'job'), chores.length && count(chores.length, 'chore')];
  if (only) return `${counts.filter(Boolean).join(' and ')} to do`;
  if (refusals[0]) return `work waits: ${refusals[0]}`;
  if (local.running.length > 0) return `nothing to start; ${count(local.running.length, 'agent')} at work`;
  return 'nothing to do: no comment to answer, no pull request that can move, no ticket to take';
}
