import type { Ticket } from '../../domain/ticket.ts';
import { type Board, CLOSED_TYPES, columnKindOf } from './board.ts';

export const ISSUE = `id identifier title url priority createdAt archivedAt
  team { id } state { id name type } assignee { id name }`;

export const blockers = (first: number): string =>
  `inverseRelations(first: ${first}) { nodes { type issue { identifier archivedAt state { type } } } }`;

export interface IssueNode {
  id: string;
  identifier: string;
  title: string;
  url: string;
  priority: number;
  createdAt: string;
  archivedAt: string | null;
  team: { id: string };
  state: { id: string; name: string; type: string };
  assignee: { id: string; name: string } | null;
  inverseRelations?: {
    nodes: { type: string; issue: { identifier: string; archivedAt: string | null; state: { type: string } } }[];
  };
}

export function toTicket(node: IssueNode, board: Board): Ticket {
  const blockedBy = (node.inverseRelations?.nodes ?? [])
    .filter(({ type, issue }) => type === 'blocks' && !issue.archivedAt && !CLOSED_TYPES.includes(issue.state.type))
    .map(({ issue }) => issue.identifier);
  return {
    key: node.id,
    label: node.identifier,
    title: node.title,
    source: 'linear',
    url: node.url,
    column: node.state.name,
    columnKind: columnKindOf(board, node.team.id, node.state),
    assignee: node.assignee,
    priority: node.priority,
    createdAt: Date.parse(node.createdAt),
    archived: node.archivedAt !== null,
    blockedBy,
    claimed: false,
  };
}
