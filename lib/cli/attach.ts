import { existsSync } from 'node:fs';
import { attachSession } from '../bridge/attach.ts';
import { me, wakeGate } from '../jobs/exclusively.ts';
import type { Services } from '../jobs/services.ts';
import { worktreeAt } from '../jobs/workplace.ts';
import { findItem, stopAgent } from '../loop/control.ts';
import { attachLock } from '../loop/local.ts';
import { clearUpAfterDeadWorkers } from '../loop/recover.ts';
import { isAlive } from '../machine/identity.ts';
import { nameOf, type Work } from '../plan/actions.ts';
import { runningJobs } from '../store/jobs.ts';
import { releaseLock, takeLock } from '../store/locks.ts';
import { Store } from '../store/store.ts';
import { worktreeRows } from '../store/worktrees.ts';
import type { Common } from './action.ts';
import { configure } from './configure.ts';
import { servicesFor } from './identify.ts';
import { currentStatus } from './look.ts';
import { print, warn } from './terminal.ts';
import { until } from './until.ts';

/** An agent stops within seconds, and a write that is under way within its timeout. */
const STOP_MS = 60_000;

/** Holds the loop off a ticket for as long as the user has its session. The hold is a lock, so it dies with us. */
export async function attach(options: Common, name: string): Promise<void> {
  const config = configure(options);
  const store = Store.open(config.stateDir);
  const item = findItem((await currentStatus(config, store)).items, name);
  const services = await servicesFor(config, store);
  const { session, branch, folder = '' } = worktreeRows(store).find(({ key }) => key === item.key) ?? {};
  const other = takeLock(store, attachLock(item.key), me, isAlive);
  if (other) throw new Error(`${nameOf(item)} is attached already, in process ${other.pid}`);
  try {
    if (!session) throw new Error(`${nameOf(item)} has no session on this machine. Its agent's next turn starts one`);
    await vacate(services, item);
    const worktree = worktreeAt(services, folder);
    if (!existsSync(worktree.dir)) throw new Error(`${nameOf(item)} has no worktree any more`);
    // Or the next job, undoing what a killed reviewer left, would undo the user's work too.
    await worktree.recover();

    print(`The loop leaves ${nameOf(item)} alone until you exit. Its worktree is ${worktree.dir}`);
    const bin = config.settings.LO_CLAUDE_BIN;
    process.exitCode = await attachSession({ bin, cwd: worktree.dir, env: config.agentEnv, sessionId: session });
    if (await worktree.hasUnpushedWork(['HEAD'])) {
      const push = `git push ${services.identity.repository.cloneUrl} HEAD:${branch}`;
      print(`The worktree holds unpushed work. It goes out with the agent's next change, or with \`${push}\` there.`);
    }
  } finally {
    releaseLock(store, attachLock(item.key), me);
    wakeGate(store);
  }
}

/** Leaves no process of the ticket's job, not even of one whose worker died. */
async function vacate(services: Services, item: Work): Promise<void> {
  const { store } = services;
  stopAgent(store, item.key, 'the operator attached to its session');
  const isBusy = (): boolean => runningJobs(store).some(({ job, process }) => job.key === item.key && isAlive(process));
  if (!(await until(() => !isBusy(), STOP_MS))) throw new Error(`The agent of ${nameOf(item)} has not stopped yet`);
  await clearUpAfterDeadWorkers(services, warn);
}
