import type { Job, Subject, WorkJob } from '../domain/job.ts';
import type { Hold, PartialWorld, RunningJob } from '../domain/world.ts';
import { oneLine } from '../text/format.ts';
import { type Chore, describeAction, isWorkJob, subjectOf } from './actions.ts';
import { yieldsToPerson } from './advice.ts';
import { withinBounds } from './bounds.ts';
import { handInKey } from './comments.ts';
import { decidePull } from './decide-pull.ts';
import { decideTicket, parkedStep } from './decide-ticket.ts';
import { type Decision, IN_MERGE_QUEUE, isOver, RANK, type Step } from './decision.ts';
import { recordOf } from './records.ts';
import { PAUSED_BY_USER } from './slots.ts';
import { isLive } from './stack.ts';
import type { WorkItem } from './work-items.ts';

const HOLDS: Record<Hold['kind'], string> = {
  paused: PAUSED_BY_USER,
  cancelled: 'cancelled by you; to continue, run `retry` or comment on its pull request',
  attached: 'you are attached to its session',
  parked: 'parked; to continue, run `retry` or comment',
};

/** The jobs that are handed comments while they run. `advice` is not, as it may change nothing but what bots found. */
const AUTHORING: Job['kind'][] = ['author', 'fix', 'repair'];

/** The jobs that never edit the pull request's body. */
const READ_ONLY: Job['kind'][] = ['review', 'recheck', 'check'];

/**
 * What happens next to one piece of work. The probe asks this about everything in sight. A job or a chore asks again
 * about its own work, on a fresh reading, before a write that cannot be taken back.
 */
export function decide(item: WorkItem, world: PartialWorld): Decision {
  const own = item.pull ? decidePull(item, world) : decideTicket(item, world);
  const decision = holdOn(own, world) ? { ...own, item: { ...own.item, stageUnderHold: own.step.stage } } : own;
  const running = world.local.running.find(({ job }) => isWorkJob(job) && job.key === item.work.key);
  if (!running) return { ...decision, step: whileIdle(item, decision, world) };
  // GitHub has no way to merge two edits of a body.
  const routineChores = decision.routineChores.filter(
    ({ kind }) => (kind !== 'describe' && kind !== 'link-companions') || READ_ONLY.includes(running.job.kind),
  );
  return { ...decision, step: whileRunning(item, decision, running, world), routineChores };
}

export function heldStep({ kind, by }: Hold): Step {
  const reason = by ? `stopped by ${oneLine(by)} in Linear; reply there to continue` : HOLDS[kind];
  return { stage: kind === 'parked' ? 'parked' : 'stopped', reason };
}

export function stopStep(subject: Subject, { id, stopping }: RunningJob, reason: string): Step {
  const stop: Chore = { ...subjectOf(subject), kind: 'stop', jobId: id, reason };
  return { stage: 'stopped', reason, chores: stopping ? [] : [stop] };
}

/** A hold does not silence the comments on a pull request that is over. */
function holdOn({ item, step }: Decision, { local }: PartialWorld): Hold | null {
  return isOver(step.stage) ? null : recordOf(local, item.key).hold;
}

/** The job that took a ticket names no pull request. Its own is the open one, or one that was closed while it ran. */
function isJobOf({ work, pull }: WorkItem, job: Job, startedAt = Infinity): job is WorkJob {
  if (!isWorkJob(job)) return false;
  if (job.pr === work.pr) return true;
  return job.pr === null && ((pull !== null && isLive(pull)) || (pull?.closedAt ?? 0) > startedAt);
}

function whileRunning(item: WorkItem, decision: Decision, running: RunningJob, world: PartialWorld): Step {
  const { step, comments } = decision;
  const whyNot = decision.whyUnwanted ?? decision.whyStopped;
  const { id: jobId, job, startedAt } = running;
  if (!isJobOf(item, job, startedAt)) {
    return {
      stage: step.stage,
      reason: step.wanted ? 'waiting: its agent is busy with another pull request' : step.reason,
    };
  }
  if (whyNot && job.kind !== 'reply') return stopStep(item.work, running, whyNot);
  if (item.pull?.isQueued && job.kind !== 'reply') return stopStep(item.work, running, IN_MERGE_QUEUE);
  if (yieldsToPerson(job, item.pull)) return stopStep(item.work, running, 'a person moved it into or out of draft');
  const hold = holdOn(decision, world);
  if (hold) return stopStep(item.work, running, heldStep(hold).reason);
  const handIns = comments.map((comment): Chore => {
    return { ...item.work, kind: 'hand-in', jobId, comment, once: handInKey(jobId, comment.id) };
  });
  const reason = describeAction({ ...job, pr: item.work.pr } as WorkJob);
  return { stage: 'working', reason, chores: AUTHORING.includes(job.kind) ? handIns : [] };
}

function whileIdle(item: WorkItem, decision: Decision, world: PartialWorld): Step {
  const hold = holdOn(decision, world);
  if (hold?.kind === 'parked' && !item.pull) return parkedStep(item.work.key, world.local);
  if (hold) return heldStep(hold);
  const { comments } = decision;
  const step = unfinishedStep(item, decision, world) ?? decision.step;
  const isFinal = decision.whyUnwanted !== null;
  return withinBounds(step, comments, world, (bound) => ({ ...item.work, ...bound, kind: 'park', comments, isFinal }));
}

/** A result that was paid for is posted before anything else is done. */
function unfinishedStep(
  item: WorkItem,
  { step, whyUnwanted, whyStopped }: Decision,
  { local }: PartialWorld,
): Step | null {
  const { unfinished } = recordOf(local, item.work.key);
  if (!unfinished || !isJobOf(item, unfinished) || step.stage === 'skipped' || item.pull?.unreadable) return null;
  if ((whyUnwanted || whyStopped || item.pull?.isQueued) && unfinished.kind !== 'reply') return null;
  if (yieldsToPerson(unfinished, item.pull)) return null;
  const job = { ...unfinished, repo: item.work.repo };
  return { stage: step.stage, reason: 'finish posting its result', wanted: { job, rank: RANK.unfinished, order: 0 } };
}
