// What a job works with on another machine: that machine's credentials and folders, and the gate's knowledge.
import type { TicketDetails } from '../../../domain/ticket.ts';
import type { Local } from '../../../domain/world.ts';
import type { Journal } from '../../../jobs/shared/journal.ts';
import { subjectOf } from '../../../plan/actions.ts';
import { recordOf } from '../../../plan/records.ts';
import { findJob } from '../../../store/jobs.ts';
import { remoteJob } from '../../../store/remote-jobs.ts';
import type { Store } from '../../../store/store.ts';
import { TaskTracker } from '../../../trackers/tasks/tracker.ts';
import { Clients, type Connections, openConnections } from '../../connections.ts';
import type { Setup } from '../../setup.ts';
import { type Dispatch, type GateState, TASK_CALLS } from '../messages.ts';
import { outboxOf, type Post, remoteJournal } from './journal.ts';
import { Lease } from './lease.ts';

/** What a machine passes to a job's process. */
export interface FromGate {
  dispatch: Dispatch;
  timeoutMs: number;
}

export function openForGate(
  setup: Setup,
  store: Store,
  { dispatch, timeoutMs }: FromGate,
  stopped: AbortSignal,
): { connections: Connections; journal: Journal; lease: Lease } {
  const { order, policy, known } = dispatch;
  const lease = new Lease(store, order.id, timeoutMs);
  const own = openConnections(setup, store, new Clients(setup.config, store, () => lease.wait(stopped)));
  const post = outboxOf(own, dispatch);
  const state = (): GateState => JSON.parse(remoteJob(store, order.id)?.state ?? 'null') ?? dispatch.state;
  if (own.linear?.lastSessions) own.linear.lastSessions = () => known.sessions;

  function readLocal(): Local {
    const [here, onGate] = [own.readLocal(), state().local];
    const local = { ...here, ...onGate, pushBlocks: { ...here.pushBlocks, ...onGate.pushBlocks } };
    const { key } = subjectOf(order.job);
    const record = recordOf(local, key);
    const { costUsd = 0 } = findJob(store, order.id) ?? {};
    return {
      ...local,
      spentTodayUsd: local.spentTodayUsd + costUsd,
      records: { ...local.records, [key]: { ...record, spentUsd: record.spentUsd + costUsd } },
    };
  }

  const connections: Connections = {
    ...own,
    policy,
    readLocal,
    trackers: { ...own.trackers, tasks: remoteTasks(store, () => state().task, post) },
    lastGitHubReading: () => known.github,
    lastOverview: () => known.overview,
  };
  return { connections, lease, journal: remoteJournal(connections, dispatch, post) };
}

/** The task lives in the gate's store. Each write is made here too, since `file` returns the new task's key. */
function remoteTasks(store: Store, readTask: () => TicketDetails | null, post: Post): TaskTracker {
  const [tasks, here] = [new TaskTracker(store), new TaskTracker(store)];
  const answered = new Set<string>();
  const writes = TASK_CALLS.map((method) => {
    const write = (...args: unknown[]): unknown => {
      if (method === 'answer') answered.add((args[0] as { id: string }).id);
      post({ type: 'task', method, args });
      return (here[method] as (...given: unknown[]) => unknown)(...args);
    };
    return [method, write];
  });
  async function read(key: string): Promise<TicketDetails | null> {
    const task = readTask();
    return task?.key === key ? { ...task, unanswered: task.unanswered.filter(({ id }) => !answered.has(id)) } : null;
  }
  return Object.assign(tasks, Object.fromEntries(writes), { read });
}
