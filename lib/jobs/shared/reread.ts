// Reads one piece of work again, as a world that `plan` can decide on. Jobs and chores both come here.

import type { TicketDetails } from '../../domain/ticket.ts';
import type { Local, PartialWorld, Policy, Remote } from '../../domain/world.ts';
import type { GitHub } from '../../github/github.ts';
import type { GitHubReading } from '../../github/probe.ts';
import type { Thread } from '../../github/thread.ts';
import { withEarlierReading } from '../../plan/check-runs.ts';
import { ciVerdict } from '../../plan/ci.ts';
import { retentionOf } from '../../plan/comments.ts';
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

/** A pull request and its ticket. */
export async function rereadPull(sources: Sources, { key, pr }: { key: string; pr: number }): Promise<Reread & Thread> {
  const thread = await sources.github.read(pr);
  const earlier = sources.lastGitHubReading()?.pulls.find(({ number }) => number === pr);
  const pull = withEarlierReading(thread.pull, earlier);
  const isRed = ciVerdict(pull, sources.policy, Date.now()).verdict === 'red';
  const bases = isRed ? await sources.github.readBases([pull.base]) : [];
  return { ...thread, pull, ...(await withTicket(sources, key, { pulls: [pull], otherPulls: [], bases })) };
}

/** A ticket, and every pull request, as any of them might be for it. */
export async function rereadTicket(sources: Sources, key: string): Promise<Reread> {
  const retention = retentionOf({ policy: sources.policy, local: sources.readLocal(), now: Date.now() });
  return withTicket(sources, key, await sources.github.probe(retention, sources.lastGitHubReading()));
}

async function withTicket(
  { trackers, policy, readLocal }: Sources,
  key: string,
  { pulls, otherPulls, bases }: Pick<Remote, 'pulls' | 'otherPulls' | 'bases'>,
): Promise<Reread> {
  const ticket = await trackerOf(trackers, key).read(key);
  const onTicket = { tickets: ticket ? [ticket] : [], unanswered: ticket?.unanswered ?? [], skipped: [] };
  const remote = { pulls, otherPulls, bases, ...onTicket, warnings: [] };
  // The store comes last, so that a `pause` during the requests counts.
  return { ticket, world: { now: Date.now(), policy, remote, local: readLocal() } };
}
