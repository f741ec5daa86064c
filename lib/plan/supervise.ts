import { wasSeen } from '../domain/comment.ts';
import { FRESH_RECORD, type Hold, type RunningJob, type TicketRecord, type World } from '../domain/world.ts';
import { dollars, oneLine } from '../text/format.ts';
import { type Chore, describeAction, type Job } from './actions.ts';
import { MAX_ATTEMPTS } from './next-step.ts';
import { CLEAN_SLATE } from './outcome.ts';
import { type Case, RANK, type Step, subjectOf } from './step.ts';

/** Crashes and outages are not the agent's fault and cost no attempt, but they cannot go on for ever either. */
const MAX_INTERRUPTIONS = 10;

const HOLDS: Record<Hold['kind'], string> = {
  paused: 'paused by you; `resume` goes on',
  cancelled: 'cancelled by you; `retry` or a comment on its pull request goes on',
  attached: 'you are attached to its session',
  parked: 'parked before it had a pull request; `retry` or a comment goes on',
};

/** The jobs that run in the author's session and change code. Only these are steered while they run. */
const AUTHORING: Job['kind'][] = ['author', 'fix', 'repair'];

/** The rules that hold for every ticket, whatever its next step is: one worker, holds, and bounds. */
export function supervise(theCase: Case, running: RunningJob | undefined, world: World): Step {
  const { item, step } = theCase;
  const record = world.local.records[item.key] ?? FRESH_RECORD;
  const isOwn = (job: Job): boolean => job.pr === item.pr || (job.pr === null && item.evidence !== null);
  if (running && (isOwn(running.job) || wasClosedUnder(theCase, running))) return whileRunning(theCase, running);
  if (running) return { stage: step.stage, reason: step.wish ? "waiting: its ticket's agent is busy" : step.reason };
  if (step.stage === 'merged' || step.stage === 'closed') {
    if (!step.wish && record.unfinished?.kind !== 'reply') return step;
  } else if (record.hold) {
    return { stage: record.hold.kind === 'parked' ? 'parked' : 'stopped', reason: HOLDS[record.hold.kind] };
  }

  const { unfinished } = record;
  const isWanted = step.stage !== 'skipped' && !theCase.isStale;
  if (unfinished && isWanted && isOwn(unfinished) && !isCalledOff(theCase, unfinished)) {
    const wish = { job: unfinished, rank: RANK.unfinished, order: 0 };
    return withinBounds(theCase, { stage: step.stage, reason: 'finish posting its result', wish }, record, world);
  }
  return withinBounds(theCase, step, record, world);
}

/** A job that took a ticket names no pull request, so the one that it opened is known by when it was closed. */
function wasClosedUnder({ closedAt }: Case, { job, startedAt }: RunningJob): boolean {
  return job.pr === null && (closedAt ?? 0) > startedAt;
}

function isCalledOff({ calledOff }: Case, job: Job): boolean {
  return calledOff !== null && job.kind !== 'reply';
}

function whileRunning(theCase: Case, { id, job, stopping }: RunningJob): Step {
  const { item, notes, calledOff } = theCase;
  const subject = { ...subjectOf(item), jobId: id };
  if (calledOff && isCalledOff(theCase, job)) {
    return {
      stage: 'stopped',
      reason: calledOff,
      chores: stopping ? [] : [{ ...subject, kind: 'stop', reason: calledOff }],
    };
  }
  const handIns = notes.map((note): Chore => ({ ...subject, kind: 'hand-in', note, once: `hand-in:${id}:${note.id}` }));
  return {
    stage: 'working',
    reason: describeAction({ ...job, pr: item.pr } as Job),
    chores: AUTHORING.includes(job.kind) ? handIns : [],
  };
}

function withinBounds({ item, notes }: Case, step: Step, stored: TicketRecord, { policy, now, local }: World): Step {
  if (!step.wish) return step;
  // Seeing a new comment, which this same tick will, resets the attempts.
  const record = notes.some((note) => !wasSeen(note, local.done)) ? { ...stored, ...CLEAN_SLATE } : stored;
  const { job } = step.wish;
  const park = (reason: string, detail: string | null): Step => {
    // The parking note answers the comments that the agent could not, so that each still gets its one answer.
    const owed = job.kind === 'desk' ? [job.note] : notes;
    return { stage: 'parked', reason, chores: [{ ...subjectOf(item), kind: 'park', reason, detail, notes: owed }] };
  };
  const task = describeAction(job);
  if (record.failures >= MAX_ATTEMPTS) return park(`${MAX_ATTEMPTS} attempts to ${task} failed`, record.lastError);
  if (record.interruptions >= MAX_INTERRUPTIONS)
    return park(`${MAX_INTERRUPTIONS} tries to ${task} were cut short`, record.lastError);
  const needsBudget = job.kind !== 'desk' && job.kind !== 'screenshot' && step.wish.rank !== RANK.unfinished;
  if (needsBudget && policy.ticketBudgetUsd > 0 && record.spentUsd >= policy.ticketBudgetUsd) {
    return park(`LO_TICKET_BUDGET_USD (${dollars(policy.ticketBudgetUsd)}) is spent`, null);
  }
  // The first setback is retried at once, so that a restart loses no time. All of them take some 200 probes, so that
  // an outage which a probe cannot see, of Claude's API or of git, has three hours to pass.
  const probesToWait = record.failures + Math.max(0, record.interruptions - 1) ** 2;
  if (probesToWait > 0 && now < record.lastEndedAt + probesToWait * policy.pollMs) {
    return { stage: step.stage, reason: `waiting to try again after: ${oneLine(record.lastError ?? 'a failure')}` };
  }
  return step;
}
