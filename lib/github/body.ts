import { digest, head } from '../text/format.ts';
import { paragraphs } from '../text/markdown.ts';

/** The parts of a body that are ours, with their share of the 65,536 characters that GitHub allows. */
export const SECTIONS = {
  banner: 7_000,
  checklist: 14_000,
  summary: 18_000,
  screenshots: 10_000,
  suggestions: 8_000,
  companions: 2_000,
};

export type Section = keyof typeof SECTIONS;

/** Ticking a box is not writing. */
const signatureOf = (line: string): string => digest(line.trim().replace(/^- \[[ xX]\]/, '- [ ]'), 4);

const EMPTY_BOX = /^(\s*- )\[ \]/;
/** Of a box in the repository's template that we left empty, so that a tick in it is known to be a person's. */
const emptyBoxSignatureOf = (line: string): string => digest(`empty ${signatureOf(line)}`, 4);

const linesOf = (text: string): string[] => text.split('\n').filter((line) => line.trim() !== '');

const patternOf = (name: Section): RegExp =>
  new RegExp(`^<!-- 🌙 begin:${name} ([0-9a-f.]*) ?-->\\n([\\s\\S]*?)^<!-- 🌙 end:${name} -->`, 'mu');

const normalised = (body: string): string => body.replaceAll('\r\n', '\n');

/** The opening marker lists a signature of each line that we wrote, so that a person's lines can be told from ours. */
function wrap(name: Section, text: string, tickedByPeople: string[] = []): string {
  const lines = head(text, SECTIONS[name]).split('\n');
  const emptyBoxes = name === 'summary' ? lines.filter((line) => EMPTY_BOX.test(line)) : [];
  const written = lines.filter((line) => line.trim() !== '');
  const signatures = [...new Set([...written.map(signatureOf), ...emptyBoxes.map(emptyBoxSignatureOf)])].join('.');
  const content = lines
    .map((line) => (tickedByPeople.includes(signatureOf(line)) ? line.replace(EMPTY_BOX, '$1[x]') : line))
    .join('\n');
  return `<!-- 🌙 begin:${name} ${signatures} -->\n${content ? `\n${content}\n\n` : ''}<!-- 🌙 end:${name} -->`;
}

export function newBody(opening: string, summary: string): string {
  const rest = (['screenshots', 'suggestions'] as const).map((name) => wrap(name, ''));
  return paragraphs(wrap('banner', ''), wrap('checklist', ''), opening, wrap('summary', summary), ...rest);
}

export function readSection(body: string, name: Section): string {
  return patternOf(name).exec(normalised(body))?.[2]?.trim() ?? '';
}

/** A section without the lines that others put into it. They may be the words of someone who may not steer. */
export function readOwnLines(body: string, name: Section): string {
  const [, signatures = '', content = ''] = patternOf(name).exec(normalised(body)) ?? [];
  const known = new Set(signatures.split('.'));
  const lines = content.split('\n').filter((line) => line.trim() === '' || known.has(signatureOf(line)));
  return lines.join('\n').trim();
}

/** Earlier releases put the checklist last, and a person may have deleted it. Only the banner comes before it. */
function withChecklistOnTop(text: string): string {
  const checklist = patternOf('checklist').exec(text);
  if (checklist && checklist.index < (patternOf('summary').exec(text)?.index ?? Infinity)) return text;
  const rest = text.replace(patternOf('checklist'), '');
  const banner = patternOf('banner').exec(rest);
  const top = banner ? banner.index + banner[0].length : 0;
  return paragraphs(rest.slice(0, top), checklist?.[0] ?? wrap('checklist', ''), rest.slice(top).trim());
}

/** Text outside the section stays where it is. Lines that a person put inside it move to just below it, and their ticks stay. */
export function withSection(body: string, name: Section, content: string): string {
  const text = name === 'checklist' ? withChecklistOnTop(normalised(body)) : normalised(body);
  const match = patternOf(name).exec(text);
  const summary = patternOf('summary').exec(text);
  if (!match && name === 'companions' && summary) {
    return paragraphs(text.slice(0, summary.index).trim(), wrap(name, content), text.slice(summary.index));
  }
  if (!match) return name === 'banner' ? paragraphs(wrap(name, content), text) : paragraphs(text, wrap(name, content));
  const [whole, signatures = '', old = ''] = match;
  const known = new Set([...signatures.split('.'), ...linesOf(content).map(signatureOf)]);
  const theirs = linesOf(old).filter((line) => !known.has(signatureOf(line)));
  const ticked = linesOf(old).filter((line) => !EMPTY_BOX.test(line) && known.has(emptyBoxSignatureOf(line)));
  return (
    text.slice(0, match.index) +
    paragraphs(wrap(name, content, name === 'summary' ? ticked.map(signatureOf) : []), theirs.join('\n')) +
    text.slice(match.index + whole.length)
  );
}

/** The numbered items that "do 2" refers to. */
export function readSuggestions(body: string): string[] {
  return [...readSection(body, 'suggestions').matchAll(/^\d+\. (.+)$/gm)].map((match) => match[1] ?? '');
}

export function renderSuggestions(heading: string, items: string[], noun: 'ticket' | 'task'): string {
  if (items.length === 0) return '';
  const list = items.map((item, index) => `${index + 1}. ${item}`).join('\n');
  return paragraphs(`## ${heading}`, list, `_Comment "make a ${noun} for 1" to queue one._`);
}
