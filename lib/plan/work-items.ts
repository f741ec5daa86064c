// Sorts a world into pieces of work, and gives each comment to the one that will answer it.

import type { SkippedComment, TicketComment, UnansweredComment } from '../domain/comment.ts';
import type { Work } from '../domain/job.ts';
import type { Pull } from '../domain/pull.ts';
import type { Ticket } from '../domain/ticket.ts';
import type { PartialWorld, Policy } from '../domain/world.ts';
import { oneLine } from '../text/format.ts';
import { groupBy } from '../text/group-by.ts';
import { startOf } from './blockers.ts';
import { describeCutOff, isOwed, oldestFirst } from './comments.ts';
import { whyClaimIsSpent } from './companions.ts';
import { historyOf, type PullHistory } from './history.ts';
import { needsOnlyReaction, wasAcknowledged } from './pleasantries.ts';
import { closedReason, isInBacklog, namedByOpenPulls, placeInQueue, whyNotTake } from './queue.ts';
import { recordOf } from './records.ts';
import { whyNotHere } from './routing.ts';
import { isLive } from './stack.ts';
import { whyFamilyFirst } from './sub-issues.ts';

interface Common {
  work: Work;
  /** The comments that it is to answer, oldest first. */
  comments: UnansweredComment[];
  /** Approvals and thanks, which a reaction answers. They are not among `comments`. */
  pleasantries: UnansweredComment[];
  skipped: SkippedComment[];
}

export interface PullItem extends Common {
  pull: Pull;
  ticket: Ticket | undefined;
}

/** A ticket with no open pull request of ours. */
export interface TicketItem extends Common {
  pull: null;
  ticket: Ticket;
  /** Why it is left alone. */
  refusal: string | null;
  /** Its place in the queue. */
  order: number;
  /** It is in the backlog, and the ready column still has a ticket to take. */
  waitsForReadyColumn: boolean;
}

export type WorkItem = PullItem | TicketItem;

/** Pull requests, oldest first, and then the queue. `leftOver` are the comments that no pull request will answer. */
export function workItemsOf(world: PartialWorld): { items: WorkItem[]; leftOver: TicketComment[] } {
  const { remote, policy, local } = world;
  const tickets = new Map(remote.tickets.map((ticket) => [ticket.key, ticket]));
  const waiting = groupBy(
    remote.unanswered.filter((comment) => isOwed(comment, world)),
    ({ key }) => key,
  );
  const skipped = groupBy(remote.skipped, ({ key }) => key);

  // Newest first, so that a ticket's comments go to its latest pull request.
  const pulls = remote.pulls
    .toSorted((a, b) => b.number - a.number)
    .map((pull): PullItem => {
      const { key } = pull.origin;
      const ticket = tickets.get(key);
      const [reached, others] = partition(waiting.get(key) ?? [], (one) => isInReach(one, pull, ticket, policy));
      // A companion answers its own copy of a comment, and not the one that all of the ticket's pull requests see.
      const steering = reached.filter(({ copyFor }) => Boolean(copyFor) === Boolean(pull.origin.isCompanion));
      waiting.set(key, others);
      const [owed, expired] = partition(pull.unanswered, (comment) => isOwed(comment, world));
      const isPleasantry = (comment: UnansweredComment): boolean => needsOnlyReaction(comment, pull, local);
      const authors = new Set(expired.filter((comment) => !isPleasantry(comment)).map(({ author }) => author));
      const tooOld = [...authors].map((author) => ({ author, why: describeCutOff(policy) }));
      const [thanks, comments] = partition([...owed, ...steering].sort(oldestFirst), isPleasantry);
      const pleasantries = [...thanks, ...(pull.approvals ?? []).filter((approval) => isOwed(approval, world))];
      const allSkipped = [...pull.skipped, ...tooOld, ...(skipped.get(key) ?? [])];
      return { work: workOf(pull), pull, ticket, comments, pleasantries, skipped: allSkipped };
    });

  const queue = queueOf(world).map((item): TicketItem => {
    // The desk answers on tickets, but a task's chat has only the task itself to go to.
    const chat = waiting.get(item.ticket.key)?.filter(({ place }) => place === 'chat') ?? [];
    const [pleasantries, comments] = partition(chat, (comment) => needsOnlyReaction(comment, null, local));
    return { comments, pleasantries, skipped: skipped.get(item.ticket.key) ?? [], ...item };
  });
  const leftOver = [...waiting.values()]
    .flat()
    .filter((comment) => !comment.copyFor && !wasAcknowledged(comment, local));
  return { items: [...pulls.reverse(), ...queue], leftOver };
}

