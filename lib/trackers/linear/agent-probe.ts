// What a probe reads in addition when we are an agent. While nothing changes, it is part of the probe's one request.

import type { TicketComment } from '../../domain/comment.ts';
import { messageOf, ServiceError } from '../../domain/errors.ts';
import type { SessionReading } from '../../domain/panel.ts';
import type { Delegation } from '../../domain/ticket.ts';
import { PROBES_AFTER_PANEL_FAILURE } from '../../plan/panels.ts';
import type { ProbeScope } from '../../plan/probe-scope.ts';
import { COMMENT, type CommentNode } from './comments.ts';
import { DELEGATION, type DelegationNode, readDelegation, readWithdrawal } from './delegation.ts';
import { blockers, ISSUE, type IssueNode, isOpen } from './issue.ts';
import { among, type Linear } from './linear.ts';
import { type List, readLists } from './lists.ts';
import { noSessions, readSessions, type SessionLists, sessionLists } from './sessions.ts';

/** What the last probe read of this, and what the next one starts from. */
export interface AgentReading {
  sessions: SessionReading;
  /** By the ticket's key. Who delegated it is read again only when the ticket has changed. */
  delegated: Record<string, Delegation & { updatedAt: string }>;
  /** The delegations that were taken back. */
  withdrawals: TicketComment[];
  /** Set while the sessions cannot be read. */
  failure?: { text: string; retryAt: number };
}

interface AgentLists extends Partial<SessionLists> {
  delegated: { id: string; updatedAt: string }[];
  unused: IssueNode[];
}

interface Changes {
  changed: (IssueNode & DelegationNode & { updatedAt: string })[];
  comments: CommentNode[];
}

export interface AgentProbe {
  reading: AgentReading;
  /** Delegated tickets, and comments in our panels, that the probe's other lists may lack. */
  issues: IssueNode[];
  comments: CommentNode[];
}

const WITHDRAWALS_KEPT = 100;
const TICKET = `${ISSUE} ${blockers(10)}`;

/** Reads the probe's own lists along with the agent's. `answered` holds the delegations that have been used. */
export async function probeAsAgent<T extends Record<keyof T, unknown[]>>(
  linear: Linear,
  scope: ProbeScope,
  own: Record<keyof T, List>,
  last: AgentReading = { sessions: noSessions(scope.since), delegated: {}, withdrawals: [] },
  answered: string[] = [],
): Promise<{ lists: T; agent: AgentProbe }> {
  const { lists, failure } = await readWithOrWithoutSessions<T & AgentLists>(linear, scope, last, {
    ...own,
    ...delegationLists(linear, last, answered),
  });
  const { sessions = [], prompts } = lists;
  const { reading, newComments } = prompts
    ? readSessions({ sessions, prompts }, last.sessions, linear)
    : { reading: last.sessions, newComments: [] };

  const now = new Map(lists.delegated.map(({ id, updatedAt }) => [id, updatedAt]));
  const keys = new Set([...now.keys(), ...Object.keys(last.delegated)]);
  const changedKeys = [...keys].filter((key) => now.get(key) !== last.delegated[key]?.updatedAt);
  const { changed, comments } = await readChanges(linear, changedKeys, newComments);
  const delegated = Object.entries(last.delegated).filter(([key]) => !changedKeys.includes(key));
  for (const node of changed.filter(({ id }) => now.has(id))) {
    const delegation = readDelegation(node, linear);
    if (delegation) delegated.push([node.id, { ...delegation, updatedAt: node.updatedAt }]);
  }
  // Taking back a delegation that we refused must not put a hold on the ticket.
  const withdrawn = changed.filter(({ id }) => last.delegated[id]?.refusal === null);
  const withdrawals = [...last.withdrawals, ...withdrawn.flatMap((node) => readWithdrawal(node, linear) ?? [])];
  return {
    lists,
    agent: {
      reading: {
        sessions: reading,
        delegated: Object.fromEntries(delegated),
        withdrawals: withdrawals.slice(-WITHDRAWALS_KEPT),
        failure,
      },
      issues: [...lists.unused, ...changed],
      comments,
    },
  };
}

function delegationLists(
  { board }: Linear,
  last: AgentReading,
  answered: string[],
): Record<'delegated' | 'unused', List> {
  const toUs = [{ delegate: { id: { eq: board.agent?.id } } }, { team: { id: { in: board.teamIds } } }, isOpen];
  const unused = Object.values(last.delegated).filter(({ request }) => !answered.includes(request.id));
  return {
    delegated: { field: 'issues', first: 250, select: 'id updatedAt', filter: { and: toUs } },
    unused: { field: 'issues', first: 25, select: TICKET, filter: among(unused.map(({ request }) => request.key)) },
  };
}

/** If the request fails with the sessions in it and works without them, the fault is the preview's. */
async function readWithOrWithoutSessions<T extends Record<keyof T, unknown[] | undefined>>(
  { api }: Linear,
  { policy }: ProbeScope,
  { sessions, failure }: AgentReading,
  stable: Record<string, List>,
): Promise<{ lists: T; failure?: AgentReading['failure'] }> {
  const read = async (lists: Record<string, List>): Promise<T> =>
    (await readLists<Record<string, unknown[]>>(api, 'Probe', lists)) as T;
  if (failure && failure.retryAt > Date.now()) return { lists: await read(stable), failure };
  try {
    return { lists: await read({ ...stable, ...sessionLists(sessions) }) };
  } catch (error) {
    if (error instanceof ServiceError && error.kind === 'unauthorised') throw error;
    const lists = await read(stable);
    // A moment's outage looks the same, and must not leave Stop unheard for long.
    const probes = failure ? PROBES_AFTER_PANEL_FAILURE : 0;
    return { lists, failure: { text: messageOf(error), retryAt: Date.now() + probes * policy.pollMs } };
  }
}

async function readChanges({ api }: Linear, keys: string[], commentIds: string[]): Promise<Changes> {
  if (keys.length + commentIds.length === 0) return { changed: [], comments: [] };
  const select = `${TICKET} updatedAt ${DELEGATION}`;
  return readLists<Changes>(api, 'AgentChanges', {
    changed: { field: 'issues', first: 10, maxPages: 500, select, filter: among(keys) },
    comments: { field: 'comments', first: 100, select: COMMENT, filter: among(commentIds) },
  });
}
