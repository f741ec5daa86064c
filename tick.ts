import { messageOf } from './lib/domain/errors.ts';
import type { Services } from './lib/jobs/services.ts';
import { doChore } from './lib/loop/chores.ts';
import { launch } from './lib/loop/launch.ts';
import type { Log } from './lib/loop/log.ts';
import { type Chore, describeAction, type Job, nameOf } from './lib/plan/actions.ts';
import type { Plan } from './lib/plan/plan.ts';

export interface Done {
  action: Job | Chore;
  error: string | null;
}

/** Does the chores at once, and starts one worker for each job. One action's failure stops no other. */
export async function tick(services: Services, { jobs, chores }: Plan, log: Log): Promise<Done[]> {
  const done: Done[] = [];

  async function attempt(action: Job | Chore, work: Promise<unknown>): Promise<void> {
    const error = await work.then(
      () => null,
      (thrown) => services.redact(messageOf(thrown)),
    );
    log(`${nameOf(action)}: ${error ? `could not ${describeAction(action)}: ${error}` : describeAction(action)}`);
    done.push({ action, error });
  }

  // A ticket's own chores come before its job, which edits the same body. No job waits for the others.
  const waiting = new Set(chores);
  for (const job of jobs) {
    for (const chore of chores.filter(({ key }) => key === job.key)) {
      waiting.delete(chore);
      await attempt(chore, doChore(services, chore));
    }
    await attempt(job, launch(services, job));
  }
  for (const chore of waiting) await attempt(chore, doChore(services, chore));
  return done;
}
