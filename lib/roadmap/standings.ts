import { batches, type Nodes } from './pages.ts';
import type { Planner } from './planner.ts';

/** Together they keep one query under Linear's 10,000 points. */
const ISSUES_PER_REQUEST = 50;
const RELATIONS_PER_ISSUE = 80;

/** How far a ticket has got. */
export interface Standing {
  id: string;
  identifier: string;
  title: string;
  url: string;
  archivedAt: string | null;
  labelIds: string[];
  stateId: string;
  assigneeId: string | null;
  /** Cut short for a ticket with very many relations. */
  blockerIds: string[];
}

interface StandingNode extends Omit<Standing, 'stateId' | 'assigneeId' | 'blockerIds'> {
  state: { id: string };
  assignee: { id: string } | null;
  inverseRelations: Nodes<{ type: string; issue: { id: string } }>;
}

const STANDINGS = `query PlanningStandings($filter: IssueFilter) {
  issues(first: ${ISSUES_PER_REQUEST}, filter: $filter, includeArchived: true) {
    nodes {
      id identifier title url archivedAt labelIds state { id } assignee { id }
      inverseRelations(first: ${RELATIONS_PER_ISSUE}) { nodes { type issue { id } } }
    }
  }
}`;

/** Those of the tickets that exist, by id. */
export async function readStandings({ api }: Planner, ids: string[]): Promise<Map<string, Standing>> {
  const standings = new Map<string, Standing>();
  for (const batch of batches(ids, ISSUES_PER_REQUEST)) {
    const { issues } = await api.request<{ issues: Nodes<StandingNode> }>(STANDINGS, { filter: { id: { in: batch } } });
    for (const { inverseRelations, state, assignee, ...issue } of issues.nodes) {
      const blockerIds = inverseRelations.nodes
        .filter(({ type }) => type === 'blocks')
        .map((relation) => relation.issue.id);
      standings.set(issue.id, { ...issue, stateId: state.id, assigneeId: assignee?.id ?? null, blockerIds });
    }
  }
  return standings;
}
