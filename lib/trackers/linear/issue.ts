import type { Claim, Ticket } from '../../domain/ticket.ts';
import { digest } from '../../text/format.ts';
import { CLOSED_TYPES, columnKindOf } from './board.ts';
import { isTitled, type Linear } from './linear.ts';

export const ISSUE = `id identifier title url priority createdAt archivedAt
  team { id } state { id name type } assignee { id name }`;

export const blockers = (first: number): string =>
  `inverseRelations(first: ${first}) { nodes { type issue { identifier archivedAt state { type } } } }`;

export const attachments = (first: number): string => `attachments(first: ${first}) { nodes { title metadata } }`;

export const isOpen = { state: { type: { nin: CLOSED_TYPES } } };

export interface IssueNode {
  id: string;
  identifier: string;
  title: string;
  description?: string | null;
  url: string;
  priority: number;
  createdAt: string;
  archivedAt: string | null;
  team: { id: string };
  state: { id: string; name: string; type: string };
  assignee: { id: string; name: string } | null;
  attachments?: { nodes: { title: string; metadata: Partial<Claim> }[] };
  inverseRelations?: {
    nodes: { type: string; issue: { identifier: string; archivedAt: string | null; state: { type: string } } }[];
  };
}

export function toTicket(node: IssueNode, { board, claim, repositories }: Linear): Ticket {
  const claims = Object.entries(repositories?.claims ?? {}).flatMap(([name, link]) => {
    const found = claimOn(node, link);
    return found ? [[name, found] as const] : [];
  });
  const blockedBy = (node.inverseRelations?.nodes ?? [])
    .filter(({ type, issue }) => type === 'blocks' && !issue.archivedAt && !CLOSED_TYPES.includes(issue.state.type))
    .map(({ issue }) => issue.identifier);
  return {
    key: node.id,
    label: node.identifier,
    title: node.title,
    textDigest: node.description === undefined ? null : digestOfText(node.title, node.description ?? ''),
    source: 'linear',
    url: node.url,
    column: node.state.name,
    columnKind: columnKindOf(board, node.state),
    assignee: node.assignee,
    priority: node.priority,
    createdAt: Date.parse(node.createdAt),
    archived: node.archivedAt !== null,
    blockedBy,
    claim: claimOn(node, claim),
    ...(claims.length > 0 && { claims: Object.fromEntries(claims) }),
  };
}

function claimOn(node: IssueNode, link: Linear['claim']): Claim | null {
  const attachment = node.attachments?.nodes.find((one) => isTitled(one, link));
  if (!attachment) return null;
  // A claim of format 1 does not say who had the ticket.
  const { assignee = node.assignee?.id ?? null, isShared, at } = attachment.metadata ?? {};
  return { assignee, ...(isShared && { isShared, at }) };
}

/** Ticking a checkbox or changing white space is no edit. */
function digestOfText(title: string, description: string): string {
  return digest(
    `${title}\n${description}`
      .replace(/\[[ xX]\]/g, '[]')
      .replace(/\s+/g, ' ')
      .trim(),
  );
}
