// Stacks in a simulated night: what people do to them, GitHub's part, and what must hold.
import type { Night } from './night.ts';
import type { Caller } from './twins/caller.ts';

const lowerOf = (night: Night, { base }) => night.pulls.find(({ branch }) => branch === base);
const aimingAt = (night: Night, branch: string) =>
  night.pulls.filter(({ state, base }) => state === 'open' && base === branch);

/** The open layers under it, down to the base or to one that is over. */
function chainUnder(night: Night, pull): any[] {
  const lower = lowerOf(night, pull);
  return lower ? [lower, ...(lower.state === 'open' ? chainUnder(night, lower) : [])] : [];
}

/** Its diff: the changes that its base lacks. */
export function ownChanges(night: Night, pull, commit = pull.head): string[] {
  const lower = lowerOf(night, pull);
  const inBase = [...night.landed, ...(lower ? night.headOf(lower).changes : [])];
  return night.commits.get(commit)!.changes.filter((id) => !inBase.includes(id));
}

export function addBlockers(night: Night, filed): void {
  const earlier = night.tickets.slice(0, -1);
  const blockers = [earlier.at(-1), night.chance(0.2) && night.pick(earlier)].filter(Boolean);
  const isOpen = ({ columnKind }) => columnKind !== 'done' && columnKind !== 'cancelled';
  const get = () => [...new Set(blockers)].filter(isOpen).map(({ label }) => label);
  Object.defineProperty(filed, 'blockedBy', { enumerable: true, get });
}

function deleteBranch(night: Night, branch: string): void {
  night.branches.get(branch)!.isDeleted = true;
  for (const pull of aimingAt(night, branch)) {
    const baseDeletions = [...(pull.baseDeletions ?? []), night.now];
    Object.assign(pull, { state: 'closed', closedAt: night.now, isQueued: false, baseDeletions });
    pull.truth.wasClosedByGitHub = true;
  }
}

/** By a merge, a squash or a rebase. The branch is then kept, deleted by its button, or deleted by the API. */
export function merge(pull, night: Night): void {
  const lower = lowerOf(night, pull);
  Object.assign(pull, { state: 'merged', closedAt: night.now, isQueued: false, mergeCommit: night.id('merge') });
  pull.truth.method = night.pick(['merge', 'squash', 'rebase']);
  if (!lower) night.landed.push(...night.headOf(pull).changes);
  else if (lower.state === 'open') night.push(lower, night.commit([lower.head, pull.head]));
  const isLast = night.repositories.every((one) => !one.openPull(pull.origin.key));
  if (isLast && (night.policy.stackDepth === 0 || night.chance(0.5))) {
    Object.assign(night.ticket(pull.origin.key), { columnKind: 'done', column: 'done' });
  }
  const ending = night.pick(['kept', 'button', 'API']);
  if (ending === 'button') for (const upper of aimingAt(night, pull.branch)) upper.base = pull.base;
  if (ending !== 'kept') deleteBranch(night, pull.branch);
}

export function reject(pull, night: Night): void {
  Object.assign(pull, { state: 'closed', closedAt: night.now, isQueued: false });
  if (night.chance(0.4)) deleteBranch(night, pull.branch);
}

/** Chooses a layer or a pull request under one, since those are few. */
export const inStack = (act) => (night: Night) => {
  const layers = night.pulls.filter(({ state, base }) => state === 'open' && base !== 'main');
  const pull = night.pick(layers.flatMap((one) => [one, lowerOf(night, one), lowerOf(night, one)]));
  if (pull?.state === 'open') act(pull, night);
};

