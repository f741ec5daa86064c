import type { Ticket } from '../../domain/ticket.ts';
import type { Policy, Remote } from '../../domain/world.ts';
import { CLOSED_TYPES } from './board.ts';
import { CALLING_ISSUE, type CallingIssueNode, hearIssue, triggerLabels } from './calling-issue.ts';
import { answerId, derivedId } from './ids.ts';
import { blockers, ISSUE, type IssueNode, toTicket } from './issue.ts';
import type { Linear } from './linear.ts';
import { type List, readLists } from './lists.ts';
import { COMMENT, type CommentNode, hearComment, notesIn } from './notes.ts';

/** Linear may show a write a moment after a later one, so each probe reads back over the last minute. */
const OVERLAP_MS = 60_000;
/** Enough for `why` to name who was passed over lately. */
const SKIPPED_KEPT = 100;

/** What the last probe read, and what the next one starts from. */
export interface LinearReading extends Pick<Remote, 'tickets' | 'unanswered'> {
  skipped: (Remote['skipped'][number] & { id: string })[];
  /** The latest change seen. */
  cursor: number;
  /** Answered notes that the overlap still returns. */
  answered: string[];
}

export interface Interest {
  policy: Policy;
  /** The tickets of our open pull requests. */
  openKeys: string[];
  /** The tickets of all our pull requests, and those that were parked without one. */
  allKeys: string[];
  /** Older comments are not instructions. */
  since: number;
}

interface Lists {
  takeable: IssueNode[];
  column: IssueNode[];
  ours: IssueNode[];
  claimed: IssueNode[];
  comments: CommentNode[];
  calling: CallingIssueNode[];
  answers: { id: string }[];
}

/** One request, unless a list runs past its page or a comment is new. */
export async function probeLinear(linear: Linear, interest: Interest, last?: LinearReading): Promise<LinearReading> {
  const open = last?.unanswered.map(({ id }) => id) ?? [];
  const cursor = last?.cursor ?? interest.since;
  const lists = await readLists<Lists>(linear.api, 'Probe', {
    ...ticketLists(linear, interest),
    ...noteLists(linear, interest, new Date(cursor - OVERLAP_MS), open),
    answers: answersTo(open),
  });

  const heard = [
    ...lists.comments.map((node) => hearComment(node, linear)),
    ...lists.calling.map((node) => hearIssue(node, linear)),
  ];
  const notes = notesIn(heard).filter((note) => note.createdAt >= interest.since);
  const known = new Set([...open, ...(last?.answered ?? [])]);
  const fresh = notes.map(({ id }) => id).filter((id) => !known.has(id));
  const more =
    fresh.length > 0
      ? await readLists<Pick<Lists, 'answers'>>(linear.api, 'Answers', { answers: answersTo(fresh) })
      : null;
  const answers = new Set([...lists.answers, ...(more?.answers ?? [])].map(({ id }) => id));
  const isAnswered = (id: string): boolean => answers.has(answerId(id)) || (last?.answered.includes(id) ?? false);

  const skipped = [...(last?.skipped ?? []), ...heard.flatMap((one) => (one && 'skipped' in one ? [one.skipped] : []))];
  return {
    tickets: ticketsIn(lists, linear),
    unanswered: notes.filter(({ id }) => !isAnswered(id)),
    answered: notes.map(({ id }) => id).filter(isAnswered),
    skipped: [...new Map(skipped.map((one) => [one.id, one])).values()].slice(-SKIPPED_KEPT),
    cursor: [...lists.comments, ...lists.calling].reduce(
      (latest, node) => Math.max(latest, Date.parse(node.updatedAt)),
      cursor,
    ),
  };
}

/** Linear does not say whether an empty list matches nothing or everything, so it gets an id that nothing has. */
const among = (ids: string[]): object => ({ id: { in: ids.length > 0 ? ids : [derivedId('nothing')] } });
// Linear reads the keys within a branch of an `or` as alternatives too, so a branch with two conditions needs an `and`.
const isOpen = { state: { type: { nin: CLOSED_TYPES } } };
const isClaimed = ({ claim }: Linear): object => ({ attachments: { some: { title: { eq: claim.title } } } });

