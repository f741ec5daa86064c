import { setTimeout as sleep } from 'node:timers/promises';
import { PushRefused } from '../domain/errors.ts';
import type { WorkJob } from '../domain/job.ts';
import type { Pull, StackLink } from '../domain/pull.ts';
import type { TicketDetails } from '../domain/ticket.ts';
import { newBody } from '../github/body.ts';
import { renderOpening } from '../github/markers.ts';
import { startOf } from '../plan/blockers.ts';
import { clashOf } from '../plan/branch-names.ts';
import { whyNoModel } from '../plan/budgets.ts';
import { alsoClaimFor, isCompanion } from '../plan/companions.ts';
import { titleFrom } from '../plan/messages.ts';
import { PROBES_PAUSED } from '../plan/pauses.ts';
import { cureOf, pushBlockKey } from '../plan/push-blocks.ts';
import { nounOf } from '../plan/queue.ts';
import { digest, oneLine } from '../text/format.ts';
import { plain } from '../text/markdown.ts';
import { trackerOf } from '../trackers/tracker.ts';
import { endUnlessWanted } from './shared/assignment.ts';
import { type JobContext, JobEnd } from './shared/context.ts';
import { ownCommit, pushBlocked } from './shared/conventions.ts';
import { type NewBranch, planBranch } from './shared/new-branch.ts';
import { type Reread, rereadTicket } from './shared/reread.ts';

/** A ticket that has been through this many branches needs a person. */
const MAX_BRANCHES = 20;
const POLL_MS = 200;

/** Claims a ticket and opens its draft, before any code is written. Each step is safe to repeat. */
export async function take(context: JobContext, job: WorkJob): Promise<number> {
  const { github, journal, config } = context;
  const tracker = trackerOf(context.trackers, job.key);
  await waitForTurnToClaim(context, job);
  // A first fetch can take minutes, in which a person may take the ticket back.
  await context.workspace.clone.fetch();
  const { world, ticket } = await rereadWanted(context, job);
  const planned = await planBranch(context, ticket.branch, ticket.label);
  if (planned.problems.length > 0) throw pushBlocked(context, job, planned.problems.join('; '));
  journal.report({ type: 'step', text: `Claiming the ${nounOf(job)} and opening a draft` });
  const since = await tracker.claim(ticket, alsoClaimFor(ticket, world));
  const closed = world.remote.pulls.find(({ origin }) => origin.key === job.key && origin.since === since);
  if (closed) {
    await tracker.link(ticket, closed);
    throw new JobEnd('stopped', `pull request #${closed.number} was closed before work began`);
  }

  const { base, start, below } = await findStart(context, job, planned.name, startOf(ticket, world).below);
  const branch = await createBranch(context, job, planned, start, below ? `${start} ${since}` : String(since));
  journal.recordPushBlock(pushBlockKey(job), null);
  const origin = {
    key: job.key,
    since,
    label: ticket.label,
    assignee: ticket.assignee?.id ?? null,
    below,
    isCompanion: ticket.source === 'linear' && isCompanion(ticket, world),
  };
  return github.openDraft({
    branch,
    base,
    title: titleFrom(ticket.title, ticket.label, planned.authorship.conventions),
    body: newBody(
      renderOpening(origin, ticket.url, config.settings.LO_OWNER),
      `Work on "${plain(ticket.title)}" has begun.`,
    ),
  });
}

/** The branch to aim at, and the commit to start from: the base's, or that of the pull request to stack it on. */
async function findStart(
  context: JobContext,
  job: WorkJob,
  name: string,
  lower: Pull | null,
): Promise<{ base: string; start: string; below?: StackLink }> {
  const { clone } = context.workspace;
  const onBase = await clone.fetch(name, ...(lower ? [lower.branch] : []));
  const { world, ticket } = await rereadWanted(context, job);
  const start = lower ? await clone.tip(lower.branch) : onBase;
  if (!start || startOf(ticket, world).below?.number !== lower?.number) {
    throw new JobEnd('cut', "its blocker's pull request has changed");
  }
  if (!lower) return { base: context.github.repository.base, start };
  return { base: lower.branch, start, below: { pr: lower.number, commit: start } };
}

