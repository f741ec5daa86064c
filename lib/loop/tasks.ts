// Work without a ticket. The CLI and the live view both come here.

import type { Config, GateConfig } from '../config/config.ts';
import { findRepository } from '../config/repositories.ts';
import { UsageError } from '../domain/errors.ts';
import { namesInLines } from '../plan/routing.ts';
import { savedGitHub } from '../runners/readings.ts';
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
  /** Set if the gate serves several repositories. */
  repoName?: string;
  /** The first is the request itself. It has an `author` if someone asked for the task on a pull request. */
  messages: { from: 'operator' | 'orchestrator'; author?: string; text: string; at: number }[];
}

/** The one that is named, or that a `repo:` line names, or the default. Someone is at the keyboard, so it asks at once. */
export function repositoryOfTask(config: GateConfig, text: string, named: string | undefined): Config {
  const { repositories, routing } = config;
  if (named !== undefined) return findRepository(repositories, named, 'The repository');
  if (!routing) return config;
  const [wanted = routing.byDefault, second] = namesInLines(text);
  if (second) throw new UsageError('A task belongs to one repository. Send one task for each');
  if (wanted) return findRepository(repositories, wanted, 'The repository');
  const names = repositories.map(({ name }) => name).join(', ');
  throw new UsageError(
    `Which repository is this for? Choose one (\`--repo NAME\` in the CLI), or add a line "repo: NAME". The choices are: ${names}`,
  );
}

/** `store` is that of the task's repository. Returns the task's key. */
export function startTask(store: Store, text: string): string {
  const key = addTask(store, text);
  wakeGate(store);
  return key;
}

/** Returns the task's key. */
export function followUp(store: Store, name: string, text: string): string {
  const key = name.trim().toUpperCase();
  if (isOutOfSight(store, key)) {
    throw new UsageError(`The pull request of ${key} was closed too long ago to take follow-ups. Start a new task`);
  }
  addMessage(store, key, text);
  wakeGate(store);
  return key;
}

/** It was taken, and a probe since then saw no pull request of its own: nothing would ever read a message. */
function isOutOfSight(anyStore: Store, key: string): boolean {
  const task = taskRows(anyStore).find((one) => one.key === key);
  if (!task?.taken) return false;
  const store = anyStore.of(task);
  const probe = lastProbe.read(store);
  const { unreadable } = probe?.repositories?.find(({ policy }) => policy.scope === task.scope) ?? probe ?? {};
  const pulls = savedGitHub.read(store)?.reading.pulls;
  if (!probe || unreadable || !pulls || pulls.some(({ origin }) => origin.key === key)) return false;
  return jobsOf(store, key).every(({ endedAt }) => endedAt !== null && endedAt < probe.at);
}

/** The latest, oldest first. With `only`, just the task of that key, however old. */
export function listTasks({ routing, repositories }: GateConfig, store: Store, only?: string): Task[] {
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
      const repoName = routing && repositories.find(({ scope }) => scope === task.scope)?.name;
      return { key: task.key, title: titleOf(task), repoName, messages };
    });
}
