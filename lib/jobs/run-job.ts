import { messageOf, ServiceError, Skipped } from '../domain/errors.ts';
import type { Job, Outcome } from '../domain/job.ts';
import { NO_ACCESS } from '../plan/push-blocks.ts';
import { advice } from './advice.ts';
import { author } from './author.ts';
import { check } from './check.ts';
import { desk } from './desk.ts';
import { fix } from './fix.ts';
import { proposeRules } from './propose-rules.ts';
import { repair } from './repair.ts';
import { reply } from './reply.ts';
import { review } from './review.ts';
import { screenshot } from './screenshot.ts';
import { type JobContext, JobEnd } from './shared/context.ts';
import { take } from './take.ts';
import { trial } from './trial.ts';

export interface JobResult {
  outcome: Outcome;
  error: string | null;
}

/** Never throws. The outcome is `done` only if the job's product exists. */
export async function runJob(context: JobContext, job: Job): Promise<JobResult> {
  try {
    await dispatch(context, job);
    return { outcome: 'done', error: null };
  } catch (thrown) {
    const error = context.signal.reason ?? thrown;
    context.journal.report({ type: 'warning', text: messageOf(error) });
    if (error instanceof JobEnd && error.obstacle) context.journal.recordObstacle(error.obstacle);
    // The gate's probe would notice its own credentials failing, but not those of another machine.
    if (context.place && error instanceof ServiceError && error.kind === 'unauthorised') {
      context.journal.recordPushBlock(NO_ACCESS, { reason: error.message, needsPerson: true });
      return { outcome: 'stopped', error: context.redact(error.message) };
    }
    return { outcome: outcomeOf(error), error: context.redact(messageOf(error)) };
  }
}

async function dispatch(context: JobContext, job: Job): Promise<void> {
  switch (job.kind) {
    case 'author':
      return author(context, { ...job, pr: job.pr ?? (await take(context, job)) });
    case 'review':
    case 'recheck':
      return review(context, job);
    case 'check':
      return check(context, job);
    case 'fix':
      return fix(context, job);
    case 'advice':
      return advice(context, job);
    case 'repair':
      return repair(context, job);
    case 'screenshot':
      return screenshot(context, job);
    case 'reply':
      return reply(context, job);
    case 'desk':
      return desk(context, job);
    case 'propose-rules':
      return proposeRules(context, job);
    case 'trial':
      return trial(context, job);
  }
}

function outcomeOf(error: unknown): Outcome {
  if (error instanceof JobEnd) return error.outcome;
  if (error instanceof Skipped) return 'stopped';
  return error instanceof ServiceError && error.kind !== 'refused' ? 'cut' : 'failed';
}
