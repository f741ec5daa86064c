// Finds by halving which pull requests conflict or fail together. It does nothing itself: it yields each attempt that
// it needs, and is sent the output if that failed, or null.
import type { Clash, ReadyPull, TrialCheck, TrialResult } from '../domain/trial.ts';
import { withLayersBelow } from './merge-order.ts';

/** A pair among 20 takes 12, and a set of five about 30. More means a check that fails at random. */
export const MAX_RUNS = 40;

type Layer = Pick<ReadyPull, 'pr' | 'below'>;

export interface Attempt {
  /** Both merge `prs` into the base, in this order. `check` then runs the check once. */
  action: 'merge' | 'check';
  prs: number[];
  /** An earlier result will not do. */
  isAfresh: boolean;
}

type Search<T> = Generator<Attempt, T, string | null>;

/** `order` has each layer of a stack after the one below it. */
export function* searchTogether(order: Layer[], hasCheck: boolean): Search<TrialResult> {
  // A conflict costs no run of the check, so all are found, and the check runs on what is left.
  const conflicts: Clash[] = [];
  let merged = order;
  while ((yield attemptOf('merge', merged, merged)) !== null) {
    const conflict = yield* narrow('merge', merged);
    if (!conflict) continue;
    conflicts.push(conflict);
    merged = merged.filter((pull) => !withLayersBelow(pull, order).some(({ pr }) => pr === conflict.prs.at(-1)));
  }
  const check: TrialCheck = hasCheck && merged.length > 0 ? yield* bounded(findFailure(merged)) : { state: 'not-run' };
  return { conflicts, merged: merged.map(({ pr }) => pr), check };
}

function* findFailure(order: Layer[]): Search<TrialCheck> {
  const all = attemptOf('check', order, order);
  if ((yield all) === null) return { state: 'passed' };
  // Afresh, since what fails may be the machine: a database that was up when the base last passed.
  const base = attemptOf('check', [], order, true);
  const output = (yield base) === null ? null : yield base;
  if (output !== null) return { state: 'fails-on-base', output };
  do {
    const clash = yield* narrow('check', order);
    if (clash) return { state: 'failed', ...clash, passing: all.prs.slice(0, all.prs.indexOf(clash.prs.at(-1) ?? 0)) };
  } while ((yield all) !== null);
  return { state: 'flaky' };
}

/**
 * Given that all of `order` fail and the base does not, finds the first one that makes those before it fail. Then it
 * finds the first that this one needs in order to fail, and so on. Null if a failure on the way was a flaky one.
 */
function* narrow(action: Attempt['action'], order: Layer[]): Search<Clash | null> {
  const needed: Layer[] = [];
  // These always fail together with `needed`.
  let suspects = order;
  for (;;) {
    // The numbers of suspects with which it passes and fails. The first one that is found may fail with none.
    let [passes, fails] = [needed.length === 1 ? -1 : 0, suspects.length];
    while (fails - passes > 1) {
      const half = needed.length === 0 ? halfOfPairs(passes, fails) : Math.floor((passes + fails) / 2);
      if ((yield attemptOf(action, [...needed, ...suspects.slice(0, half)], order)) === null) passes = half;
      else fails = half;
    }
    needed.push(...suspects.slice(0, fails).slice(-1));
    suspects = suspects.slice(0, Math.max(0, fails - 1));
    if (needed.length === 1 && suspects.length > 0) continue;

    // Nothing is blamed on the run that pointed at it.
    const blamed = attemptOf(action, needed, order, true);
    const output = yield blamed;
    if (output !== null) return { prs: blamed.prs, output };
    if ((yield attemptOf(action, [...needed, ...suspects], order, true)) === null) return null;
  }
}

/** The first n pull requests hold about n²/2 pairs. To halve the pairs, and not the list, saves a run in the worst case. */
function halfOfPairs(passes: number, fails: number): number {
  return Math.min(fails - 1, Math.round(Math.sqrt((passes ** 2 + fails ** 2) / 2)));
}

function attemptOf(action: Attempt['action'], pulls: Layer[], order: Layer[], isAfresh = false): Attempt {
  const included = new Set(pulls.flatMap((pull) => withLayersBelow(pull, order)));
  return { action, prs: order.filter((pull) => included.has(pull)).map(({ pr }) => pr), isAfresh };
}

/** Repeats no run without need, and gives up after `MAX_RUNS`. What has passed once counts as passing. */
function* bounded(search: Search<TrialCheck>): Search<TrialCheck> {
  const results = new Map<string, string | null>();
  let runs = 0;
  let firstFailure = '';
  let step = search.next();
  while (!step.done) {
    const key = step.value.prs.join();
    let result = results.get(key);
    if (result === undefined || (result !== null && step.value.isAfresh)) {
      if (runs++ === MAX_RUNS) return { state: 'unclear', output: firstFailure };
      result = yield step.value;
      results.set(key, result);
      firstFailure ||= result ?? '';
    }
    step = search.next(result);
  }
  return step.value;
}
