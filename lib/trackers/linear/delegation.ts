// A delegation counts as a request by whoever made it. Our answer on the ticket shows that it has been used.

import type { TicketComment } from '../../domain/comment.ts';
import type { Delegation } from '../../domain/ticket.ts';
import { USER, type UserNode, whyNotSteer } from './comments.ts';
import { derivedId, type Linear } from './linear.ts';

const CHANGES_READ = 100;

export const DELEGATION = `id identifier url createdAt team { id } delegate { id } creator { ${USER} } botActor { name }
  delegations: history(first: ${CHANGES_READ}) { nodes {
    id createdAt actor { ${USER} } botActor { name } fromDelegate { id } toDelegate { id }
  } }`;

interface Change {
  id: string;
  createdAt: string;
  actor: UserNode | null;
  botActor: { name: string | null } | null;
}

export interface DelegationNode {
  id: string;
  identifier: string;
  url: string;
  createdAt: string;
  team: { id: string };
  delegate: { id: string } | null;
  creator: UserNode | null;
  botActor: Change['botActor'];
  delegations: { nodes: (Change & Record<'fromDelegate' | 'toDelegate', { id: string } | null>)[] };
}

/** Null unless the ticket is delegated to us. If no change did that, its creator did. */
export function readDelegation(node: DelegationNode, linear: Linear): Delegation | null {
  const { agent, teamIds } = linear.board;
  if (!agent || node.delegate?.id !== agent.id || !teamIds.includes(node.team.id)) return null;
  const recorded = latest(node, 'toDelegate', agent.id);
  const isUnknown = !recorded && node.delegations.nodes.length >= CHANGES_READ;
  const { createdAt, creator: actor, botActor } = node;
  const change = recorded ?? { id: derivedId('delegation', node.id), createdAt, actor, botActor };
  const request = toRequest(node, 'delegation', change);
  if (isUnknown) return { request, refusal: 'its history is too long to find out who delegated it' };
  const why = whyNotSteer(change.actor, change.botActor !== null, linear);
  return { request, refusal: why && `delegated by ${request.author}, who is ${why}` };
}

/** Taking a delegation back is a request to stop. */
export function readWithdrawal(node: DelegationNode, { board: { agent } }: Linear): TicketComment | null {
  const change = agent && node.delegate?.id !== agent.id && latest(node, 'fromDelegate', agent.id);
  return change ? toRequest(node, 'stop', change) : null;
}

function latest({ delegations }: DelegationNode, side: 'fromDelegate' | 'toDelegate', id: string): Change | undefined {
  return delegations.nodes
    .toSorted((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt))
    .find((change) => change[side]?.id === id);
}

function toRequest(node: DelegationNode, place: 'delegation' | 'stop', change: Change): TicketComment {
  return {
    // One change can take a delegation back and later be rewritten to give it again.
    id: derivedId(place, change.id),
    key: node.id,
    label: node.identifier,
    place,
    author: change.actor?.name ?? change.botActor?.name ?? 'an automation',
    createdAt: Date.parse(change.createdAt),
    url: node.url,
    target: node.id,
    ...{ body: '', cut: false, thread: null, hasTrigger: true },
  };
}
