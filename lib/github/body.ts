import { type Checklist, checklistDigest, EVIDENCE_NAMES, type Evidence } from '../plan/evidence.ts';
import { digest, head } from '../text/format.ts';
import { paragraphs, plain } from '../text/markdown.ts';

/** The parts of a body that are ours, with their share of the 65,536 characters that GitHub allows. */
const SECTIONS = { banner: 8_000, summary: 24_000, screenshots: 6_000, suggestions: 8_000, checklist: 3_000 };

export type Section = keyof typeof SECTIONS;

/** Ticking a box is not writing. */
const signatureOf = (line: string): string => digest(line.trim().replace(/^- \[[ xX]\]/, '- [ ]'), 4);

const linesOf = (text: string): string[] => text.split('\n').filter((line) => line.trim() !== '');

const patternOf = (name: Section): RegExp =>
  new RegExp(`^<!-- 🌙 begin:${name} ([0-9a-f.]*) ?-->\\n([\\s\\S]*?)^<!-- 🌙 end:${name} -->`, 'mu');

const normalised = (body: string): string => body.replaceAll('\r\n', '\n');

/** The opening marker lists a signature of each line that we wrote, so that a person's lines can be told from ours. */
function wrap(name: Section, text: string): string {
  const content = head(text, SECTIONS[name]);
  const signatures = [...new Set(linesOf(content).map(signatureOf))].join('.');
  return `<!-- 🌙 begin:${name} ${signatures} -->\n${content ? `\n${content}\n\n` : ''}<!-- 🌙 end:${name} -->`;
}

export function newBody(opening: string, summary: string): string {
  const rest = (['screenshots', 'suggestions', 'checklist'] as const).map((name) => wrap(name, ''));
  return paragraphs(wrap('banner', ''), opening, wrap('summary', summary), ...rest);
}

export function readSection(body: string, name: Section): string {
  return patternOf(name).exec(normalised(body))?.[2]?.trim() ?? '';
}

/** Text outside the section stays where it is. Lines that a person put inside it move to just below it. */
export function withSection(body: string, name: Section, content: string): string {
  const text = normalised(body);
  const match = patternOf(name).exec(text);
  if (!match) return name === 'banner' ? paragraphs(wrap(name, content), text) : paragraphs(text, wrap(name, content));
  const [whole, signatures = '', old = ''] = match;
  const known = new Set([...signatures.split('.'), ...linesOf(content).map(signatureOf)]);
  const theirs = linesOf(old).filter((line) => !known.has(signatureOf(line)));
  return (
    text.slice(0, match.index) +
    paragraphs(wrap(name, content), theirs.join('\n')) +
    text.slice(match.index + whole.length)
  );
}

export function renderChecklist(checklist: Checklist): Record<'banner' | 'checklist', string> {
  const lines = Object.entries(checklist.evidence).map(
    ([name, { holds, text }]) =>
      `- [${holds ? 'x' : ' '}] **${EVIDENCE_NAMES[name as keyof Evidence]}**: ${plain(text).replaceAll('\\_', '_')}`,
  );
  return {
    banner: checklist.banner ? `> [!IMPORTANT]\n${checklist.banner.replace(/^/gm, '> ')}` : '',
    checklist: paragraphs(`## Evidence <!-- 🌙 shows:${checklistDigest(checklist)} -->`, lines.join('\n')),
  };
}

export function shownChecklist(body: string): string | null {
  return /<!-- 🌙 shows:(\w+) -->/u.exec(body)?.[1] ?? null;
}

/** The numbered items that "do 2" refers to. */
export function readSuggestions(body: string): string[] {
  return [...readSection(body, 'suggestions').matchAll(/^\d+\. (.+)$/gm)].map((match) => match[1] ?? '');
}

export function renderSuggestions(heading: string, items: string[]): string {
  if (items.length === 0) return '';
  const list = items.map((item, index) => `${index + 1}. ${item}`).join('\n');
  return paragraphs(`## ${heading}`, list, '_Comment "make a ticket for 1" to queue one._');
}
