import { expect, test } from 'vitest';
import { outcomeOf } from '../../lib/plan/outcomes.ts';
import { plan } from '../../lib/plan/plan.ts';
import { stopsOf, totalsByModel, totalsOf, withCosts } from '../../lib/plan/stats.ts';
import { draft, MINUTE, mark, NOW, ticket, world } from './worlds.ts';

/** "open a b:base" is three commits in a row, of which the last also merges `base`. */
function commitsOf(history: string) {
  const shas = history.split(' ').map((one) => one.split(':'));
  return shas.map(([sha, ...merged], index) => ({ sha, parents: [shas[index - 1]?.[0] ?? 'base', ...merged] }));
}

function ended(history: string, markers: object[], more: object = {}, comments: object[] = []) {
  const commits = commitsOf(history);
  const pull = draft({ state: 'merged', isDraft: false, closedAt: NOW, head: commits.at(-1).sha, markers, ...more });
  return outcomeOf(pull, commits, comments);
}

const work = (head: string, from = 'open') => mark('work', { head, from });
const fix = (head: string, from?: string) => mark('fix', { head, from });
const review = (head: string) => mark('review', { head });
const PUSHED = 'a person pushed to it';
const ASKED = 'changed after a comment or an edit of the ticket';

test.each([
  ['several commits in one push', 'open a b', [work('b')], null],
  [
    'our own fix and repair',
    'open a b c:base',
    [work('a'), fix('b', 'a'), mark('repair', { head: 'c', from: 'b' })],
    null,
  ],
  ['"Update branch", twice', 'open a m:base n:base', [work('a'), review('m')], null],
  ['a question that was answered', 'open a', [mark('blocked'), mark('answer'), work('a')], null],
  ['a change that was promised and never made', 'open a', [work('a'), mark('answer', { owes: true })], null],
  ['a rework', 'open a b', [work('a'), mark('answer', { owes: true }), work('b', 'a')], ASKED],
  ["a person's last commit", 'open a p', [work('a')], PUSHED],
  ["a person's commit under an update", 'open a p m:base', [work('a')], PUSHED],
  ["a person's commit under our fix", 'open a p b', [work('a'), fix('b', 'p')], PUSHED],
  ["a person's commit before ours", 'open p a', [work('a', 'p')], PUSHED],
  ["a person's commit that raced with our push", 'open p a m:p', [mark('work', { head: 'm' })], PUSHED],
  ['a squash by a person', 's', [work('a')], PUSHED],
  ['all of it written by a person', 'open p', [mark('parked')], PUSHED],
])('merged after %s', (_, history, markers, reason) => {
  expect(ended(history, markers)).toMatchObject({ outcome: reason ? 'reworked' : 'untouched', reason });
});

const said = (body: string, minutes: number, isOurs = false) => {
  return { id: body, body, createdAt: NOW - minutes * MINUTE, isOurs };
};
const QUESTION = [said('Why?', 30), said('Because.', 20, true)];

// A push names no start, and so gets a whole review, after any comment since the last review.
test.each([
  ['fix', 'a comment reached', [said('Use cents.', 15), said('Done.', 5, true)], ASKED],
  ['repair', 'a comment reached', [...QUESTION, said('Use cents.', 15)], ASKED],
  ['fix', 'followed the answer to a question', QUESTION, null],
  ['repair', 'followed an answer, and got thanks', [...QUESTION, said('Thanks!', 15), said('And?', 5)], null],
  ['advice', 'was handed no comment', [said('Why?', 15)], null],
])('merged after a push for %s that %s', (kind, _, comments, reason) => {
  const push = mark(kind, { head: 'b', judged: 'a', createdAt: NOW - 10 * MINUTE });
  expect(ended('open a b', [work('a'), push], {}, [...comments, said(push.id, 10, true)]).reason).toBe(reason);
});

test.each([
  [[], true, 'before any code'],
  [[work('a')], true, 'in draft'],
  [[work('a'), mark('disputed', { head: 'a' })], true, 'in dispute'],
  [[mark('blocked'), mark('answer', { createdAt: NOW + MINUTE })], true, 'blocked on a question'],
  [[work('a'), mark('ready')], false, 'ready'],
])('one that was closed says how far it had got by then (%#)', (markers, isDraft, reason) => {
  expect(ended('open a', markers, { state: 'closed', isDraft })).toMatchObject({ outcome: 'closed', reason });
});

test("only people's comments count, from the claim to the merge", () => {
  const origin = { ...draft().origin, since: NOW - 60 * MINUTE };
  const at = (minutes: number, isOurs = false) => ({ createdAt: NOW + minutes * MINUTE, isOurs });
  expect(ended('open a', [work('a')], { origin }, [at(-90), at(-30), at(-20, true), at(0), at(1)]).comments).toBe(2);
});

const closed = (pr: number, key: string, outcome: string, createdAt: number, closedAt: number) => {
  return { pr, key, label: key, outcome, createdAt, closedAt, readyAt: createdAt + 5, comments: pr, reason: 'ready' };
};
const job = (key: string, pr: number | null, kind: string, startedAt: number, costUsd: number, model = 'opus') => {
  return { key, pr, kind, startedAt, endedAt: startedAt + 10, costUsd, model };
};

test('each job is charged to one pull request, and a cost that is not known lowers no mean', () => {
  const pulls = withCosts(
    [
      closed(1, 'A', 'closed', 101, 150),
      closed(2, 'A', 'untouched', 201, 301),
      closed(3, 'B', 'reworked', 101, 401),
      closed(4, 'C', 'untouched', 1, 201),
    ],
    [
      job('A', null, 'author', 100, 1),
      job('B', null, 'author', 100, 16),
      job('C', 4, 'reply', 100, 64),
      job('A', 1, 'review', 120, 2),
      job('A', null, 'author', 200, 4, 'sonnet'),
      job('A', 2, 'review', 220, 8),
      job('A', null, 'author', 500, 32),
    ],
  );
  expect(pulls.map(({ costUsd, agentMs, model }) => [costUsd, agentMs, model])).toEqual([
    [3, 20, 'opus'],
    [12, 20, 'sonnet'],
    [16, 10, 'opus'],
    [null, null, null],
  ]);
  const perMerged = { comments: 3, costUsd: 14, agentMs: 15, toReadyMs: 5, toMergeMs: 200 };
  expect(totalsOf(pulls)).toEqual({ untouched: 2, reworked: 1, closed: 1, perMerged });
  expect(totalsByModel(pulls)).toMatchObject([
    { model: null, untouched: 1, perMerged: { costUsd: null } },
    { model: 'opus', untouched: 0, reworked: 1, closed: 1, perMerged: { costUsd: 16 } },
    { model: 'sonnet', untouched: 1, perMerged: { costUsd: 12 } },
  ]);
});

test('the rest is what was closed or is open, and no ticket that only waits', () => {
  const pulls = [draft({ number: 1, markers: [mark('parked')] }), draft({ number: 2, state: 'merged', closedAt: NOW })];
  expect(stopsOf([closed(9, 'ENG-9', 'closed', 1, 2)], plan(world({ pulls, tickets: [ticket(3)] })).items)).toEqual([
    { state: 'closed', where: 'ready', labels: ['ENG-9'] },
    { state: 'open', where: 'parked', labels: ['ENG-1'] },
  ]);
});
