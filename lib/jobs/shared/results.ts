// What agents return. The descriptions reach the model, as part of each result's JSON Schema.
import * as z from 'zod';
import type { Denial } from '../../bridge/denials.ts';
import type { BotFinding } from '../../domain/comment.ts';
import type { LayerUpdate } from '../../domain/marker.ts';
import type { FixResponse } from '../../domain/review.ts';
import { ANSWER_ACTIONS, SPLIT_ACTIONS } from '../../plan/answers.ts';
import { MAX_PARTS } from '../../plan/splits.ts';

const text = (description: string): z.ZodString => z.string().min(1).describe(description);
const texts = (description: string) => z.array(z.string().min(1)).max(20).default([]).describe(description);

const selector = z.string().min(1).max(300).describe('A Playwright selector');
const step = z.discriminatedUnion('action', [
  z.object({ action: z.literal('click'), selector }),
  z.object({ action: z.literal('fill'), selector, value: z.string().max(300) }),
  z.object({ action: z.literal('wait'), selector }),
]);
const pixels = z.int().min(100).max(4_000);
const request = z.object({
  method: z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']),
  headers: z.record(z.string().max(60), z.string().max(500)).optional(),
  body: z.string().max(2_000).optional().describe('Sent as JSON, unless `headers` give a content-type'),
  status: z.int().min(200).max(599).describe('The status that your commit answers with'),
});
const view = z.object({
  path: z.string().max(300).regex(/^\//).describe("Within the app's own origin"),
  caption: z.string().min(1).max(120),
  steps: z.array(step).max(5).optional(),
  viewport: z.object({ width: pixels, height: pixels }).optional(),
  dark: z.boolean().optional().describe('Opens the page with prefers-color-scheme: dark'),
  request: request.optional().describe('For an API: sent to `path`, and the response is shown in place of a page'),
});

const visibleChange = {
  visible: z.boolean().describe("Whether this changes what a user sees on the app's pages"),
  views: z
    .array(view)
    .max(4)
    .default([])
    .describe('The pages of the running app that show the change, and the requests to its API that do'),
};

const description = z.object({
  problem: text('What was wrong or missing'),
  solution: text('What the diff does about it'),
  testing: text('What you ran and what it showed, and what you could not run'),
  decisions: texts('Choices that the ticket left open, each with its reason'),
  template: z
    .string()
    .optional()
    .describe(
      'The `template` block, filled in, if there is one. People then read it in place of the first three fields',
    ),
});
const correctedDescription = description.optional().describe('All of it, but only if it no longer fits the diff');

const title = z.string().max(200).optional();

const change = z.object({
  status: z.enum(['done', 'blocked']),
  report: text('Done: a sentence or two on what you changed. Blocked: the question that a person must answer'),
  title: title.describe('A new title for the pull request, but only if the present one is wrong or fails a check'),
  description: correctedDescription,
  suggestions: texts('Worthwhile work that is out of scope, each fit to be a ticket. Only new ones'),
  ...visibleChange,
});

export const repairResult = change;

export const authorResult = change.extend({
  status: z.enum(['done', 'blocked', 'finding']),
  report: text('Done: a sentence or two on what you changed. Blocked: your question. Finding: your whole answer'),
  title: title.describe("The pull request's title, in the repository's style. Give one when done"),
  description: description.optional().describe('Of the whole pull request. Required when done'),
});

/** For an author who may propose a split. The limits let all of the parts fit into a marker. */
export const authorOrSplitResult = authorResult.extend({
  status: z.enum(['done', 'blocked', 'finding', 'split']),
  parts: z
    .array(z.object({ title: z.string().regex(/\S/).max(120), description: z.string().min(1).max(1_500) }))
    .min(2)
    .max(MAX_PARTS)
    .optional()
    .describe('In order. Required for a split, and for nothing else'),
});

export const fixResult = change.extend({
  responses: z
    .array(
      z.object({
        id: z.int().describe("The finding's number"),
        outcome: z.enum(['fixed', 'disputed']),
        reason: text('How you fixed it, or why the finding is wrong'),
      }),
    )
    .default([])
    .describe('One for each finding. Required when done'),
});

/** A bot can neither halt the work, nor name it, nor propose tickets. */
export const adviceResult = fixResult
  .omit({ title: true, suggestions: true })
  .extend({ status: z.enum(['done']), report: text('A sentence or two on what you changed, if anything') });

/** A list with one entry for each thing that the reviewer was asked about. */
function oneForEach<T extends z.ZodType>(entry: T, asked: number, description: string): z.ZodType<z.infer<T>[]> {
  const list = z.array(entry).describe(description);
  return asked > 0 ? list.length(asked) : list.default([]);
}

export const reviewResult = (asked: { findings: number; concerns: number }) =>
  z.object({
    verdict: z
      .enum(['approve', 'changes', 'unverified'])
      .describe('`changes` if anything blocks a merge. `unverified` if you could not run or check enough to say'),
    summary: text('Why, and what you ran to find out'),
    findings: z
      .array(
        z.object({
          severity: z.enum(['blocking', 'minor']).describe('`blocking` if you would hold a merge for it'),
          where: text('file:line'),
          problem: text('What goes wrong and when, and the fix'),
        }),
      )
      .max(20)
      .describe('New ones only'),
    earlier: oneForEach(
      z.object({ id: z.int(), stands: z.boolean(), reason: text('What you saw in the code') }),
      asked.findings,
      'One for each of the `open-findings`',
    ),
    concerns: oneForEach(
      z.object({ number: z.int(), accepted: z.boolean(), reason: text('Why it is right, or what it hides') }),
      asked.concerns,
      'One for each of the `concerns`',
    ),
    ...visibleChange,
  });

const answer = z.object({
  answer: text('What you say to the person'),
  action: z.enum(ANSWER_ACTIONS),
  items: z
    .array(z.int().min(1))
    .max(20)
    .default([])
    .describe("For `ticket` or `both`: the body's numbered items that they named"),
  title: z.string().max(200).optional().describe('For work that becomes a ticket and is no numbered item'),
  briefs: z
    .array(
      z.object({
        item: z.int().optional().describe('The numbered item that it is for. Leave it out for the work in `title`'),
        text: z.string().min(1).max(4_000),
      }),
    )
    .max(20)
    .default([])
    .describe('For each new ticket: all that the comment asks of that work, and nothing of its other matters'),
});

const answerOnSplit = answer.extend({ action: z.enum([...ANSWER_ACTIONS, ...SPLIT_ACTIONS]) });

export const replyResult = (comments: number, isSplitPending: boolean) =>
  z.object({
    answers: z
      .array(isSplitPending ? answerOnSplit : answer)
      .length(comments)
      .describe('One for each comment, in order'),
    description: correctedDescription,
  });

export const deskResult = z.object({
  answer: text('What you say to the person'),
  take: z.boolean().describe('Whether they asked for this ticket to be worked, to a pull request'),
  summary: z.string().max(6_000).describe('What you have learned so far that would serve a successor'),
});

export type Description = z.infer<typeof description>;
export type ChangeResult = z.infer<typeof authorOrSplitResult> & {
  responses?: FixResponse[];
  /** The findings that `responses` are about, numbered from 1, if they are bots'. */
  botFindings?: BotFinding[];
  /** Such as a clean merge. It needs no re-check. */
  hadNoAgent?: boolean;
  /** The title is the whole repair, so it is used word for word, and no commit is owed. */
  isTitleOnly?: boolean;
  /** Of the ticket's text that the agent was given. */
  ticketDigest?: string;
  /** Of a layer: why it was updated, the commit that it must now hold, and what its marker says. */
  layerUpdate?: { reason: string; needed?: string; fields: LayerUpdate & { reshoot?: true } };
  /** What Claude Code did not let the agent do in its last turn. */
  denials?: Denial[];
};
export type Answer = z.infer<typeof answerOnSplit>;
