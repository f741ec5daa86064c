import { existsSync } from 'node:fs';
import { attachSession } from '../bridge/attach.ts';
import { UsageError } from '../domain/errors.ts';
import type { Subject } from '../domain/job.ts';
import { stopAgent } from '../loop/control.ts';
import { type Services, servicesOf } from '../loop/services.ts';
import { lines, print, warn } from '../machine/terminal.ts';
import { nameOf, pullName } from '../plan/actions.ts';
import { hostOf } from '../plan/distribute.ts';
import { findItems } from '../plan/names.ts';
import { plan } from '../plan/plan.ts';
import { runsJobs } from '../runners/setup.ts';
import { type HomeRow, homeRows } from '../store/homes.ts';
import { attachLock } from '../store/local.ts';
import { releaseLock, takeLock, wakeGate } from '../store/locks.ts';
import { Store } from '../store/store.ts';
import { worktreeRows } from '../store/worktrees.ts';
import { type Common, configure, report } from './command.ts';
import { currentWorlds } from './current-world.ts';
import { servicesFor } from './identify.ts';
import { until } from './until.ts';

/** An agent stops within seconds, and a write that is under way within its timeout. */
const STOP_MS = 60_000;

/** Holds the loop off a ticket for as long as the user has its session. The hold is a lock, so it dies with us. */
export async function attach(options: Common, name: string): Promise<void> {
  const config = configure(options);
  const anyStore = Store.open(config.stateDir);
  const worlds = await currentWorlds(config, anyStore);
  const [item, ...others] = findItems(plan(...worlds).items, name);
  if (others.length > 0) {
    throw new UsageError(
      `It has a session in each repository: ${[item, ...others].map(nameOf).join(', ')}. Name one as NAME#NUMBER`,
    );
  }
  const { policy } = worlds.find((one) => one.policy.repo === item.repo) ?? hostOf(worlds);
  const home = runsJobs(config) ? undefined : homeRows(anyStore.of(policy)).find(({ key }) => key === item.key);
  if (home) return reportHome(options, item, home);
  const services = servicesOf(await servicesFor(config, anyStore), policy);
  const { store } = services;
  const { session, branch, folder = '' } = worktreeRows(store).find(({ key }) => key === item.key) ?? {};
  const other = takeLock(store, attachLock(store, item.key));
  if (other) throw new Error(`${nameOf(item)} is attached already, in process ${other.pid}`);
  try {
    if (!session) throw new Error(`${nameOf(item)} has no session on this machine. Its agent's next turn starts one`);
    await endJobOf(services, item);
    const worktree = services.workspace.worktree(folder);
    if (!existsSync(worktree.dir)) throw new Error(`${nameOf(item)} has no worktree any more`);
    // A killed reviewer may have left a snapshot. If the next job restored it, the user's work would be lost.
    await worktree.recover();

    print(`No agent will work on ${nameOf(item)} until you exit. Its worktree is ${worktree.dir}`);
    const bin = config.settings.LO_CLAUDE_BIN;
    process.exitCode = await attachSession({
      bin,
      cwd: worktree.dir,
      env: services.config.agentEnv,
      sessionId: session,
    });
    if (await worktree.hasUnpushedWork()) {
      const push = `git push ${services.identity.repository.cloneUrl} HEAD:${branch}`;
      print(
        `The worktree has unpushed work. It will be pushed with the agent's next change, or with \`${push}\` there.`,
      );
    }
  } finally {
    releaseLock(store, attachLock(store, item.key));
    wakeGate(store);
  }
}

/** A session can be opened only where its files are. */
function reportHome(options: Common, item: Subject, { machine, dir, session }: HomeRow): void {
  const name = item.pr === null ? item.label : pullName(item.pr, item.repoName).replace(/^#/, '');
  const text = session
    ? lines(
        `The session of ${nameOf(item)} is on the machine ${machine}. To open it:`,
        `  here:   linear-orchestrator pause ${name}`,
        `  there:  cd '${dir.replaceAll("'", "'\\''")}' && claude --resume ${session}`,
        `  here:   linear-orchestrator resume ${name}`,
      )
    : `${nameOf(item)} has no session yet. Its worktree is ${dir}, on the machine ${machine}.`;
  report(options, { machine, dir, session }, text);
}

/** Leaves no process of the ticket's job, not even of one whose worker died. */
async function endJobOf(services: Services, item: Subject): Promise<void> {
  const { runner } = services;
  const id = stopAgent(services, item.key, 'the operator attached to its session');
  const hasStopped = await until(() => !id || !runner.isRunning(id), STOP_MS);
  if (!hasStopped) throw new Error(`The agent of ${nameOf(item)} has not stopped yet`);
  await runner.recover(warn);
}
