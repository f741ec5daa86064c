import { liveHolder } from '../jobs/exclusively.ts';
import { isAlive, signal } from '../machine/identity.ts';
import { endTagged } from '../machine/tagged.ts';
import { askToStop, runningJobs } from '../store/jobs.ts';
import { Store } from '../store/store.ts';
import { count } from '../text/format.ts';
import type { Common } from './action.ts';
import { configure } from './configure.ts';
import { currentStatus } from './look.ts';
import { byStage, section, showItem } from './show.ts';
import { lines, report } from './terminal.ts';
import { until } from './until.ts';

/** To finish the write that is under way. Whatever takes longer is killed, which loses nothing either. */
const GRACE_MS = 30_000;

export async function stop(options: Common & { now?: boolean }): Promise<void> {
  const config = configure(options);
  const store = Store.peek(config.stateDir);
  const gate = liveHolder(store, 'gate');
  if (gate && signal(gate, 'SIGTERM') && !(await until(() => !isAlive(gate), GRACE_MS))) signal(gate, 'SIGKILL');
  const ended = options.now ? await endAgents(store) : 0;

  const { items, agents, unreadable } = await currentStatus(config, store);
  const pulls = byStage(items).filter(({ pr, stage }) => pr !== null && stage !== 'merged' && stage !== 'closed');
  const text = lines(
    gate ? 'The gate has stopped.' : 'The gate was not running.',
    ended > 0 && `Ended ${count(ended, 'agent')}. The next \`start\` resumes the work.`,
    agents.length > 0 && `${count(agents.length, 'agent')} will finish the job in hand. \`stop --now\` ends that too.`,
    unreadable && `The list may be stale: ${unreadable}`,
    section('Pull requests', pulls.map(showItem)) ?? 'No pull request is open.',
  );
  report(options, { stopped: gate !== undefined, ended, agents, pulls }, text);
}

async function endAgents(store: Store): Promise<number> {
  const jobs = runningJobs(store).filter(({ process }) => isAlive(process));
  for (const { id } of jobs) askToStop(store, id, 'stopped by the operator');
  await until(() => !jobs.some(({ process }) => isAlive(process)), GRACE_MS);
  // What is left is slow, or its worker died, and no gate will come to clear up.
  const left = runningJobs(store);
  await endTagged((tag) => left.some(({ id }) => tag.endsWith(`.${id}`)));
  return jobs.length;
}
