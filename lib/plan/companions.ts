// A ticket's work in the other repositories. Its pull requests there are this one's companions.
import type { Pull } from '../domain/pull.ts';
import type { PullSummary } from '../domain/routing.ts';
import type { Ticket } from '../domain/ticket.ts';
import type { Policy, Remote } from '../domain/world.ts';
import { digest } from '../text/format.ts';
import type { Chore } from './actions.ts';
import { isStillClaimed } from './queue.ts';
import { fateOf } from './stack.ts';

interface View {
  policy: Policy;
  remote: Pick<Remote, 'overview' | 'routes' | 'allTickets'>;
}

export function summaryOf(pull: Pull, pulls: Pull[], repoName: string): PullSummary {
  const { fate, carrier } = fateOf(pull, pulls);
  const whileOpen = carrier.isDraft || carrier.state !== 'open' ? 'draft' : 'ready';
  const state = ({ open: whileOpen, landed: 'landed', rejected: 'over' } as const)[fate];
  return { repoName, number: pull.number, url: pull.url, key: pull.origin.key, label: pull.origin.label, state };
}

const isOpen = ({ state }: PullSummary): boolean => state === 'draft' || state === 'ready';

/** The ticket's latest pull request in each other repository. */
function pullsElsewhere(label: string, { remote, policy }: View): PullSummary[] {
  const others = remote.overview?.pulls.filter((one) => one.label === label && one.repoName !== policy.repoName) ?? [];
  return [...new Map(others.map((one) => [one.repoName, one])).values()];
}

/** The other repositories that have claimed the ticket, and have no open pull request for it yet. */
function startingElsewhere(label: string, view: View): string[] {
  const opened = pullsElsewhere(label, view).filter(isOpen);
  return (view.remote.overview?.starting ?? [])
    .filter((one) => one.label === label && one.repoName !== view.policy.repoName)
    .map(({ repoName }) => repoName)
    .filter((name) => !opened.some(({ repoName }) => repoName === name));
}

/** The other repositories that work on the ticket now. */
export function workedElsewhere({ label }: Pick<Ticket, 'label'>, view: View): string[] {
  const opened = pullsElsewhere(label, view).filter(isOpen);
  return [...new Set([...opened.map(({ repoName }) => repoName), ...startingElsewhere(label, view)])];
}

/** The ticket moves to review only when this holds too. */
export function areCompanionsReady({ origin: { key, label } }: Pull, view: View): boolean {
  const { routes, overview } = view.remote;
  if (routes?.[key]?.names.some((name) => overview?.unread?.includes(name))) return false;
  return (
    startingElsewhere(label, view).length === 0 && pullsElsewhere(label, view).every(({ state }) => state !== 'draft')
  );
}

/**
 * A claim moves the ticket out of the ready column, so it is made for all of the ticket's repositories at once. These
 * are the others. Once the ticket has moved, each claims for itself alone.
 */
export function alsoClaimFor(ticket: Ticket, view: View): string[] {
  if (ticket.claim && ['working', 'review'].includes(ticket.columnKind)) return [];
  const opened = pullsElsewhere(ticket.label, view).filter(isOpen);
  return (view.remote.routes?.[ticket.key]?.names ?? []).filter(
    (name) => name !== view.policy.repoName && !opened.some(({ repoName }) => repoName === name),
  );
}

/** The repositories that a person has named since our claim. They would never take a ticket that we have moved. */
export function handOnTo(ticket: Ticket, view: View): string[] {
  const { remote, policy } = view;
  const names = remote.routes?.[ticket.key]?.names ?? [];
  if (names.includes(policy.repoName ?? '') || !isStillClaimed(ticket, policy)) return [];
  const begun = [
    ...pullsElsewhere(ticket.label, view).map(({ repoName }) => repoName),
    ...Object.keys(ticket.claims ?? {}),
  ];
  return names.filter((name) => !begun.includes(name));
}

/** A slow repository can claim for another whose pull request is open by then. That claim asks for no second one. */
export function whyClaimIsSpent({ key, claim, columnKind }: Ticket, pulls: Pull[]): string | null {
  const at = columnKind === 'ready' ? undefined : claim?.at;
  const pull = pulls.find(({ origin, closedAt }) => origin.key === key && (at ?? Infinity) < (closedAt ?? 0));
  return pull && claim?.isShared ? `pull request #${pull.number} already covered this repository` : null;
}

/** The id of a companion's own copy of a comment. */
export const copyId = (id: string, repo: string): string => `${id}@${repo}`;

export function isCompanion(ticket: Ticket, view: View): boolean {
  return (view.remote.routes?.[ticket.key]?.names.length ?? 0) > 1 || workedElsewhere(ticket, view).length > 0;
}

/** What the other repositories have of a blocker: where it is not merged yet, and whether any of them has merged it. */
export function blockerElsewhere(label: string, view: View): { unmergedIn: string[]; wasMerged: boolean } {
  const { remote, policy } = view;
  const pulls = pullsElsewhere(label, view);
  const wasMerged =
    pulls.some(({ state }) => state === 'landed') || remote.overview?.mergedByOthers.includes(label) === true;
  const key = remote.allTickets?.find((one) => one.label === label)?.key ?? '';
  const hasBegun = wasMerged || remote.overview?.pulls.some((one) => one.label === label);
  const routed = hasBegun ? [] : (remote.routes?.[key]?.names.filter((name) => name !== policy.repoName) ?? []);
  const unmerged = pulls.filter(({ state }) => state !== 'landed').map(({ repoName }) => repoName);
  return { unmergedIn: [...new Set([...unmerged, ...startingElsewhere(label, view), ...routed])], wasMerged };
}

/** The description links to the ticket's other pull requests, as soon as each is open. */
export function linkCompanions({ repo, origin, number: pr }: Pull, view: View): Chore[] {
  const pulls = pullsElsewhere(origin.label, view).filter(({ state }) => state !== 'over');
  if (pulls.length === 0) return [];
  const once = `link:${pr}:${digest(pulls.map(({ url }) => url).join())}`;
  return [{ repo, key: origin.key, label: origin.label, pr, kind: 'link-companions', pulls, once }];
}
