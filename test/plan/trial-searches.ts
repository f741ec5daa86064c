import { type Attempt, searchTogether } from '../../lib/plan/trial-search.ts';

type Layer = { pr: number; below: number | null };

/** #1 to #n, none of them in a stack. */
export const unstacked = (length: number): Layer[] =>
  Array.from({ length }, (_, index) => ({ pr: index + 1, below: null }));

/** Plays a search to its end, and lists the runs of the check. */
export function search(order: Layer[], fails: (attempt: Attempt, run: number) => boolean, hasCheck = true) {
  const runs: number[][] = [];
  const steps = searchTogether(order, hasCheck);
  let step = steps.next();
  while (!step.done) {
    const { action, prs } = step.value;
    if (action === 'check') runs.push(prs);
    step = steps.next(fails(step.value, runs.length) ? `${action} of ${prs}` : null);
  }
  return { ...step.value, runs };
}

/** The check fails whenever all of `set` are merged. */
export const clashOf =
  (set: number[]) =>
  ({ action, prs }: Attempt): boolean =>
    action === 'check' && set.every((pr) => prs.includes(pr));

export const pairsAmong = (length: number): number[][] =>
  unstacked(length).flatMap(({ pr: later }) => unstacked(later - 1).map(({ pr }) => [pr, later]));
