import type { TicketComment } from '../../domain/comment.ts';
import type { AgentRemote } from '../../domain/panel.ts';
import type { Ticket } from '../../domain/ticket.ts';
import type { Remote } from '../../domain/world.ts';
import { HOUR_MS } from '../../plan/comments.ts';
import type { ProbeScope } from '../../plan/probe-scope.ts';
import { isBoardKey } from '../../plan/queue.ts';
import { thousands } from '../../text/format.ts';
import type { TrackerReading } from '../tracker.ts';
import { type AgentReading, probeAsAgent } from './agent-probe.ts';
import { ownTeams } from './board.ts';
import { COMMENT, type CommentNode, copyOf, onIssues, originalId, readComment, thoseThatSteer } from './comments.ts';
import { attachments, blockers, ISSUE, type IssueNode, isOpen, toTicket } from './issue.ts';
import { among, answerId, claimsOf, type Linear, triggerWords } from './linear.ts';
import { type List, MAX_PAGES, OVERLAP_MS, readLists } from './lists.ts';
import { changedHints, type ReadHints, readHints } from './route-hints.ts';
import { withSessions } from './sessions.ts';
import { delegatedToUs, type SubIssueNode, subIssueList, withSubIssues } from './sub-issues.ts';
import { readTrigger, type TriggerNode, triggerFields, triggerLabels } from './trigger.ts';

/** Enough for `why` to name who was passed over lately. */
const SKIPPED_KEPT = 100;
/** A comment that a probe missed stays missed, so the warning must last until someone is awake. */
const MISSED_WARNING_MS = 24 * HOUR_MS;

/** What the last probe read, and what the next one starts from. */
export interface LinearReading extends TrackerReading {
  skipped: (Remote['skipped'][number] & { id: string })[];
  /** The latest change seen. */
  cursor: number;
  /** Answered comments that the overlap still returns. */
  answered: string[];
  /** The warnings about comments that were not read, each with its time. */
  missed: Record<string, number>;
  asAgent?: AgentReading;
  hints?: ReadHints;
}

interface Lists {
  takeable: IssueNode[];
  blocked: IssueNode[];
  column: IssueNode[];
  ours: IssueNode[];
  claimed: IssueNode[];
  subIssues: SubIssueNode[];
  comments: CommentNode[];
  triggered: TriggerNode[];
  answers: { id: string }[];
  changedHints: { id: string; updatedAt: string }[];
}

type Warn = (text: string) => void;

/** One request, unless a list runs past its page or a comment is new. */
export async function probeLinear(linear: Linear, scope: ProbeScope, last?: LinearReading): Promise<LinearReading> {
  const now = Date.now();
  const unused = last?.tickets.flatMap(({ delegation }) => delegation?.request ?? []) ?? [];
  const waiting = [...(last?.unanswered ?? []), ...(last?.agent?.stops ?? []), ...unused].map(({ id }) => id);
  const cursor = last?.cursor ?? scope.since;
  const warnings: string[] = [];
  const missed = new Map(Object.entries(last?.missed ?? {}).filter(([, at]) => now - at < MISSED_WARNING_MS));
  const wanted = {
    ...ticketLists(linear, scope, (text) => warnings.push(text)),
    ...commentLists(linear, scope, new Date(cursor - OVERLAP_MS), waiting.map(originalId), (text) =>
      missed.set(text, now),
    ),
    answers: answersTo(waiting),
    ...(linear.repositories && { changedHints: changedHints(last?.hints ?? {}) }),
  } as Record<keyof Lists, List>;
  const { lists, agent } = linear.board.agent
    ? await probeAsAgent<Lists>(linear, scope, wanted, last?.asAgent, last?.answered)
    : { lists: await readLists<Lists>(linear.api, 'Probe', wanted), agent: undefined };

  const nodes = new Map([...lists.comments, ...(agent?.comments ?? [])].map((node) => [node.id, node]));
  const read = [
    ...withSessions(
      [...nodes.values()].map((node) => readComment(node, linear)),
      agent?.reading.sessions,
    ),
    ...lists.triggered.map((node) => readTrigger(node, linear)),
  ];
  const { delegated = {}, withdrawals = [] } = agent?.reading ?? {};
  // Stops and delegations are answered as comments are. A delegation does not expire, since it may wait for a blocker.
  const comments = [
    ...[...withCopies(thoseThatSteer(read), scope), ...withdrawals].filter(scope.isOwed),
    ...Object.values(delegated).map(({ request }) => request),
  ];
  const known = new Set([...waiting, ...(last?.answered ?? [])]);
  const fresh = comments.map(({ id }) => id).filter((id) => !known.has(id));
  const more =
    fresh.length > 0
      ? await readLists<Pick<Lists, 'answers'>>(linear.api, 'Answers', { answers: answersTo(fresh) })
      : null;
  // With the rate limit down to its reserve, a job that this probe started could not make its first request.
  linear.api.throwIfLimited();
  const answers = new Set([...lists.answers, ...(more?.answers ?? [])].map(({ id }) => id));
  const isAnswered = (id: string): boolean => answers.has(answerId(id)) || (last?.answered.includes(id) ?? false);

  const skipped = [...(last?.skipped ?? []), ...read.flatMap((one) => (one && 'skipped' in one ? [one.skipped] : []))];
  const changes = [...lists.comments, ...lists.triggered];
  const open = comments.filter(({ id }) => !isAnswered(id));
  const delegations = new Map(Object.entries(delegated).filter(([, { request }]) => !isAnswered(request.id)));
  const tickets = ticketsIn(lists, agent?.issues.filter(({ id }) => delegations.has(id)) ?? [], linear);
  const failure = agent?.reading.failure;
  if (failure)
    warnings.push(
      `Linear's agent API fails, so its panel is not updated and its Stop button has no effect: ${failure.text}`,
    );
  const inSight = [...tickets, ...open].map(({ key }) => key);
  return {
    ...(linear.repositories && { hints: await readHints(linear, inSight, unchanged(last?.hints ?? {}, lists)) }),
    tickets: tickets.map((one) => (delegations.has(one.key) ? { ...one, delegation: delegations.get(one.key) } : one)),
    unanswered: open.filter(({ place }) => place !== 'stop' && place !== 'delegation'),
    ...(agent && { asAgent: agent.reading, agent: agentRemote(agent.reading, open) }),
    answered: comments.map(({ id }) => id).filter(isAnswered),
    skipped: [...new Map(skipped.map((one) => [one.id, one])).values()].slice(-SKIPPED_KEPT),
    cursor: changes.reduce((latest, node) => Math.max(latest, Date.parse(node.updatedAt)), cursor),
    warnings: [...warnings, ...missed.keys()],
    missed: Object.fromEntries(missed),
  };
}

