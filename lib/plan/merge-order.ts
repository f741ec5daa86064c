import type { ReadyPull } from '../domain/trial.ts';

/** Two pull requests that each merge into the base, but not one after the other. */
export interface Conflict {
  prs: [number, number];
  files: string[];
}

export interface Merge {
  pr: number;
  /** It will conflict once these, which come before it, are merged. With none, it can be merged as it is. */
  after: number[];
}

/**
 * As many as can be merged untouched come first, and those that will need a repair last.
 * Within each group the best proven go first, then those with the fewest conflicts, then the smallest.
 * A layer of a stack never comes before the one below it.
 */
export function mergeOrder(
  pulls: Pick<ReadyPull, 'pr' | 'below' | 'caveats' | 'lines'>[],
  conflicts: Conflict[],
): Merge[] {
  const rivals = (pr: number): number[] =>
    conflicts.flatMap(({ prs: [a, b] }) => (a === pr ? [b] : b === pr ? [a] : []));
  const ranked = pulls
    .map((pull) => ({ ...pull, rivals: rivals(pull.pr) }))
    .sort((a, b) => a.caveats - b.caveats || a.rivals.length - b.rivals.length || a.lines - b.lines || a.pr - b.pr);
  const lowestFirst = new Set(ranked.flatMap((pull) => withLayersBelow(pull, ranked)));
  const clean: typeof ranked = [];
  const later: typeof ranked = [];
  for (const pull of lowestFirst) {
    const mustWait = clean.some(({ pr }) => pull.rivals.includes(pr)) || later.some(({ pr }) => pr === pull.below);
    (mustWait ? later : clean).push(pull);
  }
  const order = [...clean, ...later];
  return order.map((pull, index) => ({
    pr: pull.pr,
    after: order.slice(0, index).flatMap(({ pr }) => (pull.rivals.includes(pr) ? [pr] : [])),
  }));
}

/** A pull request and those of `pulls` that lie below it, lowest first. People can aim two at each other, so it stops at a repeat. */
export function withLayersBelow<T extends Pick<ReadyPull, 'pr' | 'below'>>(pull: T, pulls: T[]): T[] {
  const layers = new Set([pull]);
  for (const { below } of layers) {
    const lower = below && pulls.find(({ pr }) => pr === below);
    if (lower) layers.add(lower);
  }
  return [...layers].reverse();
}
