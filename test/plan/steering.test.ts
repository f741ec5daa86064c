import { describe, expect, test } from 'vitest';
import { plan } from '../../lib/plan/plan.ts';
import {
  draft,
  job,
  MINUTE,
  moves,
  NOW,
  note,
  person,
  ready,
  recorded,
  running,
  type Scene,
  ticket,
  ticketNote,
  world,
} from './worlds.ts';

const elsewhere = ticket(1, { columnKind: 'elsewhere' });
const closed = draft({ state: 'closed', closedAt: NOW - MINUTE });

describe('a running agent', () => {
  test('is handed a comment once if it is writing code, and never if it is reviewing', () => {
    const during = (kind, done: string[] = []) =>
      moves({ pulls: [draft({ unanswered: [note()] })], local: { running: [running(job(kind))], done } });
    expect([during('author'), during('author', ['hand-in:job-ENG-1:n1']), during('review')]).toEqual([
      ['hand-in'],
      [],
      [],
    ]);
  });

  describe.each([1, null])('that started with pull request %s', (pr) => {
    test.each<[string, Scene]>([
      ['the pull request is closed', { pulls: [closed], tickets: [ticket(1, { columnKind: 'working' })] }],
      ['the ticket is cancelled', { pulls: [draft()], tickets: [ticket(1, { columnKind: 'cancelled' })] }],
      ['the ticket is given away', { pulls: [draft()], tickets: [ticket(1, { assignee: person('eve') })] }],
    ])('is told once to stop when %s', (_name, scene) => {
      const told = (stopping) => moves({ ...scene, local: { running: [running(job('author', 1, pr), { stopping })] } });
      expect([told(false), told(true)]).toEqual([['stop'], []]);
    });
  });

  test('goes on when an earlier pull request of its ticket was closed before it started', () => {
    const local = { running: [running(job('author', 1, null), { startedAt: NOW })] };
    expect(moves({ pulls: [closed], tickets: [ticket(1)], local })).toEqual([]);
  });
});

test.each(['open', 'merged', 'closed'] as const)('a comment is seen once, and answered, when %s', (state) => {
  const pulls = [ready({ state, unanswered: [note()] })];
  const seen = (done) => plan(world({ pulls, local: { done } })).chores.filter(({ kind }) => kind === 'see').length;
  expect([moves({ pulls }), seen([]), seen(['see:n1'])]).toEqual([['reply'], 1, 0]);
});

test.each<[string, Scene, string[]]>([
  [
    'a comment on a ticket that we work',
    { pulls: [ready()], unanswered: [ticketNote(1, { hasTrigger: true })] },
    ['reply'],
  ],
  ['a comment from before we took it', { pulls: [ready()], unanswered: [ticketNote(1, { createdAt: 1 })] }, []],
  [
    'a call after the close',
    { pulls: [closed], unanswered: [ticketNote(1, { hasTrigger: true, createdAt: NOW })] },
    ['desk'],
  ],
  [
    'what was said on a ticket that was given away, once our pull request is closed',
    { pulls: [closed], unanswered: [ticketNote(1, { createdAt: NOW - 2 * MINUTE, assignee: 'eve' })] },
    [],
  ],
  [
    'the same on a ticket that is still ours',
    { pulls: [closed], unanswered: [ticketNote(1, { createdAt: NOW - 2 * MINUTE })] },
    ['reply'],
  ],
  ['a call on any ticket', { unanswered: [ticketNote(1, { hasTrigger: true })] }, ['desk']],
  ['two calls, one at a time', { unanswered: [1, 2].map((n) => ticketNote(n, { hasTrigger: true })) }, ['desk']],
  ['a comment that does not call', { unanswered: [ticketNote(1)] }, []],
  ['the same with LO_ANSWER=all', { unanswered: [ticketNote(1)], policy: { answer: 'all' } }, ['desk']],
  ['a call with LO_ANSWER=off', { unanswered: [ticketNote(1, { hasTrigger: true })], policy: { answer: 'off' } }, []],
  [
    'a call from before the first start',
    { unanswered: [ticketNote(1, { hasTrigger: true })], policy: { deskSince: NOW } },
    [],
  ],
  [
    'the trigger word in a ticket that is taken anyway',
    { tickets: [ticket(1)], unanswered: [ticketNote(1, { place: 'ticket-text', hasTrigger: true })] },
    ['author'],
  ],
  [
    'the same while its pull request is being opened, and neither it nor the claim is in sight',
    {
      unanswered: [ticketNote(1, { place: 'ticket-text', hasTrigger: true })],
      local: { running: [running(job('author', 1, null))] },
    },
    [],
  ],
  [
    'a comment on a ticket that was parked without a pull request',
    { tickets: [elsewhere], unanswered: [ticketNote(1)], local: recorded({ hold: { kind: 'parked', at: 0 } }) },
    ['desk'],
  ],
])('who answers %s', (_name, scene, next) => {
  expect(moves(scene)).toEqual(next);
});

test('the desk answers the oldest call first', () => {
  const unanswered = [
    ticketNote(1, { hasTrigger: true }),
    ticketNote(2, { hasTrigger: true, createdAt: NOW - 2 * MINUTE }),
  ];
  expect(plan(world({ unanswered })).jobs).toMatchObject([{ comment: { label: 'ENG-2' } }]);
});

test('a ticket on which every answer is answered uses up its own replies, and holds up no other', () => {
  const scene = { policy: { repliesPerHour: 2 }, local: { repliedOn: ['ENG-1', 'ENG-1', 'ENG-2'] } };
  const calls = [1, 2].map((n) => ticketNote(n, { hasTrigger: true }));
  expect(moves({ ...scene, pulls: [ready()], unanswered: [ticketNote(1)] })).toEqual([]);
  expect(moves({ ...scene, unanswered: [calls[0]] })).toEqual([]);
  expect(plan(world({ ...scene, unanswered: calls })).jobs).toMatchObject([{ comment: { label: 'ENG-2' } }]);
});
