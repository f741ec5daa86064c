import { runJob } from '../../../lib/jobs/run-job.ts';
import { JobEnd } from '../../../lib/jobs/shared/context.ts';
import { subjectOf } from '../../../lib/plan/actions.ts';
import { storeJournal } from '../../../lib/runners/local/journal.ts';
import { addToInbox, askToStop, beginJob, endJob, runningJobs } from '../../../lib/store/jobs.ts';
import { toRunningJob } from '../../../lib/store/local.ts';
import { thisProcess } from '../../../lib/store/locks.ts';
import { world } from '../../plan/worlds.ts';
import type { Night } from '../night.ts';
import { checkStart } from '../promises.ts';
import { agentTwin } from './agent.ts';
import { callerOf } from './caller.ts';
import { proverTwin } from './workspace.ts';

const { machine } = world();

/** Runs the real jobs in this process, one step at a time. A worker that is killed is simply never continued. */
export function runnerTwin(night: Night, store, connect) {
  const workers = new Map();

  function contextOf(order, worker) {
    const wait = () =>
      new Promise<void>((resolve) => {
        worker.resume = resolve;
        worker.onRest();
      });
    const { home } = worker;
    const caller = callerOf(home, wait, order.job);
    const connections = connect(home, wait, order.job);
    const onDisk = { keepScreenshot: () => night.id('png'), readScreenshot: () => Buffer.of() };
    const screenshot = () => (night.mishap(0.15) ? { problem: 'Blank', consoleErrors: [] } : { ok: true });
    return {
      ...connections,
      ...{ id: order.id, env: {}, tempDir: '/nowhere', privatePaths: [], browser: null, planner: null },
      // All workers share one process here, so they cannot wait for each other's lock.
      journal: { ...storeJournal(connections, order), ...onDisk, mayClaim: () => true },
      prover: proverTwin(home, caller, worker.stopping.signal),
      agent: agentTwin(home, caller, order.job),
      signal: worker.stopping.signal,
      takeScreenshots: async (_cwd, views) => views.map(screenshot),
    };
  }

  async function run(order, worker) {
    const { outcome, error } = await runJob(contextOf(order, worker), order.job);
    const { key } = subjectOf(order.job);
    const { failedInARow, name = '' } = worker.home;
    night.diary.push(`${name} ${key}: ${order.job.kind} ends ${outcome} ${error ?? ''}`);
    night.promise(!/is not a function|Cannot read|is not defined/.test(error), `a job threw: ${error}`);
    if (outcome === 'failed') failedInARow.set(key, (failedInARow.get(key) ?? 0) + 1);
    if (outcome === 'done') failedInARow.delete(key);
    endJob(store, order, outcome, error);
    workers.delete(order.id);
    worker.onRest();
  }

  return {
    workers,
    async start(order, { config }) {
      const home = night.repositories.find(({ policy }) => policy.scope === config.scope)!;
      checkStart(home, order.job, workers);
      const worker = { order, home, stopping: new AbortController(), resume: () => run(order, worker) };
      workers.set(order.id, worker);
    },
    send: (id, text) => addToInbox(store, id, text),
    stop(id, reason) {
      askToStop(store, id, reason);
      workers.get(id)?.stopping.abort(new JobEnd('stopped', reason));
    },
    async observe() {
      const running = runningJobs(store).filter(({ id }) => workers.has(id));
      return {
        machine,
        running: running.map((row) => toRunningJob(row)),
        folders: Object.fromEntries(night.repositories.map((one) => [one.policy.scope, [...one.worktrees.keys()]])),
      };
    },
    async recover() {
      for (const row of runningJobs(store)) if (!workers.has(row.id)) endJob(store, row, 'cut', 'its worker died');
    },

    /** Lets each worker go on for a while. In a calm night, each finishes. */
    async advance(oddsToRest: number) {
      for (const [id, worker] of [...workers]) {
        while (workers.has(id) && !night.mishap(oddsToRest)) {
          await new Promise((resolve) => {
            worker.onRest = resolve;
            worker.resume();
          });
          if (night.mishap(0.005)) workers.delete(id);
        }
      }
    },
    /** What each worker does when it finds that the store is new. */
    register() {
      for (const { order, home } of workers.values()) beginJob(store.of(home.policy), order, thisProcess);
    },
  };
}
