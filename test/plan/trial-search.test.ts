import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeOrder } from '../../lib/plan/merge-order.ts';
import { MAX_RUNS } from '../../lib/plan/trial-search.ts';
import { clashOf, pairsAmong, search, unstacked } from './trial-searches.ts';

test('those that pass together take one run', () => {
  expect(search(unstacked(3), () => false)).toEqual({
    conflicts: [],
    merged: [1, 2, 3],
    check: { state: 'passed' },
    runs: [[1, 2, 3]],
  });
});

test('one pair among 20 is found in at most 12 runs, wherever it lies', () => {
  for (const pair of pairsAmong(20)) {
    const { check, runs } = search(unstacked(20), clashOf(pair));
    expect(check).toMatchObject({ state: 'failed', prs: pair, output: `check of ${pair}` });
    expect(runs.length, `${pair}`).toBeLessThanOrEqual(12);
  }
});

test('a base that fails by itself is blamed on no pull request', () => {
  const { check, runs } = search(unstacked(5), clashOf([]));
  expect([check.state, runs]).toEqual(['fails-on-base', [[1, 2, 3, 4, 5], [], []]]);
});

test('a flaky failure blames nobody', () => {
  expect(search(unstacked(9), ({ action }, run) => action === 'check' && run === 1).check).toEqual({ state: 'flaky' });
});

test('one flaky failure on the way does not lead the search astray', () => {
  for (const pair of pairsAmong(9)) {
    for (let flake = 2; flake <= 12; flake++) {
      const { check } = search(
        unstacked(9),
        (one, run) => clashOf(pair)(one) || (one.action === 'check' && run === flake),
      );
      expect(check, `run ${flake}`).toMatchObject({ state: 'failed', prs: pair });
    }
  }
});

test('it gives up when the runs are used up', () => {
  const { check, runs } = search(unstacked(30), ({ action, prs }) => action === 'check' && prs.length >= 25);
  expect([check.state, runs.length]).toEqual(['unclear', MAX_RUNS]);
});

test('with no check command, it only merges', () => {
  const result = search(unstacked(3), ({ prs }) => prs.includes(1) && prs.includes(2), false);
  expect(result).toMatchObject({ conflicts: [{ prs: [1, 2] }], merged: [1, 3], check: { state: 'not-run' }, runs: [] });
});

test('whatever the stacks and clashes, what it names clashes, has nothing to spare, and what it passes was seen to', () => {
  const prs = fc.integer({ min: 1, max: 10 });
  const sets = fc.array(fc.uniqueArray(prs, { minLength: 1, maxLength: 3 }), { maxLength: 3 });
  const pulls = fc.array(fc.record({ lines: fc.nat(9), down: fc.nat(25) }), { minLength: 10, maxLength: 10 });
  const property = fc.property(pulls, sets, sets, (given, conflicting, failing) => {
    const all = given.map(({ lines, down }, index) => ({
      pr: index + 1,
      lines,
      caveats: 0,
      below: down < index ? index - down : null,
    }));
    const order = mergeOrder(all, []).map(({ pr }) => all[pr - 1]);
    const holds = (clashes: number[][], set: number[]) =>
      clashes.some((clash) => clash.every((pr) => set.includes(pr)));
    const { conflicts, merged, check, runs } = search(order, ({ action, prs }) => {
      for (const [index, pr] of prs.entries()) expect([null, ...prs.slice(0, index)]).toContain(all[pr - 1].below);
      return holds(action === 'merge' ? conflicting : failing, prs);
    });
    const expectSmallest = (clashes: number[][], set: number[]) => {
      expect(holds(clashes, set)).toBe(true);
      const tops = set.filter((pr) => !set.some((other) => all[other - 1].below === pr));
      for (const top of tops)
        expect(
          holds(
            clashes,
            set.filter((pr) => pr !== top),
          ),
        ).toBe(false);
    };

    for (const conflict of conflicts) expectSmallest(conflicting, conflict.prs);
    expect(holds(conflicting, merged)).toBe(false);
    const isDropped = (pr: number | null) =>
      pr !== null && (conflicts.some(({ prs }) => prs.at(-1) === pr) || isDropped(all[pr - 1].below));
    expect(merged).toEqual(order.map(({ pr }) => pr).filter((pr) => !isDropped(pr)));
    expect(check.state).toBe(merged.length === 0 ? 'not-run' : holds(failing, merged) ? 'failed' : 'passed');
    if (check.state !== 'failed') return;
    expectSmallest(failing, check.prs);
    expect(runs).toContainEqual(check.passing);
    expect(holds(failing, check.passing)).toBe(false);
  });
  fc.assert(property, { seed: 15, numRuns: 200 });
});

test('a layer comes after the one below it, even if that must wait for a repair', () => {
  const pull = (pr: number, caveats: number, below: number | null = null) => ({ pr, caveats, below, lines: 1 });
  const pulls = [pull(1, 0), pull(2, 3), pull(3, 1, 2), pull(4, 2)];
  const order = (conflicts) => mergeOrder(pulls, conflicts).map(({ pr }) => pr);
  expect(order([])).toEqual([1, 2, 3, 4]);
  expect(order([{ prs: [1, 2], files: [] }])).toEqual([1, 4, 2, 3]);
});
