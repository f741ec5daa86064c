import type { Details } from '../../domain/marker.ts';
import { readSuggestions, renderSuggestions } from '../../github/body.ts';
import { oneLine, shortSha } from '../../text/format.ts';
import { bullets, paragraphs, prose } from '../../text/markdown.ts';
import type { JobContext } from './context.ts';
import type { Description } from './results.ts';

/** Enough for the ticket's comment. The description has all of it. */
const SOLUTION_LIMIT = 400;

export function renderDescription(
  { problem, solution, testing, decisions, template }: Description,
  commit: string,
): string {
  return paragraphs(
    `## The author's account\n\n_The agent wrote this at ${shortSha(commit)}. It is a claim, and not evidence._`,
    // As a quotation, so that nothing in it can pass for the orchestrator's own section.
    paragraphs(
      `### Problem\n\n${prose(problem)}`,
      `### Solution\n\n${prose(solution)}`,
      `### How it was tested\n\n${prose(testing)}`,
      decisions.length > 0 && `### Decisions\n\n${bullets(decisions)}`,
    ).replace(/^/gm, '> '),
    template && prose(template.replace(/<!--[\s\S]*?-->/g, '')),
  );
}

export function detailsOf(description: Description | undefined): Details | undefined {
  return description && { solution: oneLine(description.solution, SOLUTION_LIMIT), decisions: description.decisions };
}

/** Suggestions are only ever added, so that "do 2" means tomorrow what it meant when it was written. */
export async function updateDescription(
  { github }: JobContext,
  pr: number,
  {
    summary,
    suggestions = [],
    heading = 'Out of scope',
  }: { summary?: string; suggestions?: string[]; heading?: string },
): Promise<void> {
  if (!summary && suggestions.length === 0) return;
  const lines = suggestions.map((one) => prose(one).replace(/\s+/g, ' '));
  await github.editSections(pr, (body) => {
    const items = [...new Set([...readSuggestions(body), ...lines])];
    return { ...(summary && { summary }), ...(lines.length > 0 && { suggestions: renderSuggestions(heading, items) }) };
  });
}
