// Stacks: a layer is a pull request that starts from another of ours, and aims at its branch.
import type { Pull, StackLink } from '../domain/pull.ts';

/** GitHub closes a pull request in the same moment as its base is deleted. */
const SAME_MOMENT_MS = 5_000;
/** Whoever deletes that branch a third time means it. */
const MAX_RESTORES = 2;
/** Starts the id of our question about a rejected lower layer. */
export const QUESTION = 'below-rejected';

/** Where a layer stands, by what has become of the pull request below it. */
export interface Layer {
  /**
   * `current`: it holds the head of the one below. `behind`: that one has changed. `landed`: that one was merged.
   * `rejected`: its changes did not reach the base. `moved`: a person has taken the layer out of the stack.
   */
  state: 'current' | 'behind' | 'landed' | 'rejected' | 'moved';
  /** The pull request that has the changes which it builds on: the one below, or the one which that was merged into. */
  below: Pull;
  /** The branch that it should aim at. */
  base: string;
  /** The commits of the lower layers that it may hold, starting with the one that it last took in. */
  lowerCommits: string[];
}

/** What it is stacked on: what it was opened on, or what its last update took in. */
export function linkOf({ origin, markers }: Pull): StackLink | undefined {
  const update = markers.findLast((marker) => marker.kind === 'repair' && marker.cause === 'stack');
  if (update?.kind !== 'repair') return origin.below;
  return update.below && update.on ? { pr: update.below, commit: update.on } : undefined;
}

function wasClosedWithItsBase({ state, origin, closedAt, baseDeletions = [] }: Pull): boolean {
  const isSameMoment = Math.abs((baseDeletions.at(-1) ?? 0) - (closedAt ?? Infinity)) <= SAME_MOMENT_MS;
  return state === 'closed' && origin.below !== undefined && isSameMoment && baseDeletions.length <= MAX_RESTORES;
}

/** It is open, or it is about to be opened again. */
export function isLive(pull: Pull): boolean {
  return pull.state === 'open' || (wasClosedWithItsBase(pull) && linkOf(pull) !== undefined);
}

/** A link always names an earlier pull request, so following links comes to an end. */
function linked(pull: Pull, pulls: Pull[]): Pull | undefined {
  const link = linkOf(pull);
  return link && link.pr < pull.number ? pulls.find(({ number }) => number === link.pr) : undefined;
}

/** A pull request, and then each lower layer that its changes were merged into. The last one has them now. */
function pathOfChanges(pull: Pull, pulls: Pull[]): Pull[] {
  const lower = linked(pull, pulls);
  return pull.state === 'merged' && lower?.branch === pull.base ? [pull, ...pathOfChanges(lower, pulls)] : [pull];
}

/** What became of a pull request's changes, and which pull request has them. */
export function fateOf(pull: Pull, pulls: Pull[]): { fate: 'open' | 'landed' | 'rejected'; carrier: Pull } {
  const path = pathOfChanges(pull, pulls);
  const carrier = path.at(-1) as Pull;
  // What is merged into the branch of a pull request that is over goes nowhere.
  const isLost = path.some((one, index) => (one.closedAt ?? 0) > (path[index + 1]?.closedAt ?? Infinity));
  if (isLive(carrier)) return { fate: 'open', carrier };
  return { fate: carrier.state === 'merged' && !isLost ? 'landed' : 'rejected', carrier };
}

/** Null unless it is stacked on one of these pull requests. */
export function layerOf(pull: Pull, pulls: Pull[]): Layer | null {
  const link = linkOf(pull);
  const lower = linked(pull, pulls);
  if (!link || !lower) return null;
  const path = pathOfChanges(lower, pulls);
  const { fate, carrier: below } = fateOf(lower, pulls);
  const lowerCommits = [link.commit, ...path.flatMap(commitsOf)];
  const base = fate === 'open' ? below.branch : below.base;
  const layer = (state: Layer['state']): Layer => ({ state, below, base, lowerCommits });
  const isOnStack = path.some(({ branch }) => branch === pull.base) || (fate === 'landed' && pull.base === base);
  if (!isOnStack) return { ...layer('moved'), base: pull.base };
  if (fate !== 'open') return layer(fate === 'rejected' && goesOnAlone(pull, below) ? 'moved' : fate);
  return layer(link.pr === below.number && link.commit === below.head ? 'current' : 'behind');
}

/** One for each time that the lower one was closed. */
export function questionId({ number, closedAt }: Pull): string {
  return `${QUESTION}-${number}-${closedAt}`;
}

/** A person has asked for a change since our question. */
function goesOnAlone({ markers }: Pull, rejected: Pull): boolean {
  const asked = markers.findIndex(({ job }) => job === questionId(rejected));
  return asked >= 0 && markers.slice(asked).some((marker) => marker.kind === 'answer' && marker.owes);
}

function commitsOf({ commits, head, markers }: Pull): string[] {
  return [head, ...commits, ...markers.flatMap((marker) => ('head' in marker ? marker.head : []))];
}

/** The open pull requests that it builds on, the nearest first. */
export function layersBelow(pull: Pull, pulls: Pull[]): Pull[] {
  const layer = layerOf(pull, pulls);
  return layer?.state === 'current' || layer?.state === 'behind'
    ? [layer.below, ...layersBelow(layer.below, pulls)]
    : [];
}

/** The open pull requests that build on it, each before those that build on it in turn. */
export function layersAbove(pull: Pull, pulls: Pull[]): Pull[] {
  return pulls
    .filter((one) => one.base === pull.branch && isLive(one) && layersBelow(one, pulls)[0] === pull)
    .flatMap((one) => [one, ...layersAbove(one, pulls)]);
}

/** The numbers of the pull requests that live layers lean on, directly or not, and that are not among these. */
export function missingLayers(pulls: Pull[]): number[] {
  const known = new Map(pulls.map((pull) => [pull.number, pull]));
  function missingUnder(pull: Pull): number[] {
    const pr = linkOf(pull)?.pr ?? Infinity;
    if (pr >= pull.number) return [];
    const lower = known.get(pr);
    return lower ? missingUnder(lower) : [pr];
  }
  return [...new Set(pulls.filter((pull) => pull.origin.below && isLive(pull)).flatMap(missingUnder))];
}
