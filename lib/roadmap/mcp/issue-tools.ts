import * as z from 'zod';
import { createIssue } from '../create-issue.ts';
import { getIssue } from '../get-issue.ts';
import { searchIssues } from '../search-issues.ts';
import { updateIssue } from '../update-issue.ts';
import * as field from './fields.ts';
import { strictObject, type Tool, tool } from './tool.ts';

const editable = {
  description: field.description.optional(),
  status: field.name.optional().describe('A status of the team, by name'),
  labels: field.labels.optional(),
  priority: field.priority.optional(),
  assignee: field.assignee.nullish(),
  dueDate: field.dueDate.nullish(),
  project: field.project.nullish(),
  blockedBy: field.blockers.optional().describe('Issues that must be done first, such as ENG-12'),
};

const relation = z.object({
  relation: z.string().describe('Read as "this issue … the other": blocked by, blocks, related, duplicate of'),
  identifier: z.string(),
  title: z.string(),
  status: z.string(),
});

const comment = z.object({
  id: z.string(),
  replyTo: z.string().nullable().describe('The id of the comment that opens its thread'),
  author: z.string().nullable(),
  createdAt: z.string(),
  body: z.string(),
  quotedText: z.string().optional().describe('The selected text of the description that its thread is about'),
});

export const ISSUE_TOOLS: Tool[] = [
  tool({
    name: 'get_issue',
    description:
      'One issue with its description, relations and latest comments, in the order written. The cursor leads to older comments.',
    scopes: ['read'],
    effect: 'reads',
    input: strictObject({ issue: field.issue, ...field.paging }),
    output: z.object({
      issue: field.issueSummary.extend({ description: z.string(), archived: z.boolean() }),
      relations: z.array(relation),
      comments: z.array(comment),
      nextCursor: field.nextCursor,
    }),
    run: getIssue,
  }),
  tool({
    name: 'search_issues',
    description: 'Issues that match every given condition, newest first. Use get_issue for comments and relations.',
    scopes: ['read'],
    effect: 'reads',
    input: strictObject({
      query: field.name.optional().describe('Words that must all be in the title or description, or an identifier'),
      team: field.team.describe("A team's key or name. By default, every team"),
      project: field.project.optional(),
      status: field.name.optional().describe('A status, by name'),
      label: field.name.optional().describe('A label, by name'),
      assignee: field.assignee.nullish().describe('A display name, full name, email or "me"; null for nobody'),
      ...field.paging,
    }),
    output: z.object({ issues: z.array(field.issueSummary), nextCursor: field.nextCursor }),
    run: searchIssues,
  }),
  tool({
    name: 'create_issue',
    description: 'Creates one issue, in the Backlog unless a status is given. Every call creates a new one.',
    scopes: ['issues:write'],
    effect: 'adds',
    input: strictObject({ title: field.title, team: field.team, ...editable }),
    output: z.object({ issue: field.issueSummary }),
    run: async (planner, input) => ({ issue: await createIssue(planner, input) }),
  }),
  tool({
    name: 'update_issue',
    description:
      'Changes the given fields of an issue. labels and blockedBy replace the whole list, so include those to keep. null clears assignee, dueDate or project.',
    scopes: ['issues:write'],
    effect: 'changes',
    input: strictObject({ issue: field.issue, title: field.title.optional(), ...editable }),
    output: z.object({ issue: field.issueSummary }),
    run: async (planner, input) => ({ issue: await updateIssue(planner, input) }),
  }),
];
