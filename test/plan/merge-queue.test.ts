import { expect, test } from 'vitest';
import type { Pull } from '../../lib/domain/pull.ts';
import { decideAgain, whyStop } from '../../lib/plan/decide-again.ts';
import { plan } from '../../lib/plan/plan.ts';
import { workOf } from '../../lib/plan/work-items.ts';
import { check, job, MINUTE, mark, moves, NOW, note, PROMOTED, ready, recorded, running, world } from './worlds.ts';

test.each<[string, Partial<Pull>]>([
  ['red CI', { checks: [check('failed')] }],
  ['a conflict', { mergeable: 'no' }],
  ['a change that is owed', { markers: [...PROMOTED, mark('answer', { owes: true })] }],
  ['a comment', { unanswered: [note()] }],
])('in the merge queue, %s waits until it is out', (_name, fields) => {
  const { jobs, chores } = plan(world({ pulls: [ready({ ...fields, isQueued: true })] }));
  expect([...jobs, ...chores].filter(({ kind }) => kind !== 'see')).toEqual([]);
  expect(moves({ pulls: [ready(fields)] })).toHaveLength(1);
});

test('a job whose pull request enters the queue is stopped, and may not push then or later', () => {
  const pull = ready({ isQueued: true });
  const scene = { pulls: [pull], local: { running: [running(job('fix'))] } };
  expect(moves(scene)).toEqual(['stop']);
  expect(whyStop(decideAgain(workOf(pull), world(scene)).step)).toContain('merge queue');
  expect(moves({ pulls: [pull], local: recorded({ unfinished: job('fix') }) })).toEqual([]);
});

test('one that the queue threw out is not reported as sound, unless it was promoted again since', () => {
  const objections = (at: number) =>
    plan(world({ pulls: [ready({ dequeued: { reason: 'failed_checks', at } })] })).items[0]!.objections;
  expect(objections(NOW)).toEqual(['it was removed from the merge queue (failed_checks)']);
  expect(objections(NOW - 500 * MINUTE)).toEqual([]);
});
