// Reads Linear's agent sessions. That API is a preview, so everything else must work without what is read here.

import type { TicketComment } from '../../domain/comment.ts';
import type { Panel, SessionReading } from '../../domain/panel.ts';
import { limitBody, oldestFirst } from '../../plan/comments.ts';
import { type ReadComment, USER, type UserNode, whyNotSteer } from './comments.ts';
import type { Linear } from './linear.ts';
import { type List, OVERLAP_MS } from './lists.ts';

/** Far more than are in use at once. */
const KEPT = 500;

const SESSION = `id createdAt updatedAt status dismissedAt dismissedBy { name } appUser { id } creator { ${USER} }
  comment { id } sourceComment { id } issue { id identifier url team { id } assignee { id } }`;
const PROMPT = `id createdAt signal user { ${USER} } sourceComment { id } agentSession { ${SESSION} }
  content { ... on AgentActivityPromptContent { body } }`;

interface SessionNode {
  id: string;
  createdAt: string;
  updatedAt: string;
  status: string;
  dismissedAt: string | null;
  dismissedBy: { name: string } | null;
  appUser: { id: string };
  creator: UserNode | null;
  comment: { id: string } | null;
  sourceComment: { id: string } | null;
  issue: { id: string; identifier: string; url: string; team: { id: string }; assignee: { id: string } | null } | null;
}

type OurSession = SessionNode & { issue: NonNullable<SessionNode['issue']> };

interface PromptNode {
  id: string;
  createdAt: string;
  signal: string | null;
  user: UserNode;
  sourceComment: { id: string } | null;
  agentSession: SessionNode;
  content: { body?: string };
}

export interface SessionLists {
  sessions: SessionNode[];
  prompts: PromptNode[];
}

export function noSessions(since: number): SessionReading {
  return { panels: [], messages: [], heard: [], cursor: since };
}

export function sessionLists({ cursor }: SessionReading): Record<keyof SessionLists, List> {
  const filter = { type: { eq: 'prompt' }, createdAt: { gt: new Date(cursor - OVERLAP_MS) } };
  return {
    // Sessions cannot be filtered, so they are read from the latest change back to the last one seen.
    sessions: { field: 'agentSessions', first: 10, select: SESSION, changedAfter: cursor, onOverflow() {} },
    prompts: { field: 'agentActivities', first: 10, select: PROMPT, filter, onOverflow() {} },
  };
}

/** `newComments` called us through a session. The probe's own filter may not have found them. */
export function readSessions(
  lists: SessionLists,
  last: SessionReading,
  linear: Linear,
): { reading: SessionReading; newComments: string[] } {
  const isOurs = (node: SessionNode): node is OurSession =>
    node.appUser.id === linear.board.agent?.id && node.issue !== null;
  const panels = new Map(last.panels.map((panel) => [panel.id, panel]));
  const messages = new Map(last.messages.map((message) => [message.id, message]));
  const newComments: (string | undefined)[] = [];

  const ours = [...lists.sessions, ...lists.prompts.map(({ agentSession }) => agentSession)].filter(isOurs);
  for (const node of ours) {
    const { id } = node;
    const known = panels.get(id);
    if (!known && isInScope(node, linear)) newComments.push((node.sourceComment ?? node.comment)?.id);
    panels.set(id, toPanel(node, known?.request ?? { id, refusal: refusalOf(node, node.creator, linear) }));
  }
  // Dismissing an earlier thread only tidies up.
  const newest = new Map([...panels.values()].sort(oldestFirst).map(({ key, id }) => [key, id]));
  for (const node of ours.filter(({ id, issue }) => newest.get(issue.id) === id)) {
    const { id, dismissedAt: createdAt, dismissedBy: user } = node;
    if (createdAt) messages.set(id, toMessage(node, 'stop', { id, createdAt, user }));
  }

  const prompts = lists.prompts.filter(({ id }) => !last.heard.includes(id));
  for (const prompt of prompts.toSorted((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt))) {
    const { id, agentSession: node, sourceComment } = prompt;
    if (!isOurs(node)) continue;
    // Linear shows the session as stopping whoever pressed Stop, and stopping loses nothing, so anyone may.
    const isStop = prompt.signal === 'stop';
    const refusal = isStop ? null : refusalOf(node, prompt.user, linear);
    panels.set(node.id, toPanel(node, { id, refusal }));
    if (isStop) messages.set(id, toMessage(node, 'stop', prompt));
    else if (sourceComment && isInScope(node, linear)) newComments.push(sourceComment.id);
    else if (!refusal) messages.set(id, toMessage(node, 'ticket-comment', prompt));
  }

  const times = [
    ...lists.sessions.map(({ updatedAt }) => updatedAt),
    ...lists.prompts.map(({ createdAt }) => createdAt),
  ];
  const reading = {
    panels: [...panels.values()].sort(oldestFirst).slice(-KEPT),
    messages: [...messages.values()].sort(oldestFirst).slice(-KEPT),
    heard: lists.prompts.map(({ id }) => id),
    cursor: Math.max(last.cursor, ...times.map(Date.parse)),
  };
  return { reading, newComments: newComments.filter((id) => id !== undefined) };
}