function withCopies(comments: TicketComment[], { companions = [] }: ProbeScope): TicketComment[] {
  return comments.flatMap((comment) => {
    const repos = comment.place === 'ticket-comment' ? companions.filter(({ key }) => key === comment.key) : [];
    return [comment, ...new Set(repos.map(({ repo }) => repo))].map((one) =>
      typeof one === 'string' ? copyOf(comment, one) : one,
    );
  });
}

function unchanged(known: ReadHints, { changedHints }: Lists): ReadHints {
  const changed = new Set(
    changedHints.filter(({ id, updatedAt }) => known[id]?.updatedAt !== updatedAt).map(({ id }) => id),
  );
  return Object.fromEntries(Object.entries(known).filter(([key, { isExpired }]) => !changed.has(key) && !isExpired));
}

function agentRemote({ sessions, failure }: AgentReading, unanswered: TicketComment[]): AgentRemote {
  const panels = failure ? null : sessions.panels.filter(({ isDismissed }) => !isDismissed);
  return { stops: unanswered.filter(({ place }) => place === 'stop'), panels };
}

/** Of a blocked ticket. One that has this many may have more, so it waits until Linear calls it unblocked. */
const RELATIONS_READ = 12;

// Linear reads the keys within a branch of an `or` as alternatives too, so a branch with two conditions needs an `and`.
const isClaimed = (linear: Linear): object => ({
  or: claimsOf(linear).map(({ title }) => ({ attachments: { some: { title: { eqIgnoreCase: title } } } })),
});

function ticketLists(
  linear: Linear,
  { policy, openKeys }: ProbeScope,
  warn: Warn,
): Record<'takeable' | 'blocked' | 'column' | 'ours' | 'claimed' | 'subIssues', List> {
  const { board } = linear;
  const teams = ownTeams(board);
  const ready = { state: among(teams.map(({ readyId }) => readyId)) };
  const backlog = { and: [{ team: among(teams.map(({ team }) => team.id)) }, { state: { type: { eq: 'backlog' } } }] };
  const tiers = { assignee: { id: { in: policy.tiers.flat() } } };
  const inQueue = [
    { or: policy.allowBacklog ? [ready, backlog] : [ready] },
    { or: policy.allowUnassigned ? [tiers, { assignee: { null: true } }] : [tiers] },
  ];
  const oursWith = (hasBlockers: boolean): object[] => [...inQueue, { hasBlockedByRelations: { eq: hasBlockers } }];
  const issues = (what: string): Pick<List, 'field' | 'onOverflow'> => ({
    field: 'issues',
    onOverflow: (read) => warn(`Linear has more than ${thousands(read)} ${what}, and the rest are not read`),
  });
  return {
    takeable: { ...issues('tickets to take'), first: 250, select: ISSUE, filter: { and: oursWith(false) } },
    // Linear prices each of these as if it had all of its blockers, hence the small pages.
    blocked: {
      ...issues('blocked tickets'),
      first: 40,
      maxPages: 10,
      select: `${ISSUE} ${blockers(RELATIONS_READ)}`,
      filter: { and: oursWith(true) },
    },
    // Read only to say why the rest of the column is left alone, so one page of it will do.
    column: {
      field: 'issues',
      first: 50,
      maxPages: 1,
      onOverflow() {},
      select: ISSUE,
      filter: ready,
    },
    ours: {
      ...issues('tickets in work'),
      first: 250,
      select: `${ISSUE} description`,
      filter: among(openKeys.filter(isBoardKey)),
      includeArchived: true,
    },
    claimed: {
      ...issues('claimed tickets'),
      first: 20,
      select: `${ISSUE} description ${blockers(10)} ${attachments(25)}`,
      filter: isClaimed(linear),
      includeArchived: true,
    },
    subIssues: {
      ...issues('open sub-issues'),
      ...subIssueList(linear, { or: [{ and: inQueue }, among(openKeys.filter(isBoardKey)), ...delegatedToUs(board)] }),
    },
  };
}

