import type { LinearDocument } from '@linear/sdk';
import { UsageError } from '../domain/errors.ts';
import { oneLine } from '../text/format.ts';
import { derivedId } from '../trackers/linear/linear.ts';
import { isUuid, onlyMatch } from './names.ts';
import type { Planner } from './planner.ts';
import { type Connection, type Nodes, nextCursor, PAGE_INFO, type PageRequest, withOneRetry } from './requests.ts';
import { findTeam, type Team } from './teams-and-users.ts';

/** Linear's limit on a project's summary. The whole text goes into its overview. */
const MAX_SUMMARY = 255;

export interface Project {
  id: string;
  name: string;
  url: string;
  summary: string;
  status: string;
  teams: string[];
}

export interface ProjectInput {
  name: string;
  description?: string;
}

interface ProjectNode extends Pick<Project, 'id' | 'name' | 'url'> {
  description: string;
  archivedAt: string | null;
  status: { name: string };
  teams: Nodes<{ key: string }>;
}

const PROJECT = 'id name url description archivedAt status { name } teams(first: 25) { nodes { key } }';

const PROJECTS = `query PlanningProjects($filter: ProjectFilter, $first: Int, $after: String, $includeArchived: Boolean) {
  projects(filter: $filter, first: $first, after: $after, includeArchived: $includeArchived) {
    nodes { ${PROJECT} }
    ${PAGE_INFO}
  }
}`;

function toProject({ id, name, url, description, status, teams }: ProjectNode): Project {
  return { id, name, url, summary: description, status: status.name, teams: teams.nodes.map((team) => team.key) };
}

async function readProjects(
  { api }: Planner,
  variables: LinearDocument.ProjectsQueryVariables,
): Promise<Connection<ProjectNode>> {
  return (await api.request<{ projects: Connection<ProjectNode> }>(PROJECTS, variables)).projects;
}

function ofTeam(team: Team): LinearDocument.ProjectFilter {
  return { accessibleTeams: { some: { id: { eq: team.id } } } };
}

function describe(project: ProjectNode): string {
  return `${project.id} (${project.teams.nodes.map((team) => team.key).join(', ')})`;
}

export async function listProjects(
  planner: Planner,
  { team, limit, cursor }: PageRequest & { team?: string },
): Promise<{ projects: Project[]; nextCursor: string | null }> {
  const filter = team ? ofTeam(await findTeam(planner, team)) : undefined;
  const page = await readProjects(planner, { filter, first: limit, after: cursor });
  return { projects: page.nodes.map(toProject), nextCursor: nextCursor(page) };
}

/** By name or id. */
export async function findProject(planner: Planner, reference: string, team?: Team): Promise<Project> {
  const named = isUuid(reference) ? { id: { eq: reference } } : { name: { eqIgnoreCase: reference } };
  const { nodes } = await readProjects(planner, { filter: { ...named, ...(team && ofTeam(team)) } });
  const project = onlyMatch('project', reference, nodes, describe);
  if (project) return toProject(project);
  const owner = team?.name ?? 'the workspace';
  throw new UsageError(`project is "${oneLine(reference)}", but ${owner} has no such project. See list_projects.`);
}

/** Derived from the team and the name, so that a project is created only once, and is still found after a rename. */
export function projectIdFor(team: Team, name: string): string {
  return derivedId('project', team.id, name.toLowerCase());
}

/** The project that we created under this name, or else the team's project of this name. */
export async function existingProject(planner: Planner, team: Team, name: string): Promise<Project | undefined> {
  const id = projectIdFor(team, name);
  const named = { and: [{ name: { eqIgnoreCase: planner.redact(name) } }, ofTeam(team)] };
  const { nodes } = await readProjects(planner, { filter: { or: [{ id: { eq: id } }, named] }, includeArchived: true });
  const ours = nodes.find((project) => project.id === id);
  if (ours?.archivedAt) {
    throw new UsageError(`The project "${oneLine(name)}" is archived or deleted. Restore it, or choose another name.`);
  }
  const live = nodes.filter((project) => !project.archivedAt);
  if (!ours && live.length > 1) {
    throw new UsageError(`${team.name} has ${live.length} projects named "${oneLine(name)}". Choose another name.`);
  }
  const project = ours ?? live[0];
  return project && toProject(project);
}

export async function createPlannedProject(planner: Planner, team: Team, given: ProjectInput): Promise<Project> {
  const { api, redact } = planner;
  const { projectStatuses } = await api.sdk.organization;
  const text = redact(given.description ?? '');
  const summary = oneLine(text, MAX_SUMMARY).replace(/\p{Surrogate}/gu, '');
  const id = projectIdFor(team, given.name);
  await api.sdk.createProject({
    id,
    name: redact(given.name),
    description: summary,
    content: summary === text ? undefined : text,
    teamIds: [team.id],
    statusId: projectStatuses.find((status) => status.type === 'planned')?.id,
  });
  return findProject(planner, id);
}

export async function createProject(
  planner: Planner,
  input: ProjectInput & { team?: string },
): Promise<{ project: Project; created: boolean }> {
  const team = await findTeam(planner, input.team);
  let created = false;
  return withOneRetry(async () => {
    const existing = await existingProject(planner, team, input.name);
    if (existing) return { project: existing, created };
    created = true;
    return { project: await createPlannedProject(planner, team, input), created };
  });
}