function queueOf({ remote, policy, local }: PartialWorld): Omit<TicketItem, 'comments' | 'pleasantries' | 'skipped'>[] {
  const open = new Set(remote.pulls.filter(isLive).map(({ origin }) => origin.key));
  const tickets = remote.tickets.filter(({ key }) => !open.has(key));
  const named = namedByOpenPulls(remote);
  const refusalOf = (ticket: Ticket): string | null => {
    const pr = named.get(ticket.label);
    if (pr !== undefined) return alreadyOpen(pr);
    const view = { remote, policy };
    const whyNot =
      whyNotHere(ticket, view) ??
      whyClaimIsSpent(ticket, remote.pulls) ??
      whyNotTake(ticket, policy, startOf(ticket, view).refusal);
    return whyNot ?? whyFamilyFirst(ticket, view);
  };
  const hasReadyWork = tickets.some(
    (ticket) => ticket.columnKind === 'ready' && !refusalOf(ticket) && !recordOf(local, ticket.key).hold,
  );
  const placed = tickets.map((ticket) => ({ ticket, order: placeInQueue(ticket, policy) }));
  return placed
    .sort((a, b) => a.order - b.order)
    .map(({ ticket, order }) => ({
      work: { repo: policy.repo, key: ticket.key, label: ticket.label, pr: null },
      pull: null,
      ticket,
      order,
      refusal: refusalOf(ticket),
      waitsForReadyColumn: hasReadyWork && isInBacklog(ticket),
    }));
}

export const alreadyOpen = (pr: number): string => `pull request #${pr} is already open for it`;

export function workOf({ repo, origin, number }: Pull): Work & { pr: number } {
  return { repo, key: origin.key, label: origin.label, pr: number };
}

/** Why a person no longer wants us on the ticket of an open pull request. */
export function withdrawn(pull: Pull, ticket: Ticket | undefined, policy: Policy): string | null {
  if (!ticket) return null;
  const { assignee } = ticket;
  const givenAway = assignee && isSomeoneElse(assignee.id, pull, policy);
  const isSetAside = ticket.columnKind === 'backlog' || ticket.columnKind === 'elsewhere';
  return (
    closedReason(ticket) ??
    (givenAway ? `the ticket was given to ${oneLine(assignee.name)}` : null) ??
    (isSetAside && isUnstarted(historyOf(pull))
      ? `the ticket was moved to ${ticket.column} before any code was pushed`
      : null)
  );
}

/** One that waits for a person may be set aside meanwhile, and must still hear the answer. */
function isUnstarted({ worked, halt }: PullHistory): boolean {
  return !worked && !halt;
}

function isSomeoneElse(assignee: string, { origin }: Pull, { tiers }: Policy): boolean {
  return assignee !== origin.assignee && !tiers.flat().includes(assignee);
}

/** A comment on the ticket steers the pull request if it was made while we were working on it. */
export function isInReach(comment: TicketComment, pull: Pull, ticket: Ticket | undefined, policy: Policy): boolean {
  const { place, createdAt, assignee } = comment;
  if (pull.state === 'open' && withdrawn(pull, ticket, policy)) return false;
  if (place === 'chat') return true;
  // The ticket's new owner was not talking to us, even if they merged our pull request in the end.
  if (assignee && isSomeoneElse(assignee, pull, policy)) return false;
  return (
    place === 'ticket-comment' &&
    createdAt > pull.origin.since &&
    (isLive(pull) || createdAt <= (pull.closedAt ?? Infinity))
  );
}

function partition<T>(values: T[], test: (value: T) => boolean): [T[], T[]] {
  return [values.filter(test), values.filter((value) => !test(value))];
}
