import type { Ticket } from '../domain/ticket.ts';
import type { Policy, Remote } from '../domain/world.ts';
import { oneLine } from '../text/format.ts';

/** 0 for tier 1, and so on; the unassigned come after every tier. Null if the ticket is not ours to take. */
function tierOf(ticket: Ticket, policy: Policy): number | null {
  const { assignee, source } = ticket;
  if (source === 'task' || isDelegated(ticket)) return 0;
  if (!assignee) return policy.allowUnassigned ? policy.tiers.length : null;
  const tier = policy.tiers.findIndex((ids) => ids.includes(assignee.id));
  return tier < 0 ? null : tier;
}

/** Someone who may steer has delegated it to us, which counts whatever its column and assignee. */
export function isDelegated({ delegation }: Ticket): boolean {
  return delegation?.refusal === null;
}

export function closedReason(ticket: Ticket): string | null {
  if (ticket.archived) return 'the ticket is archived';
  return ticket.columnKind === 'done' || ticket.columnKind === 'cancelled' ? `the ticket is in ${ticket.column}` : null;
}

/** Why a ticket is left alone, or null if it can be taken. `whyBlocked` is the refusal of `startOf`. */
export function whyNotTake(ticket: Ticket, policy: Policy, whyBlocked: string | null): string | null {
  const closed = closedReason(ticket);
  if (closed || isStillClaimed(ticket, policy)) return closed;
  const notOurs = isDelegated(ticket) ? null : whyNotOurs(ticket, policy);
  if (notOurs) return oneLine(ticket.delegation?.refusal ?? '') || notOurs;
  return whyBlocked;
}

function whyNotOurs(ticket: Ticket, policy: Policy): string | null {
  if (ticket.columnKind !== 'ready' && !(ticket.columnKind === 'backlog' && policy.allowBacklog)) {
    return `the ticket is in ${ticket.column}`;
  }
  if (tierOf(ticket, policy) !== null) return null;
  return ticket.assignee
    ? `assigned to ${oneLine(ticket.assignee.name)}, who is not in LO_TIER1 or LO_TIER2`
    : 'unassigned, and LO_ALLOW_UNASSIGNED is off';
}

/** A claim lasts while the ticket stays where we moved it, and is not given to someone outside the tiers. */
export function isStillClaimed(ticket: Ticket, policy: Policy): boolean {
  // Linear's GitHub integration moves a ticket to review by itself, when the first of its pull requests is ready.
  const isInPlace = ticket.columnKind === 'working' || (ticket.columnKind === 'review' && ticket.claim?.isShared);
  if (!ticket.claim || !isInPlace) return false;
  return (ticket.assignee?.id ?? null) === ticket.claim.assignee || tierOf(ticket, policy) !== null;
}

/** Later than any time in milliseconds. */
const ALL_TIMES = 1e13;

/**
 * Lower goes first, whatever the repository: claimed tickets, then the ready column before the backlog, then tier, then
 * priority with "none" last, then age.
 */
export function placeInQueue(ticket: Ticket, policy: Policy): number {
  const tier = ticket.claim ? -1 : (tierOf(ticket, policy) ?? policy.tiers.length + 1);
  return ((isInBacklog(ticket) ? 100 : 0) + tier * 10 + (ticket.priority || 5)) * ALL_TIMES + ticket.createdAt;
}

/** It is in the backlog, and nobody has asked for it. */
export function isInBacklog(ticket: Ticket): boolean {
  return ticket.columnKind === 'backlog' && !ticket.claim && !isDelegated(ticket);
}

/** The ticket labels that open pull requests name in their branch or title, with the pull request's number. */
export function namedByOpenPulls({ pulls, otherPulls }: Pick<Remote, 'pulls' | 'otherPulls'>): Map<string, number> {
  // A pull request that we opened says which ticket it is for; its title may well mention another.
  const unlinked = pulls.filter((pull) => pull.state === 'open' && pull.origin.key === unlinkedKey(pull.number));
  return new Map(
    [...otherPulls, ...unlinked].flatMap(({ number, branch, title }) =>
      labelsIn(`${branch} ${title}`).map((label) => [label, number] as const),
    ),
  );
}

export function labelsIn(text: string): string[] {
  return text.toUpperCase().match(/(?<![A-Z0-9])[A-Z][A-Z0-9]*-\d+(?![A-Z0-9])/g) ?? [];
}

/** The key of a pull request whose body names no ticket, such as one from the shell version. */
export function unlinkedKey(pr: number): string {
  return `pr-${pr}`;
}

export function isTaskKey(key: string): boolean {
  return key.startsWith('TASK-');
}

/** What people call this piece of work. */
export function nounOf({ key }: { key: string }): 'task' | 'ticket' {
  return isTaskKey(key) ? 'task' : 'ticket';
}

/** The key of a ticket on the board, as opposed to a task's or an unlinked pull request's. */
export function isBoardKey(key: string): boolean {
  return !isTaskKey(key) && !/^pr-\d+$/.test(key);
}
