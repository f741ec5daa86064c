import { oldestFirst, type TicketComment, type UnansweredComment } from '../domain/comment.ts';
import type { Pull } from '../domain/pull.ts';
import type { Ticket } from '../domain/ticket.ts';
import type { Policy, World } from '../domain/world.ts';
import { count, oneLine } from '../text/format.ts';
import type { Alert, Chore } from './actions.ts';
import { assess, checklistDigest } from './evidence.ts';
import { gist, nextStep, type Standing, subjectOfPull } from './next-step.ts';
import { closedReason } from './queue.ts';
import { cappedOnPull, cappedOnTicket } from './reply-cap.ts';
import { type Case, RANK, type Step } from './step.ts';

/** Why a person no longer wants us on this ticket. */
export function withdrawn(pull: Pull, ticket: Ticket | undefined, policy: Policy): string | null {
  if (!ticket) return null;
  const { assignee } = ticket;
  const givenAway = assignee && isSomeoneElse(assignee.id, pull, policy);
  return closedReason(ticket) ?? (givenAway ? `the ticket was given to ${oneLine(assignee.name)}` : null);
}

function isSomeoneElse(assignee: string, { origin }: Pull, { tiers }: Policy): boolean {
  return assignee !== origin.assignee && !tiers.flat().includes(assignee);
}

/** A comment on the ticket steers the pull request if it was made while we were working on it. */
export function steering(
  pull: Pull,
  ticket: Ticket | undefined,
  notes: TicketComment[],
  policy: Policy,
): TicketComment[] {
  if (pull.state === 'open' && withdrawn(pull, ticket, policy)) return [];
  return notes.filter(({ place, createdAt, assignee }) => {
    if (place === 'chat') return true;
    // Whoever was given the ticket may merge our pull request in the end, and was not talking to us meanwhile.
    if (assignee && isSomeoneElse(assignee, pull, policy)) return false;
    return place === 'ticket-comment' && createdAt > pull.origin.since && createdAt <= (pull.closedAt ?? Infinity);
  });
}

export function pullCase(pull: Pull, ticket: Ticket | undefined, ticketNotes: UnansweredComment[], world: World): Case {
  const { policy, now, remote } = world;
  // Spreads come last in what is built for every item: on Node 20, keys added after one double the cost of a plan.
  const standing: Standing = { pull, policy, baseChecks: remote.baseChecks, ...assess(pull, policy, now) };
  const notes = [...pull.unanswered, ...ticketNotes].sort(oldestFirst);
  const isOpen = pull.state === 'open';
  const calledOff = isOpen ? withdrawn(pull, ticket, policy) : `the pull request was ${pull.state}`;
  const item = {
    title: ticket?.title ?? pull.title.replace(`${pull.origin.label}: `, ''),
    ticketUrl: ticket?.url ?? null,
    prUrl: pull.url,
    isDraft: pull.isDraft,
    evidence: isOpen ? standing.evidence : null,
    skipped: pull.skipped,
    ...subjectOfPull(pull),
  };
  if (pull.unreadable) {
    const step: Step = { stage: pull.isDraft ? 'draft' : 'ready', reason: `waiting: ${pull.unreadable}` };
    return { item, step, notes: [], calledOff: null, upkeep: [], isStale: true };
  }

  const resting: Step = calledOff
    ? { stage: pull.state === 'open' ? 'stopped' : pull.state, reason: calledOff }
    : nextStep(standing);
  const retried = world.local.records[item.key]?.retry && !calledOff;
  const step = answering(pull, notes, resting, world) ?? (retried ? resuming(pull, resting) : resting);
  const upkeep = calledOff
    ? []
    : [...describing(standing), ...moving(standing, ticket), ...alerting(standing, item.title)];
  const isUnwritten = !calledOff && !standing.history.worked;
  return { item, step, notes, calledOff, upkeep, isUnwritten, closedAt: pull.closedAt };
}

function answering(pull: Pull, [oldest, ...others]: UnansweredComment[], { stage }: Step, world: World): Step | null {
  if (!oldest) return null;
  const cap = oldest.place === 'ticket-comment' ? cappedOnTicket(pull.origin, world) : cappedOnPull(pull, world);
  if (cap) return { stage, reason: cap };
  return {
    stage,
    reason: `answer ${count(others.length + 1, 'comment')}`,
    wish: { job: { ...subjectOfPull(pull), kind: 'reply' }, rank: RANK.comment, order: oldest.createdAt },
  };
}

function resuming(pull: Pull, { stage }: Step): Step {
  return { stage, reason: 'you asked for a retry', chores: [{ ...subjectOfPull(pull), kind: 'resume' }] };
}

/**
 * Waiting is no reason to edit a body. Every move of the base makes mergeability unknown for a moment, and CI that runs
 * on an edit would be started again by the very edit that says how it stands, all night.
 */
function describing({ pull, evidence, history, ci }: Standing): Chore[] {
  const checklist = { evidence, banner: history.halt?.text ?? null };
  const isWaiting = [pull.mergeable === 'unknown', ci.verdict === 'pending', false];
  const shown = pull.checklist?.split('_') ?? [];
  const parts = checklistDigest(checklist).split('_');
  return parts.every((part, index) => isWaiting[index] || part === shown[index])
    ? []
    : [{ ...subjectOfPull(pull), kind: 'describe', checklist }];
}

/** The ticket follows each flip once, so a person who drags it back is not overruled. */
function moving({ pull, policy }: Standing, ticket: Ticket | undefined): Chore[] {
  const [from, to] = pull.isDraft ? (['review', 'working'] as const) : (['working', 'review'] as const);
  if (ticket?.source !== 'linear' || ticket.columnKind !== from || pull.draftToggles === 0 || !policy.hasReviewColumn)
    return [];
  return [{ ...subjectOfPull(pull), kind: 'move-ticket', to, once: `move:${pull.number}:${pull.draftToggles}` }];
}

function alerting({ pull, history }: Standing, title: string): Chore[] {
  const alert = (event: Alert['event'], reason: string, occasion: string | number): Chore[] => {
    const about = { event, reason, title, ticket: pull.origin.label, url: pull.url };
    return [{ kind: 'notify', alert: about, once: `${event}:${pull.number}:${occasion}`, ...subjectOfPull(pull) }];
  };
  const { halt } = history;
  if (halt) return alert(halt.kind === 'parked' ? 'parked' : 'blocked', gist(halt), halt.id);
  return !pull.isDraft && pull.draftToggles === history.knownToggles
    ? alert('ready', 'ready for your review', pull.draftToggles)
    : [];
}
