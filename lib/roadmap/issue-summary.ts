import type { Planner } from './planner.ts';
import type { Nodes } from './requests.ts';

/** In the order of Linear's numbers, 0 to 4. */
export const PRIORITIES = ['none', 'urgent', 'high', 'medium', 'low'] as const;
export type Priority = (typeof PRIORITIES)[number];

export interface IssueSummary {
  id: string;
  identifier: string;
  title: string;
  url: string;
  status: string;
  priority: Priority;
  assignee: string | null;
  labels: string[];
  dueDate: string | null;
  project: string | null;
}

export interface SummaryNode extends Pick<IssueSummary, 'id' | 'identifier' | 'title' | 'url' | 'dueDate'> {
  priority: number;
  state: { name: string };
  assignee: { displayName: string } | null;
  labels: Nodes<{ name: string }>;
  project: { name: string } | null;
}

export const SUMMARY = `id identifier title url dueDate priority state { name } assignee { displayName }
  labels(first: 50) { nodes { name } } project { name }`;

export function toSummary(node: SummaryNode): IssueSummary {
  const { id, identifier, title, url, dueDate } = node;
  return {
    id,
    identifier,
    title,
    url,
    status: node.state.name,
    priority: PRIORITIES[node.priority] ?? 'none',
    assignee: node.assignee?.displayName ?? null,
    labels: node.labels.nodes.map((label) => label.name).sort(),
    dueDate,
    project: node.project?.name ?? null,
  };
}

export async function readSummary({ api }: Planner, id: string): Promise<IssueSummary> {
  const query = `query PlanningIssueSummary($id: String!) { issue(id: $id) { ${SUMMARY} } }`;
  return toSummary((await api.request<{ issue: SummaryNode }>(query, { id })).issue);
}

export function priorityNumber(priority: Priority | number | undefined): number | undefined {
  return typeof priority === 'string' ? PRIORITIES.indexOf(priority) : priority;
}
