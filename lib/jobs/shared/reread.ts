// Reads one piece of work again, as a world that `plan` can decide on. Jobs and chores both come here.

import type { Pull } from '../../domain/pull.ts';
import type { Overview, Routing } from '../../domain/routing.ts';
import type { TicketDetails } from '../../domain/ticket.ts';
import type { Local, PartialWorld, Policy, Remote } from '../../domain/world.ts';
import type { GitHub } from '../../github/github.ts';
import type { GitHubReading } from '../../github/probe.ts';
import type { Thread } from '../../github/thread.ts';
import { withEarlierReading } from '../../plan/check-runs.ts';
import { ciVerdict } from '../../plan/ci.ts';
import { retentionOf } from '../../plan/comments.ts';
import { isBoardKey } from '../../plan/queue.ts';
import { routeOf } from '../../plan/routing.ts';
import { missingLayers } from '../../plan/stack.ts';
import { type Trackers, trackerOf } from '../../trackers/tracker.ts';

export interface Sources {
  config: { routing?: Routing };
  policy: Policy;
  github: GitHub;
  trackers: Trackers;
  readLocal(): Local;
  /** Lets a probe of GitHub read only what has changed. */
  lastGitHubReading(): GitHubReading | undefined;
  /** What the last probe saw in the other repositories, if there are any. */
  lastOverview(): Overview | undefined;
}

export interface Reread {
  world: PartialWorld;
  ticket: TicketDetails | null;
}

/** A pull request, the layers below it, and its ticket. */
export async function rereadPull(sources: Sources, { key, pr }: { key: string; pr: number }): Promise<Reread & Thread> {
  const thread = await sources.github.read(pr);
  const pull = withEarlier(sources, thread.pull);
  const pulls = await withLayersBelow(sources, [pull]);
  const isRed = ciVerdict(pull, sources.policy, Date.now()).verdict === 'red';
  const bases = isRed ? await sources.github.readBases([pull.base]) : [];
  const copyFor = pull.origin.isCompanion ? pull.repo : undefined;
  return { ...thread, pull, ...(await withTicket(sources, key, { pulls, otherPulls: [], bases }, copyFor)) };
}

function withEarlier({ lastGitHubReading }: Sources, pull: Pull): Pull {
  return withEarlierReading(
    pull,
    lastGitHubReading()?.pulls.find(({ number }) => number === pull.number),
  );
}

async function withLayersBelow(sources: Sources, pulls: Pull[]): Promise<Pull[]> {
  const [missing] = missingLayers(pulls);
  const lower = missing === undefined ? null : await sources.github.readIfOurs(missing);
  return lower ? withLayersBelow(sources, [withEarlier(sources, lower.pull), ...pulls]) : pulls;
}

/** A ticket, and every pull request, as any of them might be for it. */
export async function rereadTicket(sources: Sources, key: string): Promise<Reread> {
  const retention = retentionOf({ policy: sources.policy, local: sources.readLocal(), now: Date.now() });
  const reading = await sources.github.probe(retention, sources.lastGitHubReading());
  return withTicket(sources, key, { ...reading, routes: await readRoute(sources, key) });
}

async function readRoute(
  { config: { routing }, trackers: { board } }: Sources,
  key: string,
): Promise<Remote['routes']> {
  return routing && board && isBoardKey(key) ? { [key]: routeOf(key, await board.readHints(key), routing) } : undefined;
}

async function withTicket(
  { trackers, policy, readLocal, lastOverview }: Sources,
  key: string,
  {
    pulls,
    otherPulls,
    mergedByOthers,
    bases,
    routes,
  }: Pick<Remote, 'pulls' | 'otherPulls' | 'mergedByOthers' | 'bases' | 'routes'>,
  copyFor?: string,
): Promise<Reread> {
  const ticket = await trackerOf(trackers, key).read(key, copyFor);
  const onTicket = { tickets: ticket ? [ticket] : [], unanswered: ticket?.unanswered ?? [], skipped: [] };
  const remote = {
    pulls,
    otherPulls,
    mergedByOthers,
    bases,
    routes,
    overview: lastOverview(),
    ...onTicket,
    warnings: [],
  };
  // The store comes last, so that a `pause` during the requests counts.
  return { ticket, world: { now: Date.now(), policy, remote, local: readLocal() } };
}
