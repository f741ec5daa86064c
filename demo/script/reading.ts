// What the scripted model can tell from a prompt.
import type { Turn } from '../model/index.ts';

const HEADINGS = {
  author: '# Write the change',
  review: '# Review the change',
  recheck: '# Re-check the change',
  check: '# Fix the failing check',
  scan: '# Take out what must not be pushed',
  refused: '# Change what the repository refuses',
  fix: '# Fix what the review found',
  advice: "# Judge the review bots' findings",
  conflict: '# Resolve the conflict',
  ci: '# Repair red CI',
  page: '# Repair the page whose screenshot failed',
  reply: '# Answer the comments',
  desk: '# Answer on a ticket',
  rules: '# Propose rules',
};

/** `rework` is an author's turn that an answer promised. `other` is no job's prompt: a subagent's task, say. */
export type Part = keyof typeof HEADINGS | 'rework' | 'other';

export function partOf(turn: Turn): Part {
  const [part = 'other'] = Object.entries(HEADINGS).find(([, heading]) => turn.prompt.startsWith(heading)) ?? [];
  return part === 'author' && blocksOf(turn, 'promised').length > 0 ? 'rework' : (part as Part);
}

export function blocksOf({ prompt }: Turn, name: string): string[] {
  const blocks = prompt.matchAll(new RegExp(`^<(${name}-[0-9a-f]{8})>\\n(.*?)\\n</\\1>$`, 'gms'));
  return [...blocks].map(([, , text = '']) => text);
}

export function ticketOf(turn: Turn): { label: string; title: string } {
  const [, label = '', title = ''] = /^(?:(\S+): )?(.*)/.exec(blocksOf(turn, 'ticket')[0] ?? '') ?? [];
  return { label, title };
}

/** The words of each comment that is to be answered, without the line that names its author. */
export function commentsOf(turn: Turn): string[] {
  return blocksOf(turn, 'comment').map((text) => text.replace(/^.*\n/, '').replace(/^ {2}/gm, ''));
}

/** The ids of the findings that are to be answered or ruled on. */
export function openFindingsOf(turn: Turn): number[] {
  return [...(blocksOf(turn, 'open-findings')[0] ?? '').matchAll(/^Finding (\d+) /gm)].map(([, id]) => Number(id));
}

export function concernsOf(turn: Turn): string[] {
  return blocksOf(turn, 'concerns')[0]?.split('\n') ?? [];
}
