// Whether a ticket's blockers let it start, and from which pull request.
import type { Pull } from '../domain/pull.ts';
import type { Ticket } from '../domain/ticket.ts';
import type { PartialWorld, Remote } from '../domain/world.ts';
import { count } from '../text/format.ts';
import { blockerElsewhere } from './companions.ts';
import { historyOf } from './history.ts';
import { namedByOpenPulls } from './queue.ts';
import { splitInto } from './splits.ts';
import { fateOf, layerOf, layersBelow } from './stack.ts';

type World = Pick<PartialWorld, 'remote' | 'policy'>;

export interface Start {
  /** The pull request to stack it on. Without one, it starts from the base. */
  below: Pull | null;
  /** Why it must wait. */
  refusal: string | null;
}

interface Blocker {
  label: string;
  /** The open pull request of ours that has its changes. */
  pull: Pull | null;
  /** It will get no pull request, since its sub-issues do. */
  wasSplit?: boolean;
  /** The other repositories in which it is not merged yet. Nothing can be stacked on those. */
  unmergedIn?: string[];
}

/** A ticket that is claimed already does not ask, and still starts from `below`. */
export function startOf(ticket: Ticket, { remote, policy }: World): Start {
  const blockers = openBlockers(ticket, { remote, policy });
  if (blockers.length === 0) return { below: null, refusal: null };
  const blocked = `blocked by ${blockers.map(({ label }) => label).join(', ')}`;
  const wait = (why: string | null): Start => ({ below: null, refusal: why ? `${blocked}: ${why}` : blocked });
  const cycle = cycleThrough(ticket, remote);
  if (cycle) return wait(`a cycle, ${cycle.join(' → ')}, in which each waits for the next`);
  const split = blockers.find(({ wasSplit }) => wasSplit);
  if (split) return wait(`${split.label} was split, so close it once its parts are done`);
  const apart = blockers.find(({ unmergedIn }) => unmergedIn);
  if (apart) return wait(`waiting for ${apart.label} to be merged in ${apart.unmergedIn?.join(' and ')}`);
  // A claim holds for all of a ticket's repositories, and in the others there is nothing to stack on.
  if (policy.stackDepth === 0 || (remote.routes?.[ticket.key]?.names.length ?? 0) > 1) return wait(null);

  const pulls = blockers.flatMap(({ pull }) => pull ?? []);
  const without = blockers.filter(({ pull }) => !pull).map(({ label }) => label);
  if (without.length > 0)
    return wait(`waiting for the orchestrator to have a pull request ready for ${without.join(', ')}`);
  const stack = pulls
    .map((top) => [top, ...layersBelow(top, remote.pulls)])
    .find((layers) => pulls.every((pull) => layers.includes(pull)));
  if (!stack) return wait(`${numbers(pulls)} are not in one stack, so it waits until all but one stack is merged`);
  if (stack.length > policy.stackDepth) {
    return wait(
      `${count(stack.length, 'layer')} would be stacked below it, but LO_STACK_DEPTH is ${policy.stackDepth}`,
    );
  }
  const unready = stack.filter((pull) => !isSettled(pull, remote.pulls));
  const { refusal } = wait(`waiting for ${numbers(unready)} to be ready`);
  return { below: stack[0] ?? null, refusal: unready.length > 0 ? refusal : null };
}

const numbers = (pulls: Pull[]): string => [...new Set(pulls)].map(({ number }) => `#${number}`).join(', ');

/** It is ready, and not about to change. */
function isSettled(pull: Pull, pulls: Pull[]): boolean {
  const isCurrent = (layerOf(pull, pulls)?.state ?? 'current') === 'current';
  const isOpen = pull.state === 'open' && !pull.isDraft && !pull.unreadable;
  return isOpen && isCurrent && historyOf(pull).owed.length === 0;
}

/** A blocker whose latest pull request reached the base blocks no more, whatever its column. */
function openBlockers({ blockedBy }: Ticket, world: World): Blocker[] {
  const { remote } = world;
  return blockedBy.flatMap((label): Blocker[] => {
    const { unmergedIn, wasMerged: wasMergedElsewhere } = blockerElsewhere(label, world);
    if (unmergedIn.length > 0) return [{ label, pull: null, unmergedIn }];
    const ours = remote.pulls.findLast(({ origin }) => origin.label === label);
    const { fate, carrier = null } = ours ? fateOf(ours, remote.pulls) : { fate: 'none' };
    if (fate === 'open') return [{ label, pull: carrier }];
    const isDueHere = ours !== undefined || remote.tickets.some((one) => one.label === label && one.claim);
    const wasMerged =
      fate === 'landed' || remote.mergedByOthers?.[label] !== undefined || (wasMergedElsewhere && !isDueHere);
    const wasSplit = ours !== undefined && splitInto(ours) !== null;
    return wasMerged && !namedByOpenPulls(remote).has(label) ? [] : [{ label, pull: null, wasSplit }];
  });
}

/** The shortest chain of blockers that leads back to the ticket, among the tickets in sight. */
function cycleThrough({ label }: Ticket, { tickets, allTickets = tickets }: Remote): string[] | null {
  const blockersOf = new Map(
    allTickets.filter((one) => one.blockedBy.length > 0).map((one) => [one.label, one.blockedBy]),
  );
  const paths = [[label]];
  const seen = new Set<string>();
  for (const path of paths) {
    for (const next of blockersOf.get(path.at(-1) ?? '') ?? []) {
      if (next === label) return [...path, next];
      if (!seen.has(next)) paths.push([...path, next]);
      seen.add(next);
    }
  }
  return null;
}
