import { expect, test } from 'vitest';
import { plan } from '../../lib/plan/plan.ts';
import { openProposals, withProposals } from '../../lib/plan/rule-proposals.ts';
import { MINUTE, NOW, ticket, world } from './worlds.ts';

const hoursAgo = (hours: number) => NOW - hours * 60 * MINUTE;

test.each([
  ['a new correction, and another pull request with one', { pulls: 2, latestAt: hoursAgo(1), lookedAt: 0 }, true],
  ['a look just over a day ago', { pulls: 2, latestAt: hoursAgo(1), lookedAt: hoursAgo(24) }, true],
  ['a look within the day', { pulls: 2, latestAt: hoursAgo(1), lookedAt: hoursAgo(23) }, false],
  ['corrections on one pull request', { pulls: 1, latestAt: hoursAgo(1), lookedAt: 0 }, false],
  ['no correction for a day', { pulls: 5, latestAt: hoursAgo(25), lookedAt: 0 }, false],
])('whether it looks for rules, given %s', (_, corrections, looks) => {
  expect(plan(world({ local: { corrections } })).jobs).toEqual(looks ? [{ kind: 'propose-rules' }] : []);
});

test('it waits for the other work, for six hours at most, and obeys a pause', () => {
  const kinds = (hours: number, paused = false) => {
    const corrections = { pulls: 2, latestAt: hoursAgo(hours), lookedAt: 0 };
    return plan(world({ tickets: [ticket(1)], local: { corrections, paused } })).jobs.map(({ kind }) => kind);
  };
  expect([kinds(1), kinds(7), kinds(7, true)]).toEqual([['author'], ['author', 'propose-rules'], []]);
});

const CORRECTIONS = [1, 1, 2, 3].map((pr, index) => {
  return { id: `c${index + 1}`, pr, url: `u${index + 1}`, author: 'ada', body: 'No', at: hoursAgo(40 - index * 10) };
});
const rulesOf = ({ proposals }) => proposals.map(({ rule }) => rule);

test('a proposal needs real comments on several pull requests', () => {
  const proposed = [
    { rule: 'Use\ncents.', comments: [1, 3, 99] },
    { rule: 'One pull request', comments: [1, 2] },
    { rule: 'Invented', comments: [4, 4, 5] },
  ];
  const comments = [expect.objectContaining({ url: 'u1', pr: 1 }), expect.objectContaining({ url: 'u3', pr: 2 })];
  expect(withProposals(proposed, CORRECTIONS, NOW).proposals).toEqual([{ rule: 'Use cents.', comments, at: NOW }]);
});

test('old comments alone bring no proposal back, and a new one replaces the proposal that it adds to', () => {
  const earlier = withProposals([{ rule: 'First', comments: [1, 3] }], CORRECTIONS.slice(0, 3), hoursAgo(15));
  const next = (comments: number[]) =>
    rulesOf(withProposals([{ rule: 'Second', comments }], CORRECTIONS, NOW, earlier));
  expect([next([1, 3]), next([1, 3, 4]), next([2, 4])]).toEqual([['First'], ['Second'], ['Second', 'First']]);
});

test('a proposal is shown until it is adopted, or for two weeks', () => {
  const proposals = [{ rule: 'Keep money in cents.', comments: [], at: NOW }];
  expect(openProposals(proposals, '- Be brief.', NOW)).toEqual(proposals);
  expect(openProposals(proposals, '- Keep money\r\n  in cents.', NOW)).toEqual([]);
  expect(openProposals(proposals, '', NOW + 15 * 24 * 60 * MINUTE)).toEqual([]);
});
