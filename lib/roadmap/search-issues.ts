import type { LinearDocument } from '@linear/sdk';
import { referenceFilter } from './issue-refs.ts';
import { type IssueSummary, SUMMARY, type SummaryNode, toSummary } from './issue-summary.ts';
import { splitGroup } from './labels.ts';
import { sameName, unknownNameError } from './names.ts';
import type { Planner } from './planner.ts';
import { findProject } from './projects.ts';
import { type Connection, nextCursor, PAGE_INFO, type PageRequest } from './requests.ts';
import { findTeam, findUserId, readTeams, type Team } from './teams-and-users.ts';

export interface Search extends PageRequest {
  query?: string;
  team?: string;
  project?: string;
  status?: string;
  label?: string;
  /** Null finds the unassigned. */
  assignee?: string | null;
}

export interface IssuePage {
  issues: IssueSummary[];
  nextCursor: string | null;
}

const ISSUES = `query PlanningIssues($filter: IssueFilter, $first: Int, $after: String) {
  issues(filter: $filter, first: $first, after: $after) { nodes { ${SUMMARY} } ${PAGE_INFO} }
}`;

export async function readIssuePage(
  { api }: Planner,
  filter: LinearDocument.IssueFilter,
  page: PageRequest,
): Promise<IssuePage> {
  const variables = { filter, first: page.limit, after: page.cursor };
  const { issues } = await api.request<{ issues: Connection<SummaryNode> }>(ISSUES, variables);
  return { issues: issues.nodes.map(toSummary), nextCursor: nextCursor(issues) };
}

/** Uses filters, because Linear's search allows 30 requests a minute and filters only after choosing its results. */
export async function searchIssues(planner: Planner, search: Search): Promise<IssuePage> {
  const { query, project, status, label, assignee } = search;
  const team = search.team ? await findTeam(planner, search.team) : undefined;
  const filter = {
    ...(query && textFilter(query)),
    ...(team && { team: { id: { eq: team.id } } }),
    ...(project && { project: { id: { eq: (await findProject(planner, project, team)).id } } }),
    ...(status && { state: { id: { in: statusIds(team ? [team] : await readTeams(planner), status) } } }),
    ...(label && { labels: { some: labelFilter(label) } }),
    ...(assignee && { assignee: { id: { eq: await findUserId(planner, assignee) } } }),
    ...(assignee === null && { assignee: { null: true } }),
  };
  return readIssuePage(planner, filter, search);
}

function textFilter(query: string): LinearDocument.IssueFilter {
  const everyWord = query.split(/\s+/).map((word) => ({
    or: [{ title: { containsIgnoreCase: word } }, { description: { containsIgnoreCase: word } }],
  }));
  return { or: [{ and: everyWord }, referenceFilter(query) ?? []].flat() };
}

function labelFilter(label: string): LinearDocument.IssueLabelFilter {
  const named = (name: string): LinearDocument.IssueLabelFilter => ({ name: { eqIgnoreCase: name } });
  const split = splitGroup(label);
  return split ? { or: [named(label), { and: [named(split.name), { parent: named(split.group) }] }] } : named(label);
}

/** A misspelt status is an error; an empty result would read as "there are none". */
function statusIds(teams: Team[], name: string): string[] {
  const statuses = teams.flatMap((team) => team.statuses);
  const ids = statuses.filter((status) => sameName(status.name, name)).map((status) => status.id);
  if (ids.length > 0) return ids;
  throw unknownNameError('status', name, 'the board', [...new Set(statuses.map((status) => status.name))]);
}
