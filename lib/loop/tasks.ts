// Work without a ticket. The CLI and the live view both come here.

import { UsageError } from '../domain/errors.ts';
import { wakeGate } from '../jobs/exclusively.ts';
import { savedReadings } from '../jobs/readings.ts';
import { jobsOf } from '../store/jobs.ts';
import type { Store } from '../store/store.ts';
import { addMessage, addTask, chats, taskTickets } from '../store/tasks.ts';
import { lastProbe } from './last-probe.ts';

/** Months of them, and a list that the page can ask for every other second. */
const TASKS_LISTED = 100;

export interface Task {
  key: string;
  title: string;
  /** The first is the request itself. */
  messages: { from: 'operator' | 'orchestrator'; text: string; at: number }[];
}

/** Gives the task's key. */
export function startTask(store: Store, text: string): string {
  const key = addTask(store, text);
  wakeGate(store);
  return key;
}

/** Gives the task's key. */
export function followUp(store: Store, name: string, text: string): string {
  const key = name.trim().toUpperCase();
  if (isOutOfSight(store, key)) {
    throw new UsageError(`The pull request of ${key} was closed too long ago for it to answer. Start a new task`);
  }
  addMessage(store, key, text);
  wakeGate(store);
  return key;
}

/** It was taken, and a probe since then saw no pull request of its own: nothing would ever read a message. */
function isOutOfSight(store: Store, key: string): boolean {
  const probe = lastProbe.read(store);
  const pulls = savedReadings.read(store)?.github?.pulls;
  if (!probe || probe.unreadable || !pulls || pulls.some(({ origin }) => origin.key === key)) return false;
  const isTaken = taskTickets(store).some((task) => task.key === key && task.columnKind !== 'ready');
  return isTaken && jobsOf(store, key).every(({ endedAt }) => endedAt !== null && endedAt < probe.at);
}

/** The latest, oldest first. */
export function listTasks(store: Store): Task[] {
  return chats(store)
    .slice(-TASKS_LISTED)
    .map(({ key, title, text, createdAt, messages }) => ({
      key,
      title,
      messages: [{ body: text, createdAt, isOurs: false }, ...messages].map(({ body, createdAt: at, isOurs }) => {
        return { from: isOurs ? 'orchestrator' : 'operator', text: body, at };
      }),
    }));
}
