import { runnerFor } from '../loop/services.ts';
import { fullDisk } from '../machine/disk.ts';
import { isAlive, signal } from '../machine/identity.ts';
import { lines } from '../machine/terminal.ts';
import { isOver } from '../plan/decision.ts';
import type { Runner } from '../runners/runner.ts';
import { runningJobs } from '../store/jobs.ts';
import { Store } from '../store/store.ts';
import { count } from '../text/format.ts';
import { type Common, configure, report } from './command.ts';
import { currentStatus } from './current-world.ts';
import { type RunningGate, runningGate } from './running-gate.ts';
import { byStage, section, showItem } from './show.ts';
import { until } from './until.ts';

/** To finish the write that is under way. Whatever takes longer is killed, which loses nothing either. */
const GRACE_MS = 30_000;
/** Enough for a gate that was only suspended. */
const OVERDUE_GRACE_MS = 3_000;

export async function stop(options: Common & { now?: boolean }): Promise<void> {
  const config = configure(options);
  const gate = await runningGate(config.stateDir);
  if (gate) await endGate(gate);
  const store = Store.peek(config.stateDir);
  const stopped = options.now ? await endAgents(store, runnerFor(config, store)) : [];

  const { items, agents, unreadable } = await currentStatus(config, store);
  // One on another machine may have been out of reach.
  const ended = stopped.filter((id) => !agents.some((agent) => agent.id === id && agent.machine)).length;
  const pulls = byStage(items).filter(({ pr, stage }) => pr !== null && !isOver(stage));
  const text = lines(
    gate ? 'The gate has stopped.' : 'The gate was not running.',
    ended > 0 && `Ended ${count(ended, 'agent')}. The next \`start\` resumes the work.`,
    agents.length > 0 &&
      `${count(agents.length, 'agent')} will finish the current job first. To stop immediately, run \`stop --now\`.`,
    unreadable && `The list may be stale: ${unreadable}`,
    section('Pull requests', pulls.map(showItem)) ?? 'No pull request is open.',
  );
  report(options, { stopped: gate !== undefined, ended, agents, pulls }, text);
}

async function endGate(gate: RunningGate): Promise<void> {
  const hasEnded = (limitMs: number): Promise<boolean> => until(() => !isAlive(gate), limitMs);
  signal(gate, 'SIGTERM');
  // A suspended process handles no signal until it goes on.
  signal(gate, 'SIGCONT');
  if (await hasEnded(gate.overdue ? OVERDUE_GRACE_MS : GRACE_MS)) return;
  signal(gate, 'SIGKILL');
  if (!(await hasEnded(GRACE_MS))) throw new Error(`The gate, process ${gate.pid}, does not end even on SIGKILL`);
}

/** Returns their jobs' ids. */
async function endAgents(store: Store, runner: Runner): Promise<string[]> {
  const ids = (await runner.observe()).running.map(({ id }) => id);
  // A request to stop is a write to the store. On a full disk, the workers have stopped their jobs already.
  if (!fullDisk(store.stateDir)) {
    for (const id of ids) runner.stop(id, 'stopped by the operator');
    await until(async () => {
      await runner.synchronize?.();
      return !ids.some((id) => runner.isRunning(id));
    }, GRACE_MS);
  }
  // A job that has not ended by now is slow, or its worker died. With no gate, nothing else would clean up after it.
  await Promise.all(runningJobs(store).map(({ id }) => runner.kill(id)));
  return ids;
}