function isInScope({ issue }: OurSession, { board }: Linear): boolean {
  return board.teamIds.includes(issue.team.id);
}

function refusalOf(node: OurSession, user: UserNode | null, linear: Linear): string | null {
  if (!isInScope(node, linear)) return "this ticket's team is not in LO_TEAM or LO_TEAM_KEYS";
  // We opened it ourselves, or an automation did, which its delegation shows.
  if (!user || user.id === node.appUser.id) return null;
  const why = whyNotSteer(user, false, linear);
  return why && `${user.name} is ${why}`;
}

function toPanel(node: OurSession, request: Panel['request']): SessionReading['panels'][number] {
  return {
    id: node.id,
    key: node.issue.id,
    label: node.issue.identifier,
    thread: node.comment?.id ?? null,
    createdAt: Date.parse(node.createdAt),
    isOpen: !['complete', 'error', 'stale'].includes(node.status),
    request,
    mention: node.sourceComment?.id ?? null,
    isDismissed: node.dismissedAt !== null,
  };
}

type Said = Pick<PromptNode, 'id' | 'createdAt'> &
  Partial<Pick<PromptNode, 'content' | 'sourceComment'>> & { user: { name: string } | null };

function toMessage({ issue, comment }: OurSession, place: 'stop' | 'ticket-comment', said: Said): TicketComment {
  return {
    ...limitBody(place === 'stop' ? '' : (said.content?.body ?? '')),
    id: said.id,
    key: issue.id,
    label: issue.identifier,
    place,
    author: said.user?.name ?? 'someone',
    createdAt: Date.parse(said.createdAt),
    url: issue.url,
    target: said.sourceComment?.id ?? said.id,
    thread: comment?.id ?? null,
    hasTrigger: true,
    assignee: issue.assignee?.id,
  };
}

/** What is said in our panel is said to us, with or without a mention. A comment that Stop left is no reply. */
export function withSessions(read: (ReadComment | null)[], sessions?: SessionReading): (ReadComment | null)[] {
  if (!sessions) return read;
  const { panels, messages } = sessions;
  const isToUs = ({ id, thread, createdAt }: TicketComment): boolean =>
    panels.some(
      (panel) =>
        panel.mention === id ||
        (thread !== null && panel.thread === thread && createdAt > panel.createdAt - OVERLAP_MS),
    );
  const comments = read.map((one) => {
    if (!one || !('comment' in one)) return one;
    if (messages.some(({ target }) => target === one.comment.id)) return null;
    if (one.comment.hasTrigger || !isToUs(one.comment)) return one;
    return { comment: { ...one.comment, hasTrigger: true, isPanelReply: true } };
  });
  return [...comments, ...messages.map((comment) => ({ comment }))];
}
