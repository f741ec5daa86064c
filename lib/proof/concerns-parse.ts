import { ASSERTION, LANGUAGES } from './concerns-languages.ts';

/** A test, a suite of tests, or a whole file. */
export interface Block {
  kind: 'test' | 'suite' | 'file';
  name: string;
  /** What follows the name, without comments. */
  body: string;
  /** The line of each assertion. */
  assertions: string[];
  /** Its own marks, not those of the blocks inside it. `maybe-skipped` depends on a condition. */
  marks: ('skipped' | 'maybe-skipped' | 'focused')[];
}

type Placed = Block & { start: number; end: number };

/** A longer line is data or minified code, on which the patterns would take minutes. */
const MAX_LINE = 1_000;
/** Enough to tell assertions apart. */
const ASSERTION_LENGTH = 200;

const blank = (text: string): string => text.replace(/[^\n]/g, ' ');

/** Finds tests by patterns and indentation, with no parser. The first block is the file. */
export function parseTests(path: string, source: string): [Block, ...Block[]] {
  const text = source
    .split('\n')
    .map((line) => line.slice(0, MAX_LINE))
    .join('\n');
  const language = LANGUAGES.find(({ files }) => files.test(path));
  let code = text;
  let bare = text;
  if (language) {
    code = text.replace(language.literals, (match, comment) => (comment ? blank(match) : match));
    bare = text.replace(language.literals, (match, comment) =>
      comment ? blank(match) : `${match[0]}${blank(match.slice(1, -1))}${match.at(-1)}`,
    );
  }
  const matches = (pattern?: RegExp): RegExpExecArray[] => (pattern ? [...bare.matchAll(pattern)] : []);
  const declared = (kind: 'test' | 'suite'): Placed[] =>
    matches(language?.[kind]).map(({ index: start, indices }) => {
      const [from, to] = indices?.groups?.name ?? [start, start];
      const end = endOfBlock(bare, start, to);
      const name = code.slice(from, to).replace(/^['"`]|['"`]$/g, '');
      return { kind, name, body: code.slice(to, end), assertions: [], marks: [], start, end };
    });

  const file: Placed = { kind: 'file', name: '', body: code, assertions: [], marks: [], start: 0, end: code.length };
  const blocks = [...declared('suite'), ...declared('test')].sort((a, b) => a.start - b.start);
  const around = (index: number): Block => blocks.findLast(({ start, end }) => start <= index && index < end) ?? file;
  const skip = ({ groups }: RegExpExecArray): Block['marks'][number] => (groups?.maybe ? 'maybe-skipped' : 'skipped');

  for (const match of matches(language?.skipsNext))
    blocks.find(({ start }) => start > match.index)?.marks.push(skip(match));
  for (const match of matches(language?.skipsThis)) around(match.index).marks.push(skip(match));
  for (const { index } of matches(language?.focuses)) around(index).marks.push('focused');
  for (const { index } of matches(ASSERTION)) {
    const [line = ''] = code.slice(index, index + ASSERTION_LENGTH).split('\n');
    for (const block of new Set([file, around(index)])) block.assertions.push(line.trim());
  }
  return [file, ...blocks];
}

/** Where the next line starts that is indented no deeper than the declaration, and does not merely close it. */
function endOfBlock(code: string, start: number, afterName: number): number {
  const lineStart = code.lastIndexOf('\n', start) + 1;
  const indent = code.slice(lineStart, afterName).search(/\S/);
  const next = new RegExp(`\\n[ \\t]{0,${Math.max(indent, 0)}}[^\\s)\\]{}'"\`]`, 'g');
  next.lastIndex = afterName;
  return next.exec(code)?.index ?? code.length;
}
