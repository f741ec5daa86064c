import { expect, test } from 'vitest';
import { type Health, problemsOf } from '../../lib/plan/problems.ts';
import { draft, MINUTE, NOW, type Scene, world } from './worlds.ts';

const HEALTHY: Health = {
  overdue: null,
  lastProbeAt: NOW - MINUTE,
  modelError: null,
  diskPauseUntil: null,
  storeProblem: null,
  webhookProblem: null,
  failedServers: [],
};
const problems = (scene: Scene, health: Partial<Health> = {}) => problemsOf([world(scene)], { ...HEALTHY, ...health });

const pulls = [1, 2, 3].map((number) => draft({ number, unreadable: 'GitHub: HTTP 502' }));
const modelError = { at: NOW - MINUTE, text: '529' };
const pause = (until: number) => ({ local: { pause: { cause: 'credit' as const, since: 0, until } } });
const late = { lastProbeAt: NOW - 3 * MINUTE };

test.each<[string, Scene, Partial<Health>, string[]]>([
  ['nothing is wrong', {}, {}, []],
  ['GitHub is down, and all that follows from it', { unreadable: 'GitHub: HTTP 502', pulls }, late, ['service']],
  ['a probe hangs', {}, late, ['probe']],
  ['the gate hangs, and so its probe is late', {}, { ...late, overdue: 'stuck' }, ['gate']],
  ['Claude fails', {}, { modelError }, ['model']],
  ['Claude failed long ago', {}, { modelError: { ...modelError, at: NOW - 180 * MINUTE } }, []],
  ['the error is the refusal that paused it', pause(NOW + MINUTE), { modelError }, ['account']],
  ['a pause has run out', pause(NOW), { modelError }, ['account-untried']],
  ['Claude fails after a pause', pause(NOW - 2 * MINUTE), { modelError }, ['model']],
  ['the day is spent', { policy: { dailyBudgetUsd: 1 }, local: { spentTodayUsd: 2 } }, {}, ['budget']],
  ['the disk is full, and so below its floor', { machine: { diskFull: 'full', freeDiskBytes: 0 } }, {}, ['disk']],
  [
    'two things are wrong',
    { machine: { freeDiskBytes: 0 } },
    { failedServers: ['a'], modelError },
    ['model', 'disk', 'mcp'],
  ],
])('each cause is listed once when %s', (_, scene, health, causes) => {
  expect(problems(scene, health).map(({ cause }) => cause)).toEqual(causes);
});

test('pull requests that cannot be read share one problem', () => {
  expect(problems({ pulls })).toMatchObject([{ text: '#1, #2 and #3 could not be read: GitHub: HTTP 502' }]);
});

test('Resume is offered only where it helps', () => {
  const full = { machine: { diskFull: 'full' } };
  const all = [
    problems(pause(NOW + 1)),
    problems(pause(NOW)),
    problems(full, { diskPauseUntil: NOW + 1 }),
    problems(full),
  ];
  expect(all.map(([first]) => first!.canResume)).toEqual([true, false, true, false]);
});
