import fc from 'fast-check';
import { expect, test } from 'vitest';
import { limitBody } from '../../lib/plan/comments.ts';
import { folderOf } from '../../lib/plan/housekeeping.ts';
import { hasWord, head, oneLine, printable, tail } from '../../lib/text/format.ts';
import { bullets, fenced, plain, prose, quote } from '../../lib/text/markdown.ts';

const PIECES = ['<!--', '<', '!', '--', '-->', '🌙', ' opened by', '`', '```', '~~~', '\n', '\r', ' ', '@', 'ada'];
const MORE = ['\x1b[2J', '\x1b]0;title\x07', '\x1b', '\0', '\u202e', '![', '](x)', '<img ', '\\', '../', '$(id)'];
const hostile = fc.string({ unit: fc.constantFrom(...PIECES, ...MORE), maxLength: 20 });

function always(check: (text: string) => void) {
  const property = fc.property(hostile, (text) => void check(text));
  fc.assert(property, { seed: 1, numRuns: 500 });
}

test.each(Object.entries({ plain, prose, quote, fenced, bullets: (text) => bullets([text]) }))(
  '%s can forge no marker and no opening line, and holds no control character',
  (_name, render) => {
    always((text) => {
      expect(render(text)).not.toMatch(/<!-- 🌙|^🌙 opened by/mu);
      expect(render(text)).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u);
    });
  },
);

test('plain text is one line with no formatting of its own', () => {
  always((text) => expect(plain(text).replace(/\\./g, '')).not.toMatch(/[\n`*_[\]<>]|@\w/));
});

test('nothing inside a fence closes it', () => {
  always((text) => {
    const [fence, ...lines] = fenced(text).split('\n');
    expect(lines.findIndex((line) => line.includes(fence!))).toBe(lines.length - 1);
  });
});

test('every line of a quote is quoted', () => {
  always((text) => expect(quote(text)).not.toMatch(/^(?!>)/m));
});

test.each([
  ['notify someone', 'cc @ada', '@ada'],
  ['load an image', '![x](https://example.com/x.png)', '!['],
  ['write HTML', '<img src="x">', '<img'],
  ['hide what follows', 'a <!-- b', '<!--'],
  ['leave a fence open', '```\ncode', /^```/m],
  ['close an issue', 'Fixes #12', 'Fixes #12'],
  ['close a ticket', 'closes ENG-3', 'closes ENG-3'],
  ['complete a ticket', 'This implements ENG-3', 'implements ENG-3'],
  ['close a ticket by its link', 'Fixing [B2B-3](https://example.com)', 'Fixing ['],
  ['move a ticket', 'Part of ENG-3', 'of ENG-3'],
  ['pass for code behind an escaped backtick', '\\`<img src="x">`', '<img'],
  ['pass for code between unequal backticks', 'a ``<img src="x">` b', '<img'],
  ['pass for a fence with a backtick in its first line', '``` `\n<img src="x">\n```', '<img'],
])('prose cannot %s', (_name, text, danger) => {
  expect(prose(text)).not.toMatch(danger);
});

test.each(['**Bold**, a [link](https://example.com) and ada@example.com', 'Use `<b>` and `@x`', '```ts\n<b>@x\n```'])(
  'prose keeps %j as it is',
  (text) => {
    expect(prose(text)).toBe(text);
  },
);

test('a line for the terminal is one bounded line that redraws nothing', () => {
  always((text) => expect(oneLine(text, 12)).toMatch(/^[^\p{Cc}\u202e]{0,12}$/u));
  expect(printable('\x1b[31mred\x1b[0m\r\n\tnext')).toBe('red\n\tnext');
});

test("a branch's folder is one harmless name, and its own", () => {
  always((branch) => expect(folderOf(branch)).toMatch(/^[\w-]{7,47}$/));
  expect(folderOf('ada/fix')).not.toBe(folderOf('bob/fix'));
});

test('no cut leaves half an emoji', () => {
  const text = `a${'🎉'.repeat(6_000)}`;
  for (const cut of [head(text, 4), tail(text, 3), oneLine(text, 5), limitBody(text).body]) {
    expect([cut.includes('🎉'), cut.isWellFormed()]).toEqual([true, true]);
  }
});

test('a cut says so', () => {
  expect([head('abc', 3), head('abcde', 3), tail('abcde', 3)]).toEqual([
    'abc',
    'abc\n[cut: 2 more characters]',
    '[cut: 2 earlier characters]\ncde',
  ]);
});

test.each([
  ['Hey @Orchestrator, look', '@orchestrator', true],
  ['@orchestrators', '@orchestrator', false],
  ['@orchestrator-two', '@orchestrator', false],
  ['me@orchestrator.dev', '@orchestrator', false],
  ['ENG-12', 'ENG-1', false],
  ['ask c++ (bot)', 'c++ (bot)', true],
])('%j has the word %j: %s', (text, word, has) => {
  expect(hasWord(text, word)).toBe(has);
});
