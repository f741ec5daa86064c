import { describe, expect, test } from 'vitest';
import type { PostedMarker } from '../../lib/domain/marker.ts';
import { plan } from '../../lib/plan/plan.ts';
import {
  check,
  draft,
  job,
  MINUTE,
  mark,
  moves,
  NOW,
  note,
  REVIEWED,
  ready,
  reason,
  recorded,
  type Scene,
  ticket,
  WORK,
  world,
} from './worlds.ts';

const unreviewed = [draft({ markers: [WORK] })];

describe.each([
  ['ci', { checks: [check('failed')] }],
  ['conflict', { mergeable: 'no' }],
] as const)('repairs of %s', (cause, fields) => {
  const repairs = (n: number) => Array.from({ length: n }, () => mark('repair', { cause }));
  const after = (...markers: PostedMarker[]) =>
    moves({ pulls: [draft({ ...(fields as object), markers: [...REVIEWED, ...markers] })] });

  test('end at three, with one parking note, until a person comments', () => {
    expect(after(...repairs(2))).toEqual([`repair ${cause}`]);
    expect(after(...repairs(3))).toEqual(['park']);
    expect(after(...repairs(3), mark('parked'))).toEqual([]);
    expect(after(...repairs(3), mark('parked'), mark('answer'))).toEqual([`repair ${cause}`]);
  });

  test('keep their count through a promotion only for CI', () => {
    expect(after(...repairs(3), mark('ready'))).toEqual([cause === 'ci' ? 'park' : 'repair conflict']);
  });
});

test.each([
  [{ failures: 2 }, ['review']],
  [{ failures: 3 }, ['park']],
  [{ interruptions: 9 }, ['review']],
  [{ interruptions: 10 }, ['park']],
  [{ failures: 1, lastEndedAt: NOW - 1 }, []],
  [{ failures: 1, lastEndedAt: NOW - MINUTE }, ['review']],
  [{ interruptions: 1, lastEndedAt: NOW }, ['review']],
  [{ interruptions: 9, lastEndedAt: NOW - 60 * MINUTE }, []],
  [{ spentUsd: 4.99 }, ['review']],
  [{ spentUsd: 5 }, ['park']],
])('with the record %j and a budget of $5 comes %j', (record, next) => {
  expect(moves({ pulls: unreviewed, local: recorded(record), policy: { ticketBudgetUsd: 5 } })).toEqual(next);
});

test('a new comment resets the attempts; one that could not be answered is answered by parking', () => {
  const scene = (done) => ({ pulls: [draft({ unanswered: [note()] })], local: { ...recorded({ failures: 3 }), done } });
  expect(moves(scene([]))).toEqual(['reply']);
  expect(plan(world(scene(['see:n1']))).chores).toContainEqual(expect.objectContaining({ comments: [note()] }));
});

test('a result that is paid for is posted first, even with the budget spent', () => {
  const local = recorded({ unfinished: job('fix'), spentUsd: 9 });
  expect(moves({ pulls: [draft({ unanswered: [note()] })], local, policy: { ticketBudgetUsd: 5 } })).toEqual(['fix']);
});

test.each<[string, Scene]>([
  ['could not be read', { pulls: [draft({ unreadable: 'HTTP 502' })] }],
  ['was closed', { pulls: [draft({ state: 'closed', closedAt: NOW })] }],
])('a result is not posted to a pull request that %s', (_name, scene) => {
  const local = recorded({ unfinished: job('author', 1, null) });
  expect(moves({ ...scene, tickets: [ticket(1, { columnKind: 'working' })], local })).toEqual([]);
});

test.each(['paused', 'cancelled', 'attached', 'parked'] as const)('a %s hold keeps everything off it', (kind) => {
  const local = recorded({ hold: { kind, at: 0 } });
  expect([moves({ pulls: [draft()], local }), moves({ tickets: [ticket(1)], local })]).toEqual([[], []]);
});

test('a blocked pull request shows its question, alerts once, and goes on after `retry`', () => {
  const pulls = [draft({ markers: [mark('blocked', { details: { question: 'Which `currency`?' } })] })];
  expect(reason({ pulls })).toBe('Which currency?');
  expect(moves({ pulls, policy: { notifies: true } })).toEqual(['notify']);
  expect(moves({ pulls, policy: { notifies: true }, local: { done: ['blocked:1:blocked'] } })).toEqual([]);
  expect(moves({ pulls, local: recorded({ retry: true }) })).toEqual(['resume']);
});

test('talking about a finding starts no work, and asking for a change does', () => {
  const after = (owes) => moves({ pulls: [draft({ markers: [mark('finding'), mark('answer', { owes })] })] });
  expect([after(false), after(true)]).toEqual([[], ['author']]);
});

test('replies per hour are capped', () => {
  const after = (age) => {
    const pull = ready({ unanswered: [note()] });
    const markers = [...pull.markers, mark('answer', { createdAt: NOW - age * MINUTE })];
    return moves({ pulls: [{ ...pull, markers }], policy: { repliesPerHour: 1 } });
  };
  expect([after(59), after(60)]).toEqual([[], ['reply']]);
});
