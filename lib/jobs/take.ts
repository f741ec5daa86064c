import { setTimeout as sleep } from 'node:timers/promises';
import type { WorkJob } from '../domain/job.ts';
import type { TicketDetails } from '../domain/ticket.ts';
import { newBody } from '../github/body.ts';
import { renderOpening } from '../github/markers.ts';
import { whyNoModel } from '../plan/budgets.ts';
import { PROBES_PAUSED } from '../plan/pauses.ts';
import { oneLine } from '../text/format.ts';
import { plain } from '../text/markdown.ts';
import { trackerOf } from '../trackers/tracker.ts';
import { endUnlessWanted } from './shared/assignment.ts';
import { type JobContext, JobEnd } from './shared/context.ts';
import { type Reread, rereadTicket } from './shared/reread.ts';

/** A ticket that has been through this many branches needs a person. */
const MAX_BRANCHES = 20;
const POLL_MS = 200;

/** Claims a ticket and opens its draft, before any code is written. Each step is safe to repeat. */
export async function take(context: JobContext, job: WorkJob): Promise<number> {
  const { github, journal, config } = context;
  const tracker = trackerOf(context.trackers, job.key);
  await waitForTurnToClaim(context);
  const { world, ticket } = await rereadWanted(context, job);
  journal.report({ type: 'step', text: 'Claiming the ticket and opening a draft' });
  const since = await tracker.claim(ticket);
  const closed = world.remote.pulls.find(({ origin }) => origin.key === job.key && origin.since === since);
  if (closed) {
    await tracker.link(ticket, closed);
    throw new JobEnd('stopped', `pull request #${closed.number} was closed before work began`);
  }

  // A first fetch can take minutes, in which a person may take the ticket back.
  const base = await context.workspace.clone.fetch(ticket.branch);
  await rereadWanted(context, job);
  const origin = { key: job.key, since, label: ticket.label, assignee: ticket.assignee?.id ?? null };
  return github.openDraft({
    branch: await createBranch(context, ticket, base, since),
    title: `${ticket.label}: ${ticket.title}`,
    body: newBody(
      renderOpening(origin, ticket.url, config.settings.LO_OWNER),
      `Work on "${plain(ticket.title)}" has begun.`,
    ),
  });
}

async function rereadWanted(context: JobContext, job: WorkJob): Promise<Reread & { ticket: TicketDetails }> {
  const { world, ticket } = await rereadTicket(context, job.key);
  if (!ticket) throw new JobEnd('cut', 'the ticket is gone');
  endUnlessWanted(context, job, world);
  context.signal.throwIfAborted();
  return { world, ticket };
}

/**
 * Only a call to Claude shows that its login has expired. So one job claims its ticket, and the others wait until
 * Claude has answered. The wait is bounded, in case that job's set-up hangs.
 */
async function waitForTurnToClaim({ journal, policy, signal, readLocal }: JobContext): Promise<void> {
  const deadline = Date.now() + PROBES_PAUSED * policy.pollMs;
  for (let tries = 0; Date.now() < deadline && !journal.mayClaim(); tries++) {
    if (tries === 0) journal.report({ type: 'step', text: "Waiting to see Claude answer another ticket's agent" });
    await sleep(POLL_MS, undefined, { signal });
  }
  const noModel = whyNoModel({ policy, local: readLocal(), now: Date.now() });
  if (noModel) throw new JobEnd('stopped', noModel);
}

/** Uses the tracker's name for the branch, or the next free one. A branch that this same claim made is reused. */
async function createBranch(
  { github, workspace: { clone } }: JobContext,
  ticket: TicketDetails,
  base: string,
  since: number,
): Promise<string> {
  const trailer = `Claim: ${ticket.key} ${since}`;
  for (let number = 1; number <= MAX_BRANCHES; number++) {
    const branch = number === 1 ? ticket.branch : `${ticket.branch}-${number}`;
    const tip = await clone.tip(branch);
    if (tip && (await clone.messageOf(tip)).includes(trailer)) return branch;
    if (tip || (await github.pullsOfBranch(branch)).length > 0) continue;
    const commit = await clone.emptyCommit(base, `Start ${oneLine(ticket.label)}\n\n${trailer}\n`);
    if (await clone.push(commit, branch)) return branch;
  }
  throw new Error(`The branch ${ticket.branch} is taken, and so are the ${MAX_BRANCHES - 1} names after it`);
}
