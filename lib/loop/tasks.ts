// Work without a ticket. The CLI and the live view both come here.

import { UsageError } from '../domain/errors.ts';
import { savedReadings } from '../runners/readings.ts';
import { lastProbe } from '../store/facts.ts';
import { jobsOf } from '../store/jobs.ts';
import { wakeGate } from '../store/locks.ts';
import type { Store } from '../store/store.ts';
import { addMessage, addTask, messageRows, taskAuthor, taskRows, titleOf } from '../store/tasks.ts';

/** Enough for months, and few enough for the page to ask for every other second. */
const TASKS_LISTED = 100;

export interface Task {
  key: string;
  title: string;
  /** The first is the request itself. It has an `author` if someone asked for the task on a pull request. */
  messages: { from: 'operator' | 'orchestrator'; author?: string; text: string; at: number }[];
}

/** Returns the task's key. */
export function startTask(store: Store, text: string): string {
  const key = addTask(store, text);
  wakeGate(store);
  return key;
}

/** Returns the task's key. */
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
  const isTaken = taskRows(store).some((task) => task.key === key && task.taken);
  return isTaken && jobsOf(store, key).every(({ endedAt }) => endedAt !== null && endedAt < probe.at);
}

/** The latest, oldest first. With `only`, just the task of that key, however old. */
export function listTasks(store: Store, only?: string): Task[] {
  const all = messageRows(store);
  return taskRows(store)
    .filter(({ key }) => only === undefined || key === only.trim().toUpperCase())
    .slice(-TASKS_LISTED)
    .map((task) => {
      const rows = [{ ...task, ours: null }, ...all.filter(({ key }) => key === task.key)];
      const messages = rows.map(({ ours, text, createdAt }, index): Task['messages'][number] => {
        const author = index === 0 ? taskAuthor(task.key).read(store) : undefined;
        return { from: ours ? 'orchestrator' : 'operator', author, text, at: createdAt };
      });
      return { key: task.key, title: titleOf(task), messages };
    });
}
