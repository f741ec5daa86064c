import type { Pull } from '../domain/pull.ts';
import type { TicketDetails } from '../domain/ticket.ts';
import type { Thread } from '../github/thread.ts';
import { ownThread } from '../github/writes.ts';
import type { Job } from '../plan/actions.ts';
import { type Assessment, assess } from '../plan/evidence.ts';
import { folderOf } from '../plan/folder.ts';
import { nextStep } from '../plan/next-step.ts';
import { withdrawn } from '../plan/pull-case.ts';
import type { Worktree } from '../workspace/worktree.ts';
import { type JobContext, JobEnd } from './context.ts';
import { earlierResult } from './paid-once.ts';
import { link, readTicket } from './tickets.ts';
import { openWorktree } from './workplace.ts';

export type PullJob = Job & { pr: number };

/** A pull request, its ticket and its worktree, as they stand when the job starts. */
export interface Assignment extends Thread, Assessment {
  job: PullJob;
  ticket: TicketDetails | null;
  worktree: Worktree;
  /** The branch's commit on GitHub. */
  tip: string;
}

export async function readAssignment(context: JobContext, job: PullJob): Promise<Assignment> {
  const thread = await ownThread(context.github, job.pr);
  const { pull } = thread;
  const ticket = await readTicket(context, job.key);
  if (ticket && pull.state === 'open') await link(context, ticket, pull);
  const refusal = job.kind === 'reply' ? null : whyNot(context, job, pull, ticket);
  if (refusal) throw new JobEnd('cut', `no longer needed: ${refusal}`);
  const place = { key: job.key, folder: folderOf(pull.branch), branch: pull.branch };
  const assessment = assess(pull, context.policy, Date.now());
  return { job, ticket, ...thread, ...assessment, ...(await openWorktree(context, place)) };
}

/** The probe that planned the job is some seconds old, so the same rules are asked again before anything is spent. */
function whyNot(context: JobContext, job: PullJob, read: Pull, ticket: TicketDetails | null): string | null {
  const { policy } = context;
  if (read.state !== 'open') return `the pull request was ${read.state}`;
  const calledOff = withdrawn(read, ticket ?? undefined, policy);
  if (calledOff || earlierResult(context, job)) return calledOff;
  // GitHub forgets a conflict for a moment whenever the base moves.
  const mayConflict = job.kind === 'repair' && job.cause === 'conflict' && read.mergeable === 'unknown';
  const pull: Pull = mayConflict ? { ...read, mergeable: 'no' } : read;
  const { wish, reason } = nextStep({ ...assess(pull, policy, Date.now()), pull, policy, baseChecks: [] });
  const purpose = (one: Job): string => (one.kind === 'repair' ? one.cause : one.kind);
  return wish && purpose(wish.job) === purpose(job) ? null : reason;
}
