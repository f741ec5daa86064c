// The desk answers the comments that no pull request's session will, one at a time.
import type { TicketComment } from '../domain/comment.ts';
import type { DeskJob } from '../domain/job.ts';
import type { Ticket } from '../domain/ticket.ts';
import type { PartialWorld } from '../domain/world.ts';
import { DESK, describeAction, isSameJob } from './actions.ts';
import { startOf } from './blockers.ts';
import { withinBounds } from './bounds.ts';
import { oldestFirst, replyCap, wasSeen } from './comments.ts';
import { heldStep, stopStep } from './decide.ts';
import { NO_PULL } from './decide-ticket.ts';
import { type Decision, RANK, type Step } from './decision.ts';
import { closedReason, namedByOpenPulls, whyNotTake } from './queue.ts';
import { recordOf } from './records.ts';
import { refusedGiveUp } from './refused-chores.ts';
import { whyNotHere } from './routing.ts';
import { alreadyOpen, type WorkItem } from './work-items.ts';

/** Null if no comment waits for the desk. */
export function decideDesk(leftOver: TicketComment[], items: WorkItem[], world: PartialWorld): Decision | null {
  const taken = new Set(items.filter((item) => item.pull || !item.refusal).map(({ work }) => work.key));
  const comments = leftOver.filter((comment) => isForDesk(comment, taken, world)).sort(oldestFirst);
  const { unfinished } = recordOf(world.local, DESK.key);
  const jobs = comments.map((comment): DeskJob => ({ kind: 'desk', comment }));
  const answerable = jobs.filter(({ comment }) => !refusedGiveUp(comment, world.local));
  const paidFor = answerable.find((job) => unfinished && isSameJob(job, unfinished));
  const job = paidFor ?? answerable.find(({ comment }) => !replyCap(comment, null, world)) ?? answerable[0] ?? jobs[0];
  if (!job) return null;
  const about = { title: 'Questions on tickets', ticketUrl: job.comment.url, skipped: [], repo: world.policy.repo };
  const step = stepOf(job, job === paidFor, comments, world);
  return {
    item: { ...about, ...DESK, ...NO_PULL },
    step,
    comments,
    routineChores: [],
    whyUnwanted: null,
    isUnwritten: false,
  };
}

/** `taken` holds the tickets that are being worked, or about to be. */
export function isForDesk(comment: TicketComment, taken: Set<string>, { policy, local }: PartialWorld): boolean {
  const { key, place, hasTrigger, createdAt } = comment;
  // A ticket that is being opened right now will have a pull request to steer in a moment.
  const isOpening = local.running.some(({ job }) => job.kind === 'author' && job.pr === null && job.key === key);
  // The text of a ticket that is taken is the request itself, and needs no answer.
  if (place === 'chat' || (place === 'ticket-text' && (isOpening || taken.has(key)))) return false;
  if (isOpening && !hasTrigger) return false;
  // Our reaction promised an answer. This keeps a comment on a parked ticket, after seeing it has lifted the hold.
  if (wasSeen(comment, local)) return true;
  const { hold } = recordOf(local, key);
  if (hold?.kind === 'parked' && createdAt > hold.at) return true;
  return createdAt >= policy.deskSince && (policy.answer === 'all' || (policy.answer === 'mentions' && hasTrigger));
}

function stepOf(job: DeskJob, isPaidFor: boolean, comments: TicketComment[], world: PartialWorld): Step {
  const { comment } = job;
  const { hold } = recordOf(world.local, DESK.key);
  const running = world.local.running.find((one) => one.job.kind === 'desk');
  if (hold) return running ? stopStep(DESK, running, heldStep(hold).reason) : heldStep(hold);
  if (running) return { stage: 'working', reason: describeAction(running.job) };
  if (refusedGiveUp(comment, world.local)) return { stage: 'parked', reason: `it cannot answer on ${comment.label}` };
  const cap = isPaidFor ? null : replyCap(comment, null, world);
  if (cap) return { stage: 'queued', reason: cap };
  const wanted = { job, rank: isPaidFor ? RANK.unfinished : RANK.comment, order: comment.createdAt };
  const step: Step = { stage: 'queued', reason: describeAction(job), wanted };
  return withinBounds(step, comments, world, (bound) => ({ ...DESK, ...bound, kind: 'give-up', comment }));
}

export type ClaimDecision = { kind: 'claim' | 'needs-trigger' | 'queued-anyway' } | { kind: 'refuse'; reason: string };

/** With the trigger word, a person can ask the desk to take a ticket whatever its column and assignee. */
export function decideClaim({ hasTrigger }: TicketComment, ticket: Ticket, world: PartialWorld): ClaimDecision {
  const { remote, local, policy } = world;
  const ours = remote.pulls.find(({ origin, state }) => origin.key === ticket.key && state === 'open');
  const pr = ours?.number ?? namedByOpenPulls(remote).get(ticket.label);
  const { hold } = recordOf(local, ticket.key);
  const held = hold && hold.kind !== 'parked' ? `the operator has it on hold (${hold.kind})` : null;
  const reason = closedReason(ticket) ?? whyNotHere(ticket, world) ?? (pr === undefined ? held : alreadyOpen(pr));
  if (reason) return { kind: 'refuse', reason };
  if (hasTrigger) return { kind: 'claim' };
  // With LO_ANSWER=all the desk also reads comments between people, which ask nothing of it.
  return { kind: whyNotTake(ticket, policy, startOf(ticket, world).refusal) ? 'needs-trigger' : 'queued-anyway' };
}
