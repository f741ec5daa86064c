import type { Details } from '../../domain/marker.ts';
import { readSuggestions, renderSuggestions } from '../../github/body.ts';
import { oneLine, shortSha } from '../../text/format.ts';
import { bullets, paragraphs, prose } from '../../text/markdown.ts';
import type { Worktree } from '../../workspace/worktree.ts';
import type { JobContext } from './context.ts';
import type { Description } from './results.ts';
import { fillTemplate, readTemplate } from './template.ts';

/** Enough for the ticket's comment. The description has all of it. */
const SOLUTION_LIMIT = 400;
const CLAIM = 'The orchestrator has not verified it.';
/** A heading that could pass for that of the orchestrator's own section. */
const OUR_HEADING = /^ {0,3}(?=#+ .*orchestrator)/gim;

/** The author's account, in the repository's template if it has one. */
export async function renderDescription(worktree: Worktree, description: Description, commit: string): Promise<string> {
  const { problem, solution, testing } = description;
  const decisions = description.decisions.length > 0 && `### Decisions\n\n${bullets(description.decisions)}`;
  const template = await readTemplate(worktree);
  if (template) {
    // Not as a quotation: checks of a description look for the template's headings at the start of a line.
    const filled = prose(fillTemplate(template, description)).replace(OUR_HEADING, '\\');
    return paragraphs('---', `_The agent filled in the template at ${shortSha(commit)}. ${CLAIM}_`, filled, decisions);
  }
  return paragraphs(
    `## The author's account\n\n_The agent wrote this at ${shortSha(commit)}. ${CLAIM}_`,
    // As a quotation, so that nothing in it can pass for the orchestrator's own section.
    paragraphs(
      `### Problem\n\n${prose(problem)}`,
      `### Solution\n\n${prose(solution)}`,
      `### How it was tested\n\n${prose(testing)}`,
      decisions,
    ).replace(/^/gm, '> '),
  );
}

export function detailsOf(description: Description | undefined): Details | undefined {
  return description && { solution: oneLine(description.solution, SOLUTION_LIMIT), decisions: description.decisions };
}

/** Suggestions are only ever added, so that "do 2" means tomorrow what it meant when it was written. */
export async function updateDescription(
  { github, trackers }: JobContext,
  pr: number,
  {
    summary,
    suggestions = [],
    heading = 'Out of scope',
  }: { summary?: string; suggestions?: string[]; heading?: string },
): Promise<void> {
  if (!summary && suggestions.length === 0) return;
  const lines = suggestions.map((one) => prose(one).replace(/\s+/g, ' '));
  const noun = trackers.board ? 'ticket' : 'task';
  await github.editSections(pr, (body) => {
    const items = [...new Set([...readSuggestions(body), ...lines])];
    return {
      ...(summary && { summary }),
      ...(lines.length > 0 && { suggestions: renderSuggestions(heading, items, noun) }),
    };
  });
}
