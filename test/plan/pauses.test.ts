import { expect, test } from 'vitest';
import type { Pause } from '../../lib/domain/pause.ts';
import { pauseAfterAnswer, pauseAfterRefusal, settingOf } from '../../lib/plan/pauses.ts';
import { plan } from '../../lib/plan/plan.ts';
import { draft, MINUTE, moves, NOW, note, recorded, ticket, WORK, world } from './worlds.ts';

const settings = { LO_MODEL: 'opus', LO_REVIEW_MODEL: 'sonet' };
const model = { setting: 'LO_REVIEW_MODEL', name: 'sonet' };

test.each<[Partial<Pause>, string]>([
  [{ cause: 'spend-limit' }, 'raise it in the Claude Console'],
  [{ cause: 'organisation' }, 'use another key or login'],
  [{ cause: 'access' }, 'renew the subscription'],
  [{ cause: 'credit' }, 'buy more'],
  [{ cause: 'extra-usage' }, 'LO_EXTRA_USAGE=1'],
  [{ cause: 'model', model }, 'LO_REVIEW_MODEL is "sonet"'],
])('the pause %j starts nothing, and its alert says "%s"', (refusal, cure) => {
  const pause = { since: 0, until: NOW + 1, ...refusal } as Pause;
  const { jobs, chores } = plan(world({ tickets: [ticket(1)], policy: { notifies: true }, local: { pause } }));
  expect(jobs).toEqual([]);
  expect(chores).toMatchObject([{ alert: { event: 'paused', reason: expect.stringContaining(cure) } }]);
});

test('a model that no setting names comes from a label', () => {
  expect([settingOf('sonet', settings), settingOf('haiko', settings)]).toEqual([model, undefined]);
});

test("a wrong model for reviews stays one pause while the author's answers, until it answers or is corrected", () => {
  const { policy } = world();
  const pause = pauseAfterRefusal(undefined, { cause: 'model', model }, policy, NOW);
  const later = NOW + 10 * MINUTE;
  expect(pauseAfterAnswer(pause, 'opus', settings, later)).toBe(pause);
  expect(pauseAfterRefusal(pause, { cause: 'model', model }, policy, later).since).toBe(NOW);
  expect(pauseAfterAnswer(pause, 'sonet', settings, later)).toBeUndefined();
  expect(pauseAfterAnswer(pause, 'opus', { ...settings, LO_REVIEW_MODEL: 'sonnet' }, later)).toBeUndefined();
});

test('an obstacle parks at once, with its cure, and a new comment is another try', () => {
  const obstacle = { reason: 'It was denied', detail: 'Write: .npmrc', cure: 'Write it yourself.' };
  const local = recorded({ obstacle });
  const { jobs, chores } = plan(world({ pulls: [draft({ markers: [WORK] })], local }));
  expect(jobs).toEqual([]);
  expect(chores).toContainEqual(expect.objectContaining({ kind: 'park', ...obstacle }));
  expect(moves({ pulls: [draft({ unanswered: [note()] })], local })).toEqual(['reply']);
});