async function rereadWanted(context: JobContext, job: WorkJob): Promise<Reread & { ticket: TicketDetails }> {
  const { world, ticket } = await rereadTicket(context, job.key);
  if (!ticket) throw new JobEnd('cut', `the ${nounOf(job)} is gone`);
  endUnlessWanted(context, job, world);
  context.signal.throwIfAborted();
  return { world, ticket };
}

/**
 * Only a call to Claude shows that its login has expired. So one job claims its ticket, and the others wait until
 * Claude has answered. The wait is bounded, in case that job's set-up hangs.
 */
async function waitForTurnToClaim({ journal, policy, signal, readLocal }: JobContext, job: WorkJob): Promise<void> {
  const deadline = Date.now() + PROBES_PAUSED * policy.pollMs;
  for (let tries = 0; Date.now() < deadline && !journal.mayClaim(); tries++) {
    if (tries === 0)
      journal.report({ type: 'step', text: 'Waiting until another agent confirms that Claude is responding' });
    await sleep(POLL_MS, undefined, { signal });
  }
  const local = readLocal();
  const pushBlock = local.pushBlocks[pushBlockKey(job)];
  if (pushBlock && pushBlock.until > Date.now()) throw new JobEnd('stopped', pushBlock.reason);
  const noModel = whyNoModel({ policy, local, now: Date.now() });
  if (noModel) throw new JobEnd('stopped', noModel);
}

/** Uses the planned name, or the next free one. A branch that this same claim made, for the same layer, is reused. */
async function createBranch(
  context: JobContext,
  job: WorkJob,
  { name, existing, authorship }: NewBranch,
  base: string,
  claim: string,
): Promise<string> {
  const { github } = context;
  const { clone } = context.workspace;
  const { signatures, conventional } = authorship.conventions;
  // A first commit that was signed with an earlier key or address would block the merge, so its branch is left.
  const signer = signatures ? ` ${digest(JSON.stringify([clone.origin.signing, clone.origin.committer]), 6)}` : '';
  const trailer = `Claim: ${job.key} ${claim}${signer}`;
  const first = ownCommit(conventional ? 'Start work' : `Start ${oneLine(job.label)}`, authorship, trailer);
  for (let number = 1; number <= MAX_BRANCHES; number++) {
    const branch = number === 1 ? name : `${name}-${number}`;
    const tip = await clone.tip(branch);
    const isOurs = tip && (await clone.messageOf(tip)).includes(trailer);
    if (!isOurs && (tip || clashOf(branch, existing) || (await github.pullsOfBranch(branch)).length > 0)) continue;
    const commit = isOurs ? tip : await clone.emptyCommit(base, first);
    if (!isOurs && !(await pushFirst(context, job, commit, branch))) continue;
    // A rule on the base alone takes any push, and blocks the merge when all the work has been paid for.
    const unverified = signatures && (await github.whyUnverified(commit));
    if (!unverified) return branch;
    const cure = `Add the key to your GitHub account as a signing key, and verify ${clone.origin.committer.email} there`;
    throw pushBlocked(context, job, `GitHub does not accept our signature (${unverified}). ${cure}`);
  }
  throw new Error(`The branch ${name} is taken, and so are the ${MAX_BRANCHES - 1} names after it`);
}

/** The commit is empty, so whatever refuses it is no fault of the ticket's. */
async function pushFirst(context: JobContext, job: WorkJob, commit: string, branch: string): Promise<boolean> {
  try {
    return await context.workspace.clone.push(commit, branch);
  } catch (error) {
    if (!(error instanceof PushRefused)) throw error;
    // Someone has just made a branch that is in the way. The next try starts at once, and sees it.
    if (cureOf(error.reason) === 'name') throw new JobEnd('cut', error.message);
    throw pushBlocked(context, job, `GitHub refused a first, empty commit: ${oneLine(error.reason, 600)}`);
  }
}
