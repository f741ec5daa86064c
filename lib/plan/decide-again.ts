// What a job or a chore asks when it has read its work again. Each question goes through `decide`.

import type { TicketComment } from '../domain/comment.ts';
import type { DeskJob, Work, WorkJob } from '../domain/job.ts';
import type { PartialWorld } from '../domain/world.ts';
import { isSameJob } from './actions.ts';
import { decide } from './decide.ts';
import type { Decision, Step } from './decision.ts';
import { decideDesk } from './desk.ts';
import { nounOf } from './queue.ts';
import { alreadyOpen, type WorkItem, workItemsOf } from './work-items.ts';

export type Redecision = Pick<Decision, 'step' | 'comments' | 'routineChores' | 'whyUnwanted'>;

/** The decision on one piece of work, in a world that was read for it. */
export function decideAgain(work: Work, world: PartialWorld, adjust = (item: WorkItem): WorkItem => item): Redecision {
  const items = workItemsOf(world).items.filter((item) => item.work.key === work.key);
  const item = items.find((one) => one.work.pr === work.pr);
  if (item) return decide(adjust(item), world);
  const open = items.find(({ pull }) => pull?.state === 'open')?.pull;
  return nothingToDo(open ? alreadyOpen(open.number) : `the ${nounOf(work)} is gone`);
}

/** The desk's decision, if this comment were the only one. */
export function decideDeskAgain({ id }: TicketComment, world: PartialWorld): Redecision {
  const { items, leftOver } = workItemsOf(world);
  const only = leftOver.filter((comment) => comment.id === id);
  return decideDesk(only, items, world) ?? nothingToDo('the comment no longer needs an answer');
}

function nothingToDo(reason: string): Redecision {
  return { step: { stage: 'skipped', reason }, comments: [], routineChores: [], whyUnwanted: null };
}

/** Why a job that has just started would not be planned now, or null if it would. */
export function whyNotStart({ id, job }: { id: string; job: WorkJob | DeskJob }, read: PartialWorld): string | null {
  const world = { ...read, local: { ...read.local, running: read.local.running.filter((one) => one.id !== id) } };
  const { step } =
    job.kind === 'desk' ? decideDeskAgain(job.comment, world) : decideAgain(job, world, (item) => asPlanned(item, job));
  return step.wanted && isSameJob(step.wanted.job, job) ? null : step.reason;
}

/** Leaves out two changes that are no reason to end a job that already has its slot. */
function asPlanned(item: WorkItem, job: WorkJob): WorkItem {
  // A new comment is handed to the agent or answered next.
  const comments = job.kind === 'reply' ? item.comments : [];
  // GitHub forgets a conflict for a moment whenever the base moves.
  const mayConflict = job.kind === 'repair' && job.cause === 'conflict' && item.pull?.mergeable === 'unknown';
  return item.pull && mayConflict
    ? { ...item, comments, pull: { ...item.pull, mergeable: 'no' } }
    : { ...item, comments };
}

/** Why a job that is under way must not push, given the step of its work. */
export function whyStop({ stage, reason }: Step): string | null {
  return stage === 'working' ? null : reason;
}
