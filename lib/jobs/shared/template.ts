// The repository's pull request template, which takes the place of our own headings.
import { head } from '../../text/format.ts';
import { paragraphs } from '../../text/markdown.ts';
import type { Worktree } from '../../workspace/worktree.ts';
import type { Description } from './results.ts';

const PATHS = ['.github/', '', 'docs/'].flatMap((folder) =>
  ['.md', '.txt'].map((extension) => `${folder}pull_request_template${extension}`),
);
const TEMPLATE_LIMIT = 6_000;

const HEADING = /^(?:#{1,6} .*|\*\*[^*]+\*\*:?)\s*$/;
const CHECKBOX = /^\s*[-*] \[[ xX]\]/;
/** Comments are hints for whoever fills it in. Tags would show as text, because an agent may post no HTML. */
const HTML = /<!--[\s\S]*?-->|<\/?(?:details|summary)\b[^>]*>/g;

const SUMMARY = /summary|description|overview|\bwhat\b/i;
/** The headings that each part of an account belongs under, the best first. */
const PLACES: Record<'problem' | 'solution' | 'testing', RegExp[]> = {
  problem: [/problem|\bwhy\b|motivation|context|background/i, SUMMARY],
  solution: [/solution|approach|\bchanges\b/i, SUMMARY],
  testing: [/\btest|verif|\bQA\b/i],
};

/** The base's, so that a branch cannot choose its own. */
export async function readTemplate(worktree: Worktree): Promise<string | null> {
  const template = await worktree.readFromBase(PATHS);
  return template?.trim() ? head(template, TEMPLATE_LIMIT) : null;
}

const linesOf = (text: string): string[] => text.replace(HTML, '').split(/\r?\n/);

/** The template as the agent filled it in. If the agent only ticked boxes or left it out, its account is put in. */
export function fillTemplate(template: string, description: Description): string {
  const blank = linesOf(template);
  const filled = description.template?.trim() ? linesOf(description.template) : blank;
  const isOwnWords = (line: string): boolean =>
    line.trim() !== '' &&
    !HEADING.test(line) &&
    !CHECKBOX.test(line) &&
    !blank.some((one) => one.trim() === line.trim());
  const text = filled.some(isOwnWords) ? filled.join('\n') : withAccount(filled, description);
  return text.replace(/\n{3,}/g, '\n\n').trim();
}

/** Each part goes under the first heading that asks for it, or else on top. */
function withAccount(lines: string[], description: Description): string {
  const parts = Object.entries(PLACES).map(([name, patterns]) => ({
    text: description[name as keyof typeof PLACES],
    at: patterns
      .map((pattern) => lines.findIndex((line) => HEADING.test(line) && pattern.test(line)))
      .find((at) => at >= 0),
  }));
  const textsAt = (index: number | undefined): string[] =>
    parts.filter(({ at }) => at === index).map(({ text }) => text);
  const placed = lines.map((line, index) => [line, ...textsAt(index).map((text) => `\n${text}\n`)].join('\n'));
  return paragraphs(...textsAt(undefined), placed.join('\n'));
}
