import type { Job } from '../plan/actions.ts';
import { author } from './author.ts';
import type { JobContext } from './context.ts';
import { desk } from './desk.ts';
import { fix } from './fix.ts';
import { repair } from './repair.ts';
import { reply } from './reply.ts';
import { review } from './review.ts';
import { screenshot } from './screenshot.ts';
import { take } from './take.ts';

/** Returns once the job's product exists, and throws otherwise. */
export async function carryOut(context: JobContext, job: Job): Promise<void> {
  switch (job.kind) {
    case 'author':
      return author(context, { ...job, pr: job.pr ?? (await take(context, job.key)) });
    case 'review':
      return review(context, job);
    case 'fix':
      return fix(context, job);
    case 'repair':
      return repair(context, job);
    case 'screenshot':
      return screenshot(context, job);
    case 'reply':
      return reply(context, job);
    case 'desk':
      return desk(context, job);
  }
}
