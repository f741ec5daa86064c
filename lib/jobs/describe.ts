import { readSuggestions, renderSuggestions } from '../github/body.ts';
import { editSections } from '../github/writes.ts';
import { bullets, paragraphs, prose } from '../text/markdown.ts';
import type { Description } from './results.ts';
import type { Services } from './services.ts';

export function renderDescription({ problem, solution, testing, decisions, template }: Description): string {
  return paragraphs(
    `## Problem\n\n${prose(problem)}`,
    `## Solution\n\n${prose(solution)}`,
    `## How it was tested\n\n${prose(testing)}`,
    decisions.length > 0 && `## Decisions\n\n${bullets(decisions)}`,
    template && prose(template.replace(/<!--[\s\S]*?-->/g, '')),
  );
}

/** Suggestions are only ever added, so that "do 2" means tomorrow what it meant when it was written. */
export async function describe(
  { github }: Services,
  pr: number,
  {
    summary,
    suggestions = [],
    heading = 'Out of scope',
  }: { summary?: string; suggestions?: string[]; heading?: string },
): Promise<void> {
  if (!summary && suggestions.length === 0) return;
  const lines = suggestions.map((one) => prose(one).replace(/\s+/g, ' '));
  await editSections(github, pr, (body) => {
    const items = [...new Set([...readSuggestions(body), ...lines])];
    return { ...(summary && { summary }), ...(lines.length > 0 && { suggestions: renderSuggestions(heading, items) }) };
  });
}
