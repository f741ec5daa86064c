import { expect, test } from 'vitest';
import { problemOf } from '../../lib/plan/broken.ts';
import { hostOf } from '../../lib/plan/distribute.ts';
import { SET_UP } from '../../lib/plan/push-blocks.ts';
import { NOW, world } from './worlds.ts';

const broken = (repoName: string, unreadable: string) => ({
  ...world({ policy: { repoName }, unreadable }),
  isBroken: true,
});

test("a token that every repository shares is the gate's problem, and not one more for each of them", () => {
  const worlds = [broken('shop', 'HTTP 401'), broken('api', 'HTTP 401'), broken('web', 'HTTP 404')];
  expect(worlds.map((one) => problemOf(one, worlds))).toEqual([null, null, 'HTTP 404']);
});

test('an outage that stops them all is told apart from the fault of the first', () => {
  const worlds = [broken('shop', 'HTTP 404'), world({ policy: { repoName: 'api' }, unreadable: 'Linear: HTTP 401' })];
  expect(hostOf(worlds).unreadable).toBe('Linear: HTTP 401');
  expect(worlds.map((one) => problemOf(one, worlds))).toEqual(['HTTP 404', null]);
});

test('a set-up that failed is no longer reported once no author has tried it again', () => {
  const problemUntil = (until: number) => {
    const one = world({
      policy: { repoName: 'api' },
      local: { pushBlocks: { [SET_UP]: { reason: 'It fails', needsPerson: true, until } } },
    });
    return problemOf(one, [one]);
  };
  expect([problemUntil(NOW + 1), problemUntil(NOW)]).toEqual(['It fails', null]);
});
