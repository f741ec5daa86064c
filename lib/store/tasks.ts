import { randomUUID } from 'node:crypto';
import { UsageError } from '../domain/errors.ts';
import { whyNotATask } from '../plan/task-text.ts';
import { digest, oneLine } from '../text/format.ts';
import { type Fact, fact } from './facts.ts';
import type { Store } from './store.ts';

export interface TaskRow {
  key: string;
  text: string;
  createdAt: number;
  taken: number;
  /** Its repository's. */
  scope: string;
}

export interface MessageRow {
  id: string;
  key: string;
  text: string;
  createdAt: number;
  /** For a message of ours, its idempotency key. An answer's is the id of the message that it answers. */
  ours: string | null;
}

const MESSAGES = "SELECT 'chat-' || id AS id, key, text, created_at AS createdAt, ours FROM messages AS message";

/** Of every repository, oldest first. */
export function taskRows(store: Store): TaskRow[] {
  return store.all('SELECT key, text, created_at AS createdAt, taken, scope FROM tasks ORDER BY created_at');
}

/** Who asked for a task on a pull request. One that the operator typed in has none. */
export const taskAuthor = (key: string): Fact<string> => fact(`task-author:${key}`);

export function titleOf({ text }: TaskRow): string {
  return oneLine(text.split('\n')[0] ?? '', 80);
}

/** Oldest first. */
export function messageRows(store: Store): MessageRow[] {
  return store.all(`${MESSAGES} ORDER BY message.id`);
}

export function unansweredMessages(store: Store): MessageRow[] {
  const isAnswered = "EXISTS (SELECT 1 FROM messages WHERE ours = 'chat-' || message.id)";
  const isOwn = 'key IN (SELECT key FROM tasks WHERE scope = ?)';
  return store.all(`${MESSAGES} WHERE ours IS NULL AND ${isOwn} AND NOT ${isAnswered}`, store.scope);
}

function checked(text: string): string {
  const refusal = whyNotATask(text);
  if (refusal) throw new UsageError(refusal);
  return text.trim();
}

/** Once for each `idempotencyKey`. Keys do not count up, so a task in a new store never gets an old pull request's key. */
export function insertTask(store: Store, idempotencyKey: string, text: string): string {
  const key = `TASK-${digest(idempotencyKey, 6).toUpperCase()}`;
  store.run(
    'INSERT OR IGNORE INTO tasks (key, text, created_at, scope) VALUES (?, ?, ?, ?)',
    key,
    text,
    Date.now(),
    store.scope,
  );
  return key;
}

export function addTask(store: Store, text: string): string {
  return insertTask(store, randomUUID(), checked(text));
}

export function markTaken(store: Store, key: string): void {
  store.run('UPDATE tasks SET taken = 1 WHERE key = ?', key);
}

export function addMessage(store: Store, key: string, text: string): void {
  const keys = taskRows(store).map((task) => task.key);
  if (!keys.includes(key)) {
    throw new UsageError(`There is no task "${oneLine(key)}". The latest are: ${keys.slice(-10).join(', ') || 'none'}`);
  }
  store.run('INSERT INTO messages (key, text, created_at) VALUES (?, ?, ?)', key, checked(text), Date.now());
}

/** Once for each `idempotencyKey`. */
export function addOurMessage(store: Store, key: string, idempotencyKey: string, text: string): void {
  const sql = 'INSERT OR IGNORE INTO messages (key, text, created_at, ours) VALUES (?, ?, ?, ?)';
  store.run(sql, key, text, Date.now(), idempotencyKey);
}
