import { groupByKey, oldestFirst, type TicketComment, wasSeen } from '../domain/comment.ts';
import type { Ticket } from '../domain/ticket.ts';
import type { World } from '../domain/world.ts';
import { type Chore, DESK, describeAction, type Job } from './actions.ts';
import { inTakingOrder, namedByOpenPulls, whyNotTake } from './queue.ts';
import { cappedOnTicket } from './reply-cap.ts';
import { type Case, RANK, type Step } from './step.ts';

const NO_PULL = { pr: null, prUrl: null, isDraft: null, evidence: null, skipped: [] };

/** The tickets that have no open pull request of ours, in the order in which they are taken. */
export function ticketCases(tickets: Ticket[], world: World): Case[] {
  const { policy, local } = world;
  const named = namedByOpenPulls(world.remote);
  const whyNot = (ticket: Ticket): string | null => {
    const pr = named.get(ticket.label);
    return pr === undefined ? whyNotTake(ticket, policy) : `pull request #${pr} is already open for it`;
  };
  const hasReadyWork = tickets.some(
    (one) => one.columnKind === 'ready' && !whyNot(one) && !local.records[one.key]?.hold,
  );
  // The desk answers on tickets, but a task's chat has only the task itself to go to.
  const chats = groupByKey(world.remote.unanswered.filter(({ place }) => place === 'chat'));

  return inTakingOrder(tickets, policy).map((ticket, order) => {
    const { key, label, title, url } = ticket;
    const job: Job = { key, label, pr: null, kind: 'author' };
    const stepOf = (): Step => {
      const reason = whyNot(ticket);
      if (reason) return { stage: 'skipped', reason };
      if (ticket.columnKind === 'backlog' && !ticket.claimed && hasReadyWork) {
        return { stage: 'queued', reason: `waiting: ${ticket.column} comes after the ready column` };
      }
      const rank = ticket.claimed ? RANK.draft : RANK.newTicket;
      return { stage: 'queued', reason: describeAction(job), wish: { job, rank, order } };
    };
    const item = { key, label, title, ticketUrl: url, ...NO_PULL };
    const notes = chats.get(key) ?? [];
    const step = stepOf();
    const isUnwritten = step.stage === 'queued';
    return { item, step, notes, isUnwritten, calledOff: null, upkeep: parkedAlert(ticket, world) };
  });
}

function parkedAlert({ key, label, title, url }: Ticket, { local }: World): Chore[] {
  const { hold, lastError } = local.records[key] ?? {};
  if (hold?.kind !== 'parked') return [];
  const alert = { event: 'parked', ticket: label, title, url, reason: lastError ?? 'parked' } as const;
  return [{ key, label, pr: null, kind: 'notify', alert, once: `parked:${key}:${hold.at}` }];
}

/**
 * The desk answers what no pull request's session will, one comment at a time.
 * `taken` holds the tickets that are being worked or about to be: their own text is the request already.
 */
export function deskCase(unclaimed: TicketComment[], taken: Set<string>, world: World): Case[] {
  const { policy, local } = world;
  // A ticket that is being opened right now will have a pull request to steer in a moment.
  const opening = new Set(local.running.filter(({ job }) => job.pr === null).map(({ job }) => job.key));
  const isForDesk = (note: TicketComment): boolean => {
    if (note.place === 'chat' || (note.place === 'ticket-text' && taken.has(note.key))) return false;
    if (opening.has(note.key) && (!note.hasTrigger || note.place === 'ticket-text')) return false;
    // Its reaction promised an answer, and seeing it has lifted the hold that made it ours.
    if (wasSeen(note, local.done)) return true;
    const hold = local.records[note.key]?.hold;
    if (hold?.kind === 'parked' && note.createdAt > hold.at) return true;
    return (
      note.createdAt >= policy.deskSince &&
      (policy.answer === 'all' || (policy.answer === 'mentions' && note.hasTrigger))
    );
  };
  const notes = unclaimed.filter(isForDesk).sort(oldestFirst);
  const note = notes.find((one) => !cappedOnTicket(one, world)) ?? notes[0];
  if (!note) return [];
  const job: Job = { ...DESK, kind: 'desk', note };
  const wish = { job, rank: RANK.comment, order: note.createdAt };
  const item = { ...NO_PULL, ...DESK, title: 'Questions on tickets', ticketUrl: note.url };
  const cap = cappedOnTicket(note, world);
  const step: Step = cap ? { stage: 'queued', reason: cap } : { stage: 'queued', reason: describeAction(job), wish };
  return [{ item, step, notes, calledOff: null, upkeep: [] }];
}
