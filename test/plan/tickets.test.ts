import { expect, test } from 'vitest';
import {
  CLAIM,
  check,
  draft,
  job,
  mark,
  moves,
  NOW,
  note,
  PROMOTED,
  person,
  ready,
  reason,
  running,
  type Scene,
  started,
  ticket,
  WORK,
} from './worlds.ts';

const backlog = { columnKind: 'backlog', column: 'Backlog' } as const;

test('tickets go by tier, then priority with "none" last, then age', () => {
  const tickets = [
    ticket(1, { assignee: null, priority: 1 }),
    ticket(2, { assignee: person('bob'), priority: 1 }),
    ticket(3, { priority: 0 }),
    ticket(5, { priority: 4 }),
    ticket(4, { priority: 4 }),
    ticket(6, { priority: 1 }),
  ];
  const order = ['ENG-6', 'ENG-4', 'ENG-5', 'ENG-3', 'ENG-2', 'ENG-1'];
  expect(started({ tickets, policy: { allowUnassigned: true } })).toEqual(order);
});

test.each([
  [{ assignee: person('eve') }, 'assigned to eve, who is not in LO_TIER1 or LO_TIER2'],
  [{ assignee: null }, 'unassigned, and LO_ALLOW_UNASSIGNED is off'],
  [backlog, 'the ticket is in Backlog'],
  [{ columnKind: 'working', column: 'In Progress' }, 'the ticket is in In Progress'],
  [{ columnKind: 'cancelled', column: 'Canceled' }, 'the ticket is in Canceled'],
  [{ archived: true }, 'the ticket is archived'],
  [{ blockedBy: ['ENG-7'] }, 'blocked by ENG-7'],
])('a ticket with %j is left alone: %s', (fields, why) => {
  const scene = { tickets: [ticket(1, fields as object)] };
  expect([moves(scene), reason(scene)]).toEqual([[], why]);
});

test('Backlog is taken only when Todo has nothing to take', () => {
  const taken = (todo) => started({ tickets: [ticket(1, backlog), todo], policy: { allowBacklog: true } });
  expect(taken(ticket(2))).toEqual(['ENG-2']);
  expect(taken(ticket(2, { blockedBy: ['ENG-7'] }))).toEqual(['ENG-1']);
});

test('a claim that was cut short is finished before any new ticket', () => {
  const tickets = [ticket(1, { priority: 1 }), ticket(2, { columnKind: 'working', claim: CLAIM })];
  expect(started({ tickets })).toEqual(['ENG-2', 'ENG-1']);
});

test.each<[string, Scene]>([
  ['was dragged back to Todo with its pull request open', { pulls: [draft({ checks: [check('running')] })] }],
  ["is named by a person's branch", { otherPulls: [{ number: 9, branch: 'eve/eng-1-fix', title: 'Fix' }] }],
  ["is named by a person's title", { otherPulls: [{ number: 9, branch: 'fix', title: '[ENG-1] Fix' }] }],
  ['has a worker', { local: { running: [running(job('author', 1, null))] } }],
])('no second pull request for a ticket that %s', (_name, scene) => {
  expect(moves({ tickets: [ticket(1)], ...scene })).toEqual([]);
});

test('a pull request for ENG-12 does not hold ENG-1', () => {
  const otherPulls = [{ number: 9, branch: 'eng-12', title: 'ENG-12' }];
  expect(started({ tickets: [ticket(1)], otherPulls })).toEqual(['ENG-1']);
});

test('work goes: comments, oldest first; ready ones that went bad; drafts; new tickets', () => {
  const wentBad = [...PROMOTED, mark('draft', { draftToggles: 1, cause: 'conflict' })];
  const pulls = [
    draft({ number: 2, markers: [WORK] }),
    draft({ number: 3, markers: wentBad, draftToggles: 2, mergeable: 'no' }),
    ready({ number: 4, unanswered: [note('new', { createdAt: NOW - 10 })] }),
    ready({ number: 5, unanswered: [note('old', { createdAt: NOW - 20 })] }),
  ];
  expect(started({ tickets: [ticket(1)], pulls })).toEqual(['ENG-5', 'ENG-4', 'ENG-3', 'ENG-2', 'ENG-1']);
});

test('the ticket follows a promotion once, so dragging it back sticks', () => {
  const scene = { pulls: [ready()], tickets: [ticket(1, { columnKind: 'working' })] };
  expect(moves(scene)).toEqual(['move-ticket']);
  expect(moves({ ...scene, local: { done: ['move:1:1'] } })).toEqual([]);
  expect(moves({ ...scene, policy: { hasReviewColumn: false } })).toEqual([]);
});
