import { messageOf, Skipped } from './lib/domain/errors.ts';
import type { Job } from './lib/domain/job.ts';
import { doChore } from './lib/loop/chores.ts';
import { launch } from './lib/loop/launch.ts';
import type { Log } from './lib/loop/log.ts';
import { type GateServices, type Services, servicesOf } from './lib/loop/services.ts';
import { type Chore, describeAction, nameOf, subjectOf } from './lib/plan/actions.ts';
import type { Plan } from './lib/plan/plan.ts';

export interface ActionResult {
  action: Job | Chore;
  error: string | null;
  /** Why it was no longer due when its turn came. */
  skipped: string | null;
}

/** Does the chores at once, and hands each job to the runner. One action's failure stops no other. */
export async function tick(
  gate: GateServices,
  { jobs, chores, versions, policies, places }: Plan,
  log: Log,
): Promise<ActionResult[]> {
  const servicesFor = (action: Job | Chore): Services => servicesOf(gate, policies.get(action) ?? {});
  const results: ActionResult[] = [];

  async function attempt(action: Job | Chore, work: Promise<unknown>): Promise<void> {
    const result: ActionResult = { action, error: null, skipped: null };
    await work.catch((thrown) => {
      result[thrown instanceof Skipped ? 'skipped' : 'error'] = gate.redact(messageOf(thrown));
    });
    const machine = places.get(action as Job)?.machine;
    log(`${nameOf(action)}: ${describeResult(result)}${machine && !result.error ? `, on ${machine}` : ''}`);
    results.push(result);
  }

  // A ticket's own chores come before its job, which edits the same body. No job waits for the others.
  const waiting = new Set(chores);
  for (const job of jobs) {
    for (const chore of [...waiting].filter(({ key }) => key === subjectOf(job).key)) {
      waiting.delete(chore);
      await attempt(chore, doChore(servicesFor(chore), chore, versions.get(chore)));
    }
    await attempt(job, launch(servicesFor(job), job, places.get(job)));
  }
  for (const chore of waiting) await attempt(chore, doChore(servicesFor(chore), chore, versions.get(chore)));
  return results;
}

function describeResult({ action, error, skipped }: ActionResult): string {
  if (error !== null) return `could not ${describeAction(action)}: ${error}`;
  return skipped === null
    ? describeAction(action)
    : `skipped a planned step (${describeAction(action)}). Current state: ${skipped}`;
}
