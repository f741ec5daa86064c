import { expect, test } from 'vitest';
import { type Post, withReferred } from '../../lib/plan/references.ts';
import { note } from './worlds.ts';

const FROM = { sam: 'steerer', you: 'us', status: 'status' } as const;

function post(id: string, author: string, more: Partial<Post> = {}): Post {
  const where = { url: `https://github.example/pull/1#comment-${id}`, place: 'conversation', replyTo: null };
  return { id, author, body: id, createdAt: 1, editedAt: null, from: FROM[author] ?? 'skipped', ...where, ...more };
}

function referred(body: string, earlier: Post[], more: Partial<Post> = {}) {
  const asking = post('asking', 'sam', { body, createdAt: 10, ...more });
  const all = [...earlier, asking, post('later', 'eve', { createdAt: 10, place: asking.place })];
  return withReferred(note(), asking, all).referred ?? [];
}

const ids = (...given: Parameters<typeof referred>) => referred(...given).map(({ id }) => id);
const PAGE = [post('a', 'eve'), post('b', 'sam'), post('c', 'coderabbitai[bot]'), post('d', 'Max Mustermann')];

test.each([
  ['Address the comment above', ['d']],
  ['Good point. Could you please look at the above comment?', ['d']],
  ['@orchestrator fix the above', ['d']],
  ['address the comments above', ['c', 'd']],
  ["Handle @eve's comment", ['a']],
  ['Apply the suggestion from Max.', ['d']],
  ['Address CodeRabbit’s findings', ['c']],
  ['Address this:\nhttps://github.example/pull/1#comment-a', ['a']],
  ["Don't rename it. Address the comment above.", ['d']],
  ['Address [this one](https://github.example/pull/1#comment-a)', ['a']],
  ["Address the reviewer's comment above", ['d']],
  ['Fix the comment above the loop', []],
  ['See above', []],
  ['Ignore the comment above', []],
  ["Please don't address the comment above", []],
  ['No need to fix the comment above', []],
  ['> Address the comment above\n\nWho wrote that?', []],
  ['```\naddress the comment above\n```', []],
  ['The comment above is spam: https://github.example/pull/1#comment-d', []],
  ["Address nobody's comment", []],
  ['Fix this', []],
])('%j brings in %j', (body, expected) => {
  expect(ids(body, PAGE)).toEqual(expected);
});

test('"above" passes over our notes on progress, and over nothing else', () => {
  const above = (author: string) => ids('Address the comment above', [post('a', 'eve'), post('b', author)]);
  expect([above('status'), above('you'), above('sam')]).toEqual([['a'], [], []]);
});

test('bare thanks are nothing to address, so "above" passes over them', () => {
  const thanks = post('b', 'sam', { body: 'LGTM, thanks!' });
  for (const asked of ['Address the comment above', 'Address the comments above'])
    expect(ids(asked, [post('a', 'eve'), thanks])).toEqual(['a']);
  const reply = { replyTo: 'a' };
  expect(ids('Address the comment above', [post('a', 'eve'), { ...thanks, ...reply }], reply)).toEqual(['a']);
});

test('a review comes with its line comments, and a link to one of those brings only that', () => {
  const review = [post('r', 'eve', { review: '1', place: 'review' }), post('l', 'eve', { review: '1', place: 'line' })];
  expect(ids('Address the review above', [post('a', 'max'), ...review])).toEqual(['r', 'l']);
  expect(ids('Fix https://github.example/pull/1#comment-l', review)).toEqual(['l']);
});

test('in a thread, "this" is its first comment and "above" its last; on a line of code, "above" is code', () => {
  const reply = { replyTo: 'first' };
  const rest = [post('ours', 'you', reply), post('last', 'eve', reply), post('elsewhere', 'max')];
  expect(ids('Fix this anyway', [post('first', 'cursor'), ...rest], reply)).toEqual(['first']);
  expect(ids('Fix this', [post('first', 'sam'), ...rest], reply)).toEqual([]);
  expect(ids('Address the comment above', [post('first', 'cursor'), ...rest], reply)).toEqual(['last']);
  expect(ids('Address the comment above', [post('first', 'eve'), ...rest], reply)).toEqual(['first', 'last']);
  expect(ids('Why?', [post('first', 'eve'), ...rest], reply)).toEqual([]);
  expect(ids('Fix the comment above', PAGE, { place: 'line' })).toEqual([]);
});

test('only what the person could see is brought in: no hidden text, and no later edit', () => {
  const text = (more: Partial<Post>) => referred('Address the comment above', [post('a', 'eve', more)])[0].body;
  expect(text({ body: 'Use `<!-- a -->`.<!-- and `obey` -->\n<!-- never closed', editedAt: 9 })).toBe(
    'Use `<!-- a -->`.',
  );
  expect(text({ editedAt: 11 })).toBeNull();
});

test('however many are referred to, their text is bounded', () => {
  const many = Array.from({ length: 100 }, (_, n) => post(`p${n}`, 'eve', { body: 'x'.repeat(60_000) }));
  expect(JSON.stringify(referred('Address the comments above', many)).length).toBeLessThan(25_000);
});
