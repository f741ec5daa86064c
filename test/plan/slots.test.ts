import { expect, test } from 'vitest';
import { plan } from '../../lib/plan/plan.ts';
import { FRESH_RECORD } from '../../lib/plan/records.ts';
import { GB } from '../../lib/plan/slots.ts';
import {
  CLAIM,
  draft,
  job,
  MINUTE,
  mark,
  NOW,
  note,
  ready,
  running,
  type Scene,
  started,
  ticket,
  WORK,
  world,
} from './worlds.ts';

const tickets = [2, 3, 4, 5, 6].map((n) => ticket(n));
const agents = (...sizes: number[]) =>
  sizes.map((size, index) => running(job('review', 90 + index), { rssBytes: size * GB }));

test.each([
  [2.4, [], 0],
  [10, [], 4],
  [10, [0], 3],
  [10, [2.5], 4],
  [10, [9, 0.5], 3],
  [1, [0, 0], 0],
])('%d GB available, with agents of %j GB, starts %d at once', (available, sizes, free) => {
  const scene = { tickets, machine: { availableBytes: available * GB }, local: { running: agents(...sizes) } };
  expect(started(scene)).toHaveLength(free);
});

test('the sum behind the slots is shown, and stays out of the reason that is logged', () => {
  const at = (gb) => plan(world({ tickets, machine: { availableBytes: gb * GB }, local: { running: agents(1) } }));
  expect(at(3).slots.text).toBe('(3 GB available − 1.5 GB reserved for running agents) ÷ 2.5 GB per agent');
  expect(at(3).reason).toBe(at(2).reason);
});

test('LO_MAX_AGENTS counts those that run', () => {
  expect(started({ tickets, policy: { maxAgents: 3 }, local: { running: agents(0) } })).toHaveLength(2);
});

test.each<[string, Scene]>([
  ['paused by you', { local: { paused: true } }],
  ['usage limit', { local: { pause: { cause: 'usage', since: 0, until: NOW + 1 } } }],
  ['claude auth login', { local: { pause: { cause: 'login', since: 0, until: NOW + 1 } } }],
  ['out of credit', { local: { pause: { cause: 'credit', since: 0, until: NOW + 1 } } }],
  ['LO_DAILY_BUDGET_USD', { policy: { dailyBudgetUsd: 5 }, local: { spentTodayUsd: 5 } }],
  ['LO_DISK_FLOOR', { machine: { freeDiskBytes: GB } }],
  ['LO_LOAD_FACTOR', { policy: { loadFactor: 1.5 }, machine: { load: 6.1 } }],
])('"%s" starts no agent, while chores go on', (why, scene) => {
  const { jobs, chores, items } = plan(world({ tickets, pulls: [draft({ unanswered: [note()] })], ...scene }));
  expect(jobs).toEqual([]);
  expect(chores.map(({ kind }) => kind)).toContain('see');
  expect(items[0]?.reason).toContain(why);
});

test('once a pause has run out, one agent tries', () => {
  expect(started({ tickets, local: { pause: { cause: 'login', since: 0, until: NOW } } })).toEqual(['ENG-2']);
});

test('a pause is announced once', () => {
  const pause = { cause: 'usage', since: 7, until: NOW + 1 } as const;
  const alerts = (done) => plan(world({ policy: { notifies: true }, local: { pause, done } })).chores;
  expect(alerts([])).toMatchObject([{ kind: 'notify', alert: { event: 'paused' } }]);
  expect(alerts([alerts([])[0]!.once])).toEqual([]);
});

test('the usage ceiling stops new tickets only, and until the week resets', () => {
  const scene = (resetsAt) => ({
    tickets: [ticket(2)],
    pulls: [draft({ markers: [WORK] })],
    local: { quota: { weeklyUsed: 0.9, resetsAt } },
  });
  expect(started(scene(NOW + 1))).toEqual(['ENG-1']);
  expect(started(scene(NOW))).toEqual(['ENG-1', 'ENG-2']);
});

test('the cap on open pull requests counts those on their way', () => {
  const local = { running: [running(job('author', 9, null))] };
  expect(started({ tickets, pulls: [ready()], local, policy: { maxOpenPulls: 3 } })).toEqual(['ENG-2']);
});

test('three tickets that fail before they have any code keep the rest of the board from going the same way', () => {
  const parked = (number, marks = []) => draft({ number, markers: [...marks, mark('parked')] });
  const scene = (pulls, lastEndedAt = NOW) => {
    const failed = (failures) => ({ ...FRESH_RECORD, failures, lastEndedAt });
    return {
      pulls,
      tickets: [ticket(1, { claim: CLAIM }), ticket(9)],
      local: { records: { 'ENG-1': failed(1), 'ENG-2': failed(0), 'ENG-3': failed(0) } },
    };
  };
  const { jobs, items } = plan(world(scene([parked(2), parked(3)])));
  expect(jobs).toEqual([]);
  expect(items.at(-1)!.reason).toContain('ENG-2, ENG-3, ENG-1 failed before any code was pushed');

  expect(started(scene([parked(2)]))).toContain('ENG-9');
  expect(started(scene([parked(2), parked(3, [WORK])]))).toContain('ENG-9');
  expect(started(scene([parked(2), parked(3)], NOW - 13 * 60 * MINUTE))).toContain('ENG-9');
});
