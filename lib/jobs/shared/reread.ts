// Reads one piece of work again, as a world that `plan` can decide on. Jobs and chores both come here.

import type { Pull } from '../../domain/pull.ts';
import type { TicketDetails } from '../../domain/ticket.ts';
import type { Local, PartialWorld, Policy, Remote } from '../../domain/world.ts';
import type { GitHub } from '../../github/github.ts';
import type { GitHubReading } from '../../github/probe.ts';
import type { Thread } from '../../github/thread.ts';
import { withEarlierReading } from '../../plan/check-runs.ts';
import { ciVerdict } from '../../plan/ci.ts';
import { retentionOf } from '../../plan/comments.ts';
import { missingLayers } from '../../plan/stack.ts';
import { type Trackers, trackerOf } from '../../trackers/tracker.ts';

export interface Sources {
  policy: Policy;
  github: GitHub;
  trackers: Trackers;
  readLocal(): Local;
  /** Lets a probe of GitHub read only what has changed. */
  lastGitHubReading(): GitHubReading | undefined;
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
  return { ...thread, pull, ...(await withTicket(sources, key, { pulls, otherPulls: [], bases })) };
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
  return withTicket(sources, key, await sources.github.probe(retention, sources.lastGitHubReading()));
}

async function withTicket(
  { trackers, policy, readLocal }: Sources,
  key: string,
  { pulls, otherPulls, mergedByOthers, bases }: Pick<Remote, 'pulls' | 'otherPulls' | 'mergedByOthers' | 'bases'>,
): Promise<Reread> {
  const ticket = await trackerOf(trackers, key).read(key);
  const onTicket = { tickets: ticket ? [ticket] : [], unanswered: ticket?.unanswered ?? [], skipped: [] };
  const remote = { pulls, otherPulls, mergedByOthers, bases, ...onTicket, warnings: [] };
  // The store comes last, so that a `pause` during the requests counts.
  return { ticket, world: { now: Date.now(), policy, remote, local: readLocal() } };
}