function commentLists(
  linear: Linear,
  { policy, allKeys, unroutedKeys = [] }: ProbeScope,
  changedAfter: Date,
  waiting: string[],
  warn: Warn,
): Record<'comments' | 'triggered', List> {
  const isRecent = { updatedAt: { gt: changedAfter } };
  const isWaiting = among(waiting);
  const inScope = { team: { id: { in: linear.board.teamIds } } };
  const withTrigger = (field: string): object[] =>
    triggerWords(linear).map((word) => ({ [field]: { containsIgnoreCase: word } }));
  const atDesk = [onIssues(inScope), { createdAt: { gte: new Date(policy.deskSince) } }];
  const forDesk = { all: [{ and: atDesk }], mentions: [{ and: [...atDesk, { or: withTrigger('body') }] }], off: [] };
  const isWanted = {
    or: [onIssues(among(allKeys.filter(isBoardKey))), onIssues(isClaimed(linear)), ...forDesk[policy.answer]],
  };
  const labelled = triggerLabels(linear.trigger).map((name) => ({
    labels: { some: { name: { eqIgnoreCase: name } } },
  }));
  const holdsTrigger = { or: [...withTrigger('title'), ...withTrigger('description'), ...labelled] };
  // A comment that waits is read again whatever its ticket, until it is answered or deleted.
  // So are all on a ticket whose repository is asked for, since the answer may be older than a new store's first probe.
  const unrouted = unroutedKeys.length > 0 ? [onIssues(among(unroutedKeys))] : [];
  const comments = { or: [isWaiting, { and: [isRecent, isWanted] }, ...unrouted] };
  const triggered = { and: [{ or: [isWaiting, isRecent] }, inScope, isOpen, holdsTrigger] };
  // An agent's lists share the request's 10,000 points with these two, which are empty while nothing changes.
  const share = linear.board.agent ? 0.4 : 1;
  const overflow = (what: string) => (read: number) =>
    warn(
      `Linear had more than ${thousands(read)} ${what} at once, and the rest were not read. Repeat any that got no answer`,
    );
  return {
    comments: {
      field: 'comments',
      first: 100 * share,
      maxPages: MAX_PAGES / share,
      select: COMMENT,
      filter: comments,
      onOverflow: overflow('new comments'),
    },
    triggered: {
      field: 'issues',
      first: 10 * share,
      maxPages: MAX_PAGES / share,
      select: triggerFields(20),
      filter: triggered,
      onOverflow: overflow(`tickets with ${linear.trigger}`),
    },
  };
}

function answersTo(commentIds: string[]): List {
  return { field: 'comments', first: 250, select: 'id', filter: among(commentIds.map(answerId)) };
}

function ticketsIn(
  { takeable, blocked, column, ours, claimed, subIssues }: Lists,
  delegated: IssueNode[],
  linear: Linear,
): Ticket[] {
  const read = (node: IssueNode): Ticket => withSubIssues(toTicket(node, linear), subIssues, blocked, linear);
  // Whatever is ours to take and not blocked is in `takeable` too, and that later entry wins.
  const leftAlone = [...column, ...blocked].map((node) => {
    const one = read(node);
    const areAllKnown = one.blockedBy.length > 0 && (node.inverseRelations?.nodes.length ?? 0) < RELATIONS_READ;
    return areAllKnown ? one : { ...one, blockedBy: [...one.blockedBy, 'an open ticket'] };
  });
  // The filter found the claim, even where it is not among the attachments that were read.
  const claimedTickets = claimed
    .map(read)
    .map((one) => (one.claims ? one : { ...one, claim: one.claim ?? { assignee: one.assignee?.id ?? null } }));
  const tickets = [...leftAlone, ...[...delegated, ...takeable, ...ours].map(read), ...claimedTickets];
  return [...new Map(tickets.map((ticket) => [ticket.key, ticket])).values()];
}