function ticketLists(
  linear: Linear,
  { policy, openKeys }: Interest,
): Record<'takeable' | 'column' | 'ours' | 'claimed', List> {
  const { board } = linear;
  const ready = { state: { id: { eq: board.readyId } } };
  const backlog = { and: [{ team: { id: { eq: board.team.id } } }, { state: { type: { eq: 'backlog' } } }] };
  const tiers = { assignee: { id: { in: policy.tiers.flat() } } };
  const takeable = [
    { or: policy.allowBacklog ? [ready, backlog] : [ready] },
    { or: policy.allowUnassigned ? [tiers, { assignee: { null: true } }] : [tiers] },
    { hasBlockedByRelations: { eq: false } },
  ];
  return {
    takeable: { field: 'issues', first: 250, select: ISSUE, filter: { and: takeable } },
    // Read only to say why the rest of the column is left alone, so one page of it will do.
    column: { field: 'issues', first: 50, maxPages: 1, select: `${ISSUE} ${blockers(10)}`, filter: ready },
    ours: { field: 'issues', first: 250, select: ISSUE, filter: among(openKeys), includeArchived: true },
    claimed: { field: 'issues', first: 50, select: ISSUE, filter: { ...isOpen, ...isClaimed(linear) } },
  };
}

function noteLists(
  linear: Linear,
  { policy, allKeys }: Interest,
  changedAfter: Date,
  open: string[],
): Record<'comments' | 'calling', List> {
  const isRecent = { updatedAt: { gt: changedAfter } };
  const isOpenNote = among(open);
  const inScope = { team: { id: { in: linear.board.teamIds } } };
  const hasTrigger = { containsIgnoreCase: linear.trigger };
  const atDesk = [{ issue: inScope }, { createdAt: { gte: new Date(policy.deskSince) } }];
  const forDesk = { all: [{ and: atDesk }], mentions: [{ and: [...atDesk, { body: hasTrigger }] }], off: [] }[
    policy.answer
  ];
  const isWanted = { or: [{ issue: among(allKeys) }, { issue: isClaimed(linear) }, ...forDesk] };
  const labelled = triggerLabels(linear.trigger).map((name) => ({
    labels: { some: { name: { eqIgnoreCase: name } } },
  }));
  const calls = { or: [{ title: hasTrigger }, { description: hasTrigger }, ...labelled] };
  // An open comment is read whatever its ticket: between a claim and its pull request, a probe may see neither.
  const comments = { or: [isOpenNote, { and: [isRecent, isWanted] }] };
  const calling = { and: [{ or: [isOpenNote, isRecent] }, inScope, isOpen, calls] };
  return {
    comments: { field: 'comments', first: 100, select: COMMENT, filter: comments },
    calling: { field: 'issues', first: 10, select: CALLING_ISSUE, filter: calling },
  };
}

function answersTo(noteIds: string[]): List {
  return { field: 'comments', first: 250, select: 'id', filter: among(noteIds.map(answerId)) };
}

function ticketsIn({ takeable, column, ours, claimed }: Lists, { board }: Linear): Ticket[] {
  const read = (node: IssueNode): Ticket => toTicket(node, board);
  // Whatever is ours to take and not blocked is in `takeable` too, and that later entry wins.
  const leftAlone = column
    .map(read)
    .map((one) => (one.blockedBy.length > 0 ? one : { ...one, blockedBy: ['an open ticket'] }));
  const tickets = [
    ...leftAlone,
    ...takeable.map(read),
    ...ours.map(read),
    ...claimed.map((node) => ({ ...read(node), claimed: true })),
  ];
  return [...new Map(tickets.map((ticket) => [ticket.key, ticket])).values()];
}