export function stackWrites(night: Night, { write }: Caller) {
  const exists = (branch: string) => branch === 'main' || !night.branches.get(branch)!.isDeleted;
  return {
    retarget: (number, base) =>
      write(() => {
        const pull = night.pull(number);
        // The layer that it should aim at may itself be waiting to be brought back.
        if (pull.state !== 'open' || !exists(base)) return refused();
        night.promise(!pull.isQueued, 'retargeted a pull request in the merge queue');
        Object.assign(pull, { base, mergeable: 'unknown' });
      }),
    reopen: (number) =>
      write(() => {
        const pull = night.pull(number);
        night.promise(pull.truth.wasClosedByGitHub, 'reopened what a person had closed');
        if (!exists(pull.base)) return refused();
        Object.assign(pull, { state: 'open', closedAt: null, wasReopened: true });
        pull.truth.wasClosedByGitHub = false;
      }),
    restoreBranch: (name) =>
      write(() => {
        const wasMissing = !exists(name);
        night.branches.get(name)!.isDeleted = false;
        return wasMissing;
      }),
    deleteBranch: (name) =>
      write(() => {
        night.promise(lowerOf(night, { base: name }).state !== 'open', 'deleted the branch of an open pull request');
        deleteBranch(night, name);
      }),
  };
}

function refused(): never {
  throw new Error('HTTP 422: its base is gone');
}

/** After a squash or a rebase, git must be told which commit of the lower layer the branch holds. */
export function checkUpdate(night: Night, { held }, lowerCommits: string[]): void {
  const lower = night.pulls.find(({ truth }) => truth.heads?.includes(held));
  const isRewritten = lower?.state === 'merged' && lower.truth.method !== 'merge';
  const isAlone = lowerCommits.length === 0;
  night.promise(!isRewritten || isAlone || lowerCommits.includes(held), "would apply a lower layer's commits twice");
}

export function checkLayerPromotion(night: Night, pull): void {
  const chain = chainUnder(night, pull);
  night.promise(
    chain.every(({ state }, index) => state === 'open' || (index > 0 && state === 'merged')),
    'promoted on top of a pull request that is over',
  );
  night.promise(!chain.some(({ state, isDraft }) => state === 'open' && isDraft), 'promoted on top of a draft');
  night.promise(holdsLower(night, pull), 'promoted a layer that lacks a change below');
}

function holdsLower(night: Night, pull): boolean {
  const lower = lowerOf(night, pull);
  return !lower || night.headOf(lower).changes.every((id) => night.headOf(pull).changes.includes(id));
}

/** Something under it is a draft, or was rejected. */
export function waitsForStack(night: Night, pull): boolean {
  return chainUnder(night, pull).some(({ state, isDraft }) => state !== 'open' || isDraft);
}

/** False where it is plain that it could start: its blockers have landed, or one has a ready pull request on the base. */
export function mayBeBlocked(night: Night, { blockedBy }): boolean {
  const pulls = blockedBy.map((key) => night.pulls.findLast(({ origin }) => origin.key === key));
  const open = pulls.filter((pull) => !(pull?.state === 'merged' && pull.base === 'main'));
  const [only] = open;
  const isStackable = open.length === 1 && only?.state === 'open' && !only.isDraft && !only.origin.below;
  return open.length > 0 && !(isStackable && !only.truth.owed);
}

export function checkStacksInTheMorning(night: Night, isHeld: (key: string) => boolean): void {
  for (const pull of night.pulls) {
    const { state, origin, truth, baseDeletions } = pull;
    if (night.ticket(origin.key).wasTakenAway || night.isTakenAway(origin.key)) continue;
    night.promise(!truth.wasClosedByGitHub || baseDeletions.length > 2, `${origin.key} was not brought back`);
    const lower = lowerOf(night, pull);
    if (state !== 'open' || !lower) continue;
    const hasLanded = lower.state === 'merged' && lower.base === 'main';
    night.promise(!hasLanded, `${origin.key} still aims at a merged branch`);
    if (isHeld(origin.key) || truth.overruled || pull.isDraft) continue;
    night.promise(lower.state === 'open', `${origin.key} was left ready on a rejected layer`);
    night.promise(waitsForStack(night, pull) || holdsLower(night, pull), `${origin.key} was left behind`);
  }
}
