import type { Planner } from './planner.ts';
import { batches, type Nodes } from './requests.ts';

/** Together they keep one query under Linear's 10,000 points. */
const ISSUES_PER_REQUEST = 50;
const RELATIONS_PER_ISSUE = 80;

/** A ticket as it is in Linear now. */
export interface ExistingTicket {
  id: string;
  identifier: string;
  title: string;
  url: string;
  archivedAt: string | null;
  labelIds: string[];
  stateId: string;
  assigneeId: string | null;
  /** Incomplete if the ticket has more than RELATIONS_PER_ISSUE relations. */
  blockerIds: string[];
}

interface TicketNode extends Omit<ExistingTicket, 'stateId' | 'assigneeId' | 'blockerIds'> {
  state: { id: string };
  assignee: { id: string } | null;
  inverseRelations: Nodes<{ type: string; issue: { id: string } }>;
}

const TICKETS = `query PlanningTickets($filter: IssueFilter) {
  issues(first: ${ISSUES_PER_REQUEST}, filter: $filter, includeArchived: true) {
    nodes {
      id identifier title url archivedAt labelIds state { id } assignee { id }
      inverseRelations(first: ${RELATIONS_PER_ISSUE}) { nodes { type issue { id } } }
    }
  }
}`;

/** Returns the tickets by id, leaving out those that do not exist. */
export async function readExistingTickets({ api }: Planner, ids: string[]): Promise<Map<string, ExistingTicket>> {
  const existing = new Map<string, ExistingTicket>();
  for (const batch of batches(ids, ISSUES_PER_REQUEST)) {
    const { issues } = await api.request<{ issues: Nodes<TicketNode> }>(TICKETS, { filter: { id: { in: batch } } });
    for (const { inverseRelations, state, assignee, ...issue } of issues.nodes) {
      const blockerIds = inverseRelations.nodes
        .filter(({ type }) => type === 'blocks')
        .map((relation) => relation.issue.id);
      existing.set(issue.id, { ...issue, stateId: state.id, assigneeId: assignee?.id ?? null, blockerIds });
    }
  }
  return existing;
}
