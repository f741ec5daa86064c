import * as z from 'zod';
import { PRIORITIES } from '../issue-summary.ts';

/** Linear's limits on a title and on the name of a project or label. */
const MAX_TITLE = 255;
const MAX_NAME = 80;
/** Leaves room in a label's name for `phase:NNN — `. */
export const MAX_PHASE_NUMBER = 999;
const MAX_PHASE_NAME = MAX_NAME - `phase:${MAX_PHASE_NUMBER} — `.length;
/** Far more than an agent can be asked to act on. */
const MAX_DESCRIPTION = 100_000;
/** Each name is looked up or linked, and those cost requests. */
const MAX_LIST = 100;
/** A page should fit in a model's context with room to spare. */
const DEFAULT_PAGE = 25;
const MAX_PAGE = 100;

/** Normalised, because ids derive from names, and é can be spelled in two ways that look the same. */
function line(limit: number): z.ZodString {
  return z.string().trim().normalize().min(1, 'must not be empty').max(limit, `must have at most ${limit} characters`);
}

export const name: z.ZodString = line(MAX_TITLE);
/** A URL holds the title as well. */
export const issue = line(MAX_TITLE * 4).describe('An identifier such as ENG-12, a URL or an id');
export const title = line(MAX_TITLE).describe('One line that says what is to be done');
export const description = z.string().max(MAX_DESCRIPTION).describe('Markdown');
export const projectName = line(MAX_NAME).describe("The project's name");
export const phaseName = line(MAX_PHASE_NAME)
  .refine((text) => !/\p{Emoji_Presentation}|\ufe0f|\n/u.test(text), 'must be one line without emoji: it names a label')
  .describe("The phase's name, without its number");
export const team = name.optional().describe("A team's key or name. By default, the orchestrator's team");
export const project = name.describe("A project's name or id");
export const assignee = name.describe('A display name, full name or email, or "me" for the owner of the Linear key');
export const labels = z
  .array(name)
  .max(MAX_LIST)
  .describe('Names of labels that exist. One in a group may be given as group:name');
export const blockers = z.array(line(MAX_TITLE * 4)).max(MAX_LIST);
export const dueDate = z.iso.date('must be a date such as 2030-01-31').describe('YYYY-MM-DD');
const priorityNameOrNumber = z.union(
  [z.enum(PRIORITIES), z.literal(PRIORITIES.map((_, number) => number))],
  `must be one of: ${PRIORITIES.join(', ')}`,
);
/** In any case, since Linear itself shows "High". */
export const priority = z
  .preprocess(
    (given) => PRIORITIES.find((known) => known === String(given).trim().toLowerCase()) ?? given,
    priorityNameOrNumber,
  )
  .describe("By name, or by Linear's number: 1 is urgent, 4 is low, 0 is none");

export const paging = {
  limit: z.int().min(1).max(MAX_PAGE).default(DEFAULT_PAGE).describe('How many to return'),
  cursor: name.optional().describe('The nextCursor of the page before'),
};

export const nextCursor = z.string().nullable().describe('Pass it as cursor to read on; null on the last page');

export const issueSummary = z.object({
  id: z.string(),
  identifier: z.string().describe('Such as ENG-12'),
  title: z.string(),
  url: z.string(),
  status: z.string(),
  priority: z.enum(PRIORITIES),
  assignee: z.string().nullable().describe('Display name'),
  labels: z.array(z.string()),
  dueDate: z.string().nullable(),
  project: z.string().nullable(),
});
