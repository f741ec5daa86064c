import * as z from 'zod';
import { getProject } from '../get-project.ts';
import { createPhase } from '../labels.ts';
import { createProject, listProjects } from '../projects.ts';
import { readWorkspace } from '../teams-and-users.ts';
import * as field from './fields.ts';
import { strictObject, type Tool, tool } from './tool.ts';

const project = z.object({
  id: z.string(),
  name: z.string(),
  url: z.string(),
  summary: z.string(),
  status: z.string(),
  teams: z.array(z.string()).describe('Team keys'),
});

const team = z.object({
  id: z.string(),
  key: z.string(),
  name: z.string(),
  isDefault: z.boolean().describe('Used when a call names no team'),
  statuses: z.array(z.string()),
});

const phase = z.object({
  number: z.number(),
  name: z.string(),
  label: z.string(),
  issues: z.number(),
  open: z.number().describe('Issues that are neither done nor cancelled'),
});

const created = z.boolean().describe('False if it existed already');

export const PROJECT_TOOLS: Tool[] = [
  tool({
    name: 'list_workspaces',
    description: 'The Linear workspace that this server sees, with its teams and their statuses.',
    scopes: ['read'],
    effect: 'reads',
    input: strictObject({}),
    output: z.object({
      workspaces: z.array(z.object({ id: z.string(), name: z.string(), url: z.string(), teams: z.array(team) })),
    }),
    run: async (planner) => ({ workspaces: [await readWorkspace(planner)] }),
  }),
  tool({
    name: 'list_projects',
    description: 'Projects, newest first.',
    scopes: ['read'],
    effect: 'reads',
    input: strictObject({ team: field.team.describe("Only this team's, by key or name"), ...field.paging }),
    output: z.object({ projects: z.array(project), nextCursor: field.nextCursor }),
    run: listProjects,
  }),
  tool({
    name: 'get_project',
    description: 'One project, the progress of each of its phases, and a page of its issues, newest first.',
    scopes: ['read'],
    effect: 'reads',
    input: strictObject({
      project: field.project,
      team: field.team.describe("A team's key or name, if several teams have a project of this name"),
      ...field.paging,
    }),
    output: z.object({
      project: project.extend({ overview: z.string().nullable() }),
      phases: z.array(phase),
      issues: z.array(field.issueSummary),
      nextCursor: field.nextCursor,
    }),
    run: getProject,
  }),
  tool({
    name: 'create_project',
    description: "Creates a planned project in a team, or returns the team's project of that name.",
    scopes: ['projects:write'],
    effect: 'adds',
    input: strictObject({ name: field.projectName, description: field.description.optional(), team: field.team }),
    output: z.object({ project, created }),
    run: createProject,
  }),
  tool({
    name: 'create_phase',
    description: 'Creates the team label "phase:N — Name", or returns it if it exists. Give it to issues as a label.',
    scopes: ['projects:write'],
    effect: 'adds',
    input: strictObject({
      number: z.int().min(1).max(field.MAX_PHASE_NUMBER).describe('Counted from 1'),
      name: field.phaseName,
      team: field.team,
    }),
    output: z.object({ label: z.object({ id: z.string(), name: z.string() }), created }),
    run: createPhase,
  }),
];
