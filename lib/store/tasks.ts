import { randomUUID } from 'node:crypto';
import { COMMENT_READ_LIMIT, type Comment, limitBody, type TicketComment } from '../domain/comment.ts';
import { UsageError } from '../domain/errors.ts';
import type { Ticket, TicketDetails } from '../domain/ticket.ts';
import { digest, oneLine } from '../text/format.ts';
import type { Store } from './store.ts';

interface TaskRow {
  key: string;
  text: string;
  createdAt: number;
  taken: number;
}

interface MessageRow {
  id: number;
  key: string;
  text: string;
  createdAt: number;
  /** For a message of ours, what occasioned it. */
  ours: string | null;
}

export const isTaskKey = (key: string): boolean => key.startsWith('TASK-');

const tasks = (store: Store): TaskRow[] =>
  store.all('SELECT key, text, created_at AS createdAt, taken FROM tasks ORDER BY created_at');
const MESSAGES = 'SELECT id, key, text, created_at AS createdAt, ours FROM messages';
const noteId = (message: MessageRow): string => `chat-${message.id}`;

function checked(text: string): string {
  if (text.trim() === '') throw new UsageError('The text is empty. Say what should be done');
  if (text.length > COMMENT_READ_LIMIT)
    throw new UsageError(`The text has ${text.length} characters, and the limit is ${COMMENT_READ_LIMIT}`);
  return text.trim();
}

/** The key does not count up, so that a task in a new store never takes the name of an old pull request. */
function insertTask(store: Store, text: string, occasion: string): string {
  const key = `TASK-${digest(occasion, 6).toUpperCase()}`;
  store.run('INSERT OR IGNORE INTO tasks (key, text, created_at) VALUES (?, ?, ?)', key, text, Date.now());
  return key;
}

export function addTask(store: Store, text: string): string {
  return insertTask(store, checked(text), randomUUID());
}

/** A follow-up, where there is no Linear to file it in. Once for each `occasion`. */
export function fileTask(store: Store, occasion: string, text: string): string {
  return insertTask(store, text, occasion);
}

export function markTaken(store: Store, key: string): void {
  store.run('UPDATE tasks SET taken = 1 WHERE key = ?', key);
}

export function addMessage(store: Store, key: string, text: string): void {
  const keys = tasks(store).map((task) => task.key);
  if (!keys.includes(key))
    throw new UsageError(`There is no task "${oneLine(key)}". The latest are: ${keys.slice(-10).join(', ') || 'none'}`);
  store.run('INSERT INTO messages (key, text, created_at) VALUES (?, ?, ?)', key, checked(text), Date.now());
}

/** Once for each `occasion`. An answer's occasion is the id of its note. */
export function sayInChat(store: Store, key: string, occasion: string, text: string): void {
  store.run(
    'INSERT OR IGNORE INTO messages (key, text, created_at, ours) VALUES (?, ?, ?, ?)',
    key,
    text,
    Date.now(),
    occasion,
  );
}

function toTicket({ key, text, createdAt, taken }: TaskRow): Ticket {
  return {
    key,
    label: key,
    title: oneLine(text.split('\n')[0] ?? '', 80),
    source: 'task',
    url: null,
    column: taken ? 'Taken' : 'Tasks',
    columnKind: taken ? 'working' : 'ready',
    assignee: null,
    // Someone is waiting at the keyboard.
    priority: 1,
    createdAt,
    archived: false,
    blockedBy: [],
    claimed: false,
  };
}

export function taskTickets(store: Store): Ticket[] {
  return tasks(store).map(toTicket);
}

export function chatNotes(store: Store): TicketComment[] {
  const unanswered = `${MESSAGES} AS m WHERE ours IS NULL AND NOT EXISTS (SELECT 1 FROM messages WHERE ours = 'chat-' || m.id)`;
  return store.all<MessageRow>(unanswered).map((message) => {
    const { key, createdAt } = message;
    const id = noteId(message);
    return {
      ...limitBody(message.text),
      id,
      key,
      createdAt,
      label: key,
      place: 'chat',
      author: 'the operator',
      url: null,
      target: id,
      thread: null,
      hasTrigger: false,
    };
  });
}

export interface Chat extends Ticket {
  text: string;
  messages: (Comment & { isOurs: boolean })[];
}

export function chats(store: Store): Chat[] {
  const messages = store.all<MessageRow>(`${MESSAGES} ORDER BY id`);
  const toRemark = (message: MessageRow): Chat['messages'][number] => {
    const isOurs = message.ours !== null;
    return {
      id: noteId(message),
      author: isOurs ? 'you' : 'the operator',
      body: message.text,
      createdAt: message.createdAt,
      isOurs,
    };
  };
  return tasks(store).map((task) => ({
    ...toTicket(task),
    text: task.text,
    messages: messages.filter(({ key }) => key === task.key).map(toRemark),
  }));
}

export function taskBrief(store: Store, key: string): TicketDetails | null {
  const chat = chats(store).find((one) => one.key === key);
  if (!chat) return null;
  const { text, messages, ...ticket } = chat;
  const words = ticket.title.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const branch = `task/${[key.slice('TASK-'.length).toLowerCase(), ...words.slice(0, 6)].join('-')}`;
  return {
    ...ticket,
    branch,
    description: text,
    labels: [],
    thread: messages,
    unanswered: chatNotes(store).filter((note) => note.key === key),
  };
}
