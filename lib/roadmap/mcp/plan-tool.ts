import * as z from 'zod';
import { createPlan } from '../create-plan.ts';
import { MAX_PHASES, MAX_TASKS } from '../plan-input.ts';
import * as field from './fields.ts';
import { strictObject, type Tool, tool } from './tool.ts';

const task = strictObject({
  key: field.name
    .optional()
    .describe('Unique in the plan. Names the task in blockedBy, and when the plan is sent again'),
  title: field.title,
  description: field.description.optional().describe('Markdown: all that someone needs to do the task alone'),
  priority: field.priority.optional(),
  labels: field.labels.optional(),
  assignee: field.assignee.optional(),
  dueDate: field.dueDate.optional(),
  repo: field.name.optional().describe("The name of its repository, or several with commas. By default, the plan's"),
  blockedBy: field.blockers
    .optional()
    .describe('Keys of tasks in this or an earlier phase, or issues such as ENG-12. Without any: the phase before'),
});

const phase = strictObject({
  name: field.phaseName,
  tasks: z.array(task).min(1, 'must hold at least one task').describe('Each becomes a ticket'),
});

/** A plan, as the tool and the plan file both take it. */
export const PLAN_FIELDS = {
  project: field.projectName.describe("The project's name. With the team, it identifies the plan"),
  description: field.description.optional().describe('What the project is for, in Markdown'),
  team: field.team,
  repo: field.name
    .optional()
    .describe('If the orchestrator serves several repositories: the one that the tasks are for'),
  phases: z
    .array(phase)
    .min(1, 'must hold at least one phase')
    .max(MAX_PHASES, `must hold at most ${MAX_PHASES} phases`)
    .describe('In the order of work'),
};

const named = z.object({ key: z.string(), title: z.string() });

const phaseOutcome = z.object({
  number: z.number(),
  name: z.string(),
  label: z.string(),
  issues: z.array(
    named.extend({
      identifier: z.string(),
      url: z.string(),
      created: z.boolean().describe('False if an earlier call made it'),
    }),
  ),
  toCreate: z.array(named).describe('In a dry run, the tasks that would become tickets'),
  failures: z.array(named.extend({ error: z.string() })).describe('Tasks whose ticket is missing or unfinished'),
});

export const PLAN_TOOL: Tool = tool({
  name: 'bulk_create_plan',
  description: [
    `Turns a plan of up to ${MAX_TASKS} tasks into a planned project, a label per phase and a ticket per task.`,
    'The whole plan is checked before anything is written.',
    'A task is blocked by the phase before it, unless it names its own blockers.',
    'If the status is partial or no answer comes, send the same plan again: that finishes it and duplicates nothing.',
  ].join(' '),
  scopes: ['projects:write', 'issues:write'],
  effect: 'adds',
  input: strictObject({
    ...PLAN_FIELDS,
    dryRun: z.boolean().default(false).describe('Check the plan and show what would be created'),
    queue: z
      .boolean()
      .default(false)
      .describe('Put the tickets in the ready column, assigned to tier 1, so that agents start on them. Else: Backlog'),
  }),
  output: z.object({
    status: z.enum(['complete', 'partial', 'dry-run']),
    queued: z.boolean(),
    team: z.string(),
    project: z.object({ name: z.string(), id: z.string().nullable(), url: z.string().nullable() }),
    phases: z.array(phaseOutcome),
    notes: z.array(z.string()).describe('What the person who asked should be told'),
  }),
  run: (planner, { dryRun, queue, ...plan }) => createPlan(planner, plan, { dryRun, queue }),
});
