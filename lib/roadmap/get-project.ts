import type { LinearDocument } from '@linear/sdk';
import { CLOSED_TYPES } from '../trackers/linear/board.ts';
import { fullLabelName } from '../trackers/linear/linear.ts';
import type { IssueSummary } from './issue-summary.ts';
import { PHASE_GROUP, type PhaseInput, parsePhaseLabel } from './labels.ts';
import type { Planner } from './planner.ts';
import { findProject, type Project } from './projects.ts';
import { type Connection, type Nodes, PAGE_INFO, type PageRequest, readAll } from './requests.ts';
import { readIssuePage } from './search-issues.ts';
import { findTeam } from './teams-and-users.ts';

export interface PhaseProgress extends PhaseInput {
  label: string;
  issues: number;
  open: number;
}

export interface ProjectDetails {
  project: Project & { overview: string | null };
  phases: PhaseProgress[];
  issues: IssueSummary[];
  nextCursor: string | null;
}

type LabelNode = { name: string; parent: { name: string } | null };

/** Ours have the prefix in their name. One that a person typed is in a group. */
const IS_PHASE = `{ or: [{ name: { startsWith: "${PHASE_GROUP}:" } }, { parent: { name: { eqIgnoreCase: "${PHASE_GROUP}" } } }] }`;

const PHASES = `query PlanningPhases($filter: IssueFilter, $after: String) {
  issues(first: 250, after: $after, filter: $filter) {
    nodes { state { type } labels(first: 5, filter: ${IS_PHASE}) { nodes { name parent { name } } } }
    ${PAGE_INFO}
  }
}`;

export async function getProject(
  planner: Planner,
  input: PageRequest & { project: string; team?: string },
): Promise<ProjectDetails> {
  const team = input.team ? await findTeam(planner, input.team) : undefined;
  const project = await findProject(planner, input.project, team);
  const filter = { project: { id: { eq: project.id } } };
  const [{ content = null }, phases, page] = await Promise.all([
    planner.api.sdk.project(project.id),
    readPhases(planner, filter),
    readIssuePage(planner, filter, input),
  ]);
  return { project: { ...project, overview: content }, phases, ...page };
}

/** A phase is stored as a label, so a project's phases are the phase labels on its issues. */
async function readPhases({ api }: Planner, filter: LinearDocument.IssueFilter): Promise<PhaseProgress[]> {
  type Data = { issues: Connection<{ state: { type: string }; labels: Nodes<LabelNode> }> };
  const issues = await readAll(async (after) => (await api.request<Data>(PHASES, { filter, after })).issues);
  const labelsOf = (issue: (typeof issues)[number]): string[] =>
    issue.labels.nodes.map(({ name, parent }) => fullLabelName(name, parent?.name));
  const labels = new Set(issues.flatMap(labelsOf));
  const phases = [...labels].flatMap((label) => {
    const phase = parsePhaseLabel(label);
    const members = issues.filter((issue) => labelsOf(issue).includes(label));
    const open = members.filter((issue) => !CLOSED_TYPES.includes(issue.state.type)).length;
    return phase ? [{ ...phase, label, issues: members.length, open }] : [];
  });
  return phases.sort((a, b) => a.number - b.number);
}
