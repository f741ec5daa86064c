import { expect, test } from 'vitest';
import { plan } from '../../lib/plan/plan.ts';
import { withPushBlock } from '../../lib/plan/push-blocks.ts';
import { check, draft, MINUTE, mark, NOW, REVIEWED, ticket, WORK, world } from './worlds.ts';

const pushBlock = (until: number, needsPerson = true) => ({
  reason: 'nothing can be pushed: no key',
  until,
  needsPerson,
});
const jobsOf = (scene) => plan(world(scene)).jobs.map(({ kind, label }) => `${kind} ${label}`);

test('what would refuse every ticket holds them all, with one alert, while reviews go on', () => {
  const pushBlocks = { 'new-tickets': pushBlock(NOW + 1), 'ENG-2': pushBlock(NOW + 1) };
  const pulls = [draft({ number: 1, markers: [WORK] }), draft({ number: 2, markers: [] })];
  const scene = { pulls, tickets: [ticket(3), ticket(4)], local: { pushBlocks }, policy: { notifies: true } };
  const { items, chores } = plan(world(scene));
  expect(jobsOf(scene)).toEqual(['review ENG-1']);
  expect(items.slice(1).map(({ reason }) => reason)).toEqual(Array(3).fill(expect.stringContaining('no key')));
  expect(chores.filter(({ kind }) => kind === 'notify' || kind === 'park')).toMatchObject([
    { alert: { event: 'paused' } },
  ]);
});

test('once its time is up, one ticket looks again', () => {
  const pushBlocks = { 'new-tickets': pushBlock(NOW - 1) };
  const tickets = [ticket(1), ticket(2)];
  const taking = (startedAt: number) => [
    { id: 'a', job: { kind: 'author', key: 'ENG-9', pr: null }, startedAt, rssBytes: 0 },
  ];
  expect(jobsOf({ tickets, local: { pushBlocks } })).toEqual(['author ENG-1']);
  expect(jobsOf({ tickets, local: { pushBlocks, running: taking(NOW) } })).toEqual([]);
  expect(jobsOf({ tickets, local: { pushBlocks, running: taking(NOW - MINUTE) } })).toEqual(['author ENG-1']);
});

test('a merge queue alerts nobody, and a block ends with the job that no longer finds it', () => {
  const { policy } = world();
  const pushBlocks = withPushBlock({}, 'ENG-1', { reason: 'queued', needsPerson: false }, policy, NOW);
  expect(plan(world({ local: { pushBlocks }, policy: { notifies: true } })).chores).toEqual([]);
  expect(pushBlocks['ENG-1']?.until).toBe(NOW + 10 * MINUTE);
  expect(withPushBlock(pushBlocks, 'ENG-1', null, policy, NOW)).toEqual({});
});

test("after a new title, the old run's failure is waited out, but not for ever", () => {
  const retitled = (createdAt: number) => {
    const markers = [...REVIEWED, mark('repair', { cause: 'ci', retitled: true, from: WORK.head, createdAt })];
    return { pulls: [draft({ markers, checks: [check('failed', { name: 'title' })] })] };
  };
  expect(plan(world(retitled(NOW - MINUTE)))).toMatchObject({
    jobs: [],
    items: [{ reason: expect.stringContaining('title was changed') }],
  });
  expect(jobsOf(retitled(NOW - 6 * MINUTE))).toEqual(['repair ENG-1']);
});
