import type { TicketDetails } from '../domain/ticket.ts';
import { newBody } from '../github/body.ts';
import { renderOpening } from '../github/markers.ts';
import { openDraft, pullsOfBranch } from '../github/writes.ts';
import { whyNotTake } from '../plan/queue.ts';
import { oneLine } from '../text/format.ts';
import { plain } from '../text/markdown.ts';
import { type JobContext, JobEnd } from './context.ts';
import { awaitTurnToClaim } from './limits.ts';
import { pullsFor } from './pulls-for.ts';
import { claim, link, readTicket } from './tickets.ts';
import { cloneOf } from './workplace.ts';

/** A ticket that has been through this many branches needs a person. */
const MAX_BRANCHES = 20;

/** Claims a ticket and opens its draft, before any code is written. Each step is safe to repeat. */
export async function take(context: JobContext, key: string): Promise<number> {
  const { github, policy } = context;
  await awaitTurnToClaim(context);
  const ticket = await readTicket(context, key);
  if (!ticket) throw new JobEnd('cut', 'the ticket is gone');
  const pulls = await pullsFor(context, ticket);
  const refusal = pulls.refusal ?? whyNotTake(ticket, policy);
  if (refusal) throw new JobEnd('cut', refusal);

  context.signal.throwIfAborted();
  context.tell({ type: 'step', text: 'Claiming the ticket and opening a draft' });
  const since = await claim(context, ticket);
  const closed = pulls.ours.find(({ origin }) => origin.since === since);
  if (closed) {
    await link(context, ticket, closed);
    throw new JobEnd('stopped', `pull request #${closed.number} was closed before work began`);
  }
  const origin = { key, since, label: ticket.label, assignee: ticket.assignee?.id ?? null };
  return openDraft(github, {
    branch: await cutBranch(context, ticket, since),
    title: `${ticket.label}: ${ticket.title}`,
    body: newBody(renderOpening(origin, ticket.url, github.tag), `Work on "${plain(ticket.title)}" has begun.`),
  });
}

/** Linear's name for the branch, or the next free one. The branch that this very claim made is taken up again. */
async function cutBranch(context: JobContext, ticket: TicketDetails, since: number): Promise<string> {
  const clone = cloneOf(context);
  const base = await clone.fetch(ticket.branch);
  const trailer = `Claim: ${ticket.key} ${since}`;
  for (let number = 1; number <= MAX_BRANCHES; number++) {
    const branch = number === 1 ? ticket.branch : `${ticket.branch}-${number}`;
    const tip = await clone.tip(branch);
    if (tip && (await clone.messageOf(tip)).includes(trailer)) return branch;
    if (tip || (await pullsOfBranch(context.github, branch)).length > 0) continue;
    const commit = await clone.emptyCommit(base, `Start ${oneLine(ticket.label)}\n\n${trailer}\n`);
    if (await clone.push(commit, branch)) return branch;
  }
  throw new Error(`The branch ${ticket.branch} is taken, and so are the ${MAX_BRANCHES - 1} names after it`);
}
