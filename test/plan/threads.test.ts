import { expect, test } from 'vitest';
import { draft, HEAD, mark, moves, REVIEWED } from './worlds.ts';

const THREAD = { id: '7', path: 'src/cart.js', url: 'https://github.example/7', latest: ['line-7'] };
const PROMISE = mark('answer', { acks: ['line-7'], fixes: ['line-7'], owes: true });
const RESOLVED = mark('resolved', { comments: ['line-7'] });
const work = () => mark('work');
const look = (kind = 'review', findings = [], verdict = 'approve') =>
  mark(kind, { verdict, findings: findings.length, details: { review: { summary: '', concerns: [], findings } } });
const finding = (severity: string, where: string) => [{ id: 1, severity, where, problem: 'Wrong.' }];
const FIXED = [...REVIEWED, PROMISE, work(), look()];
const leftStanding = (severity: string, where: string) => [
  ...[PROMISE, work(), look('review', finding(severity, where))],
  ...[mark('fix', { from: HEAD }), look('recheck', finding(severity, where))],
];

const resolves = (markers, more = {}) =>
  moves({ pulls: [draft({ markers, threads: [THREAD], ...more })] }).includes('resolve-threads');

test.each([
  ['a promise was kept, and approved', FIXED],
  ['a push names it, and the re-check agrees', [...REVIEWED, mark('fix', { fixes: ['line-7'] }), look('recheck')]],
  ['a minor finding is left in another file', leftStanding('minor', 'src/money.js:1')],
])('a thread is resolved when %s', (_, markers) => {
  expect(resolves(markers)).toBe(true);
});

test.each([
  ['the answer disagreed', [mark('answer', { acks: ['line-7'] }), work(), look()]],
  ['an earlier release made the promise', [mark('answer', { acks: ['line-7'], owes: true }), work(), look()]],
  ['the change is still owed', [...REVIEWED, PROMISE]],
  ['nobody has reviewed the change', [...REVIEWED, PROMISE, work()]],
  ['the approval came before the fix', [...REVIEWED, mark('fix', { fixes: ['line-7'] })]],
  ['the reviewer could not verify it', [PROMISE, work(), look('review', [], 'unverified')]],
  ['the fix pass is still to come', [PROMISE, work(), look('review', finding('minor', 'src/money.js:1'))]],
  ['a blocking finding is in dispute', leftStanding('blocking', 'src/money.js:1')],
  ['that was waived', [...leftStanding('blocking', 'src/money.js:1'), mark('waived', { details: { waivedBy: 'a' } })]],
  ['a minor finding is left in its file', leftStanding('minor', 'src/cart.js:3')],
  ['it was resolved once, so that a person must have reopened it', [...FIXED, RESOLVED]],
])('a thread stays open when %s', (_, markers) => {
  expect(resolves(markers)).toBe(false);
});

test('a thread stays open after a further word in it, or a push that nobody has reviewed', () => {
  expect(resolves(FIXED, { threads: [{ ...THREAD, latest: ['line-9'] }] })).toBe(false);
  expect(resolves(FIXED, { head: 'theirs' })).toBe(false);
});

test('a reopened thread is resolved again for another change', () => {
  const again = [...FIXED, RESOLVED, { ...PROMISE, fixes: ['line-9'] }, work(), look()];
  expect(resolves(again, { threads: [{ ...THREAD, latest: ['line-9'] }] })).toBe(true);
});
