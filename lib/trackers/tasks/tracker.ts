import type { Comment, Reaction, TicketComment } from '../../domain/comment.ts';
import type { Pull } from '../../domain/pull.ts';
import type { Ticket, TicketDetails, TicketLinks } from '../../domain/ticket.ts';
import type { DownloadedImage } from '../../machine/images.ts';
import { limitBody } from '../../plan/comments.ts';
import type { ProbeScope } from '../../plan/probe-scope.ts';
import { isTaskKey } from '../../plan/queue.ts';
import type { Store } from '../../store/store.ts';
import {
  addOurMessage,
  insertTask,
  type MessageRow,
  markTaken,
  messageRows,
  type TaskRow,
  taskAuthor,
  taskRows,
  titleOf,
  unansweredMessages,
} from '../../store/tasks.ts';
import { paragraphs } from '../../text/markdown.ts';
import type { Tracker, TrackerReading } from '../tracker.ts';

/** The tasks that were typed in, and their chats. They live in the store, so nothing here makes a request. */
export class TaskTracker implements Tracker {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  async probe({ openKeys }: Pick<ProbeScope, 'openKeys'>): Promise<TrackerReading> {
    const tasks = taskRows(this.#store).filter(
      ({ key, taken, scope }) => scope === this.#store.scope && (!taken || openKeys.includes(key)),
    );
    const unanswered = unansweredMessages(this.#store).map(toUnanswered);
    return { tickets: tasks.map(toTicket), unanswered, skipped: [], warnings: [] };
  }

  async read(key: string): Promise<TicketDetails | null> {
    const task = taskRows(this.#store).find((one) => one.key === key);
    if (!task) return null;
    const words =
      titleOf(task)
        .toLowerCase()
        .match(/[a-z0-9]+/g) ?? [];
    const isOwn = (message: MessageRow): boolean => message.key === key;
    return {
      ...toTicket(task),
      branch: `task/${[key.slice('TASK-'.length).toLowerCase(), ...words.slice(0, 6)].join('-')}`,
      description: task.text,
      labels: [],
      thread: messageRows(this.#store).filter(isOwn).map(toComment),
      unanswered: unansweredMessages(this.#store).filter(isOwn).map(toUnanswered),
    };
  }

  /** Nobody else can take a task, so it needs no claim. */
  async claim({ createdAt }: Ticket): Promise<number> {
    return createdAt;
  }

  async link({ key }: Ticket, { url }: Pick<Pull, 'url'>): Promise<void> {
    addOurMessage(this.#store, key, `link:${url}`, `I have opened ${url} for this.`);
    markTaken(this.#store, key);
  }

  async say(key: string, idempotencyKey: string, text: string): Promise<void> {
    if (isTaskKey(key)) addOurMessage(this.#store, key, `${key}:${idempotencyKey}`, text);
  }

  async answer({ key, id }: TicketComment, text: string): Promise<void> {
    addOurMessage(this.#store, key, id, text);
  }

  /** The chat has no reactions, so a 👍 is a message. */
  async react(comment: TicketComment, reaction?: Reaction): Promise<void> {
    if (reaction === 'acknowledged') await this.answer(comment, '👍');
  }

  async file(
    idempotencyKey: string,
    title: string,
    description: string,
    _sourceKey?: string,
    askedBy?: string,
  ): Promise<{ label: string; url: null }> {
    const label = this.#store.transaction(() => {
      const key = insertTask(this.#store, idempotencyKey, paragraphs(title, description));
      if (!taskAuthor(key).read(this.#store)) taskAuthor(key).write(this.#store, askedBy);
      return key;
    });
    return { label, url: null };
  }

  // A task has no claim, no columns, no assignee, no links and no images.
  async readLinks(): Promise<TicketLinks> {
    return { attachments: [], related: [] };
  }
  async release(): Promise<void> {}
  async move(): Promise<void> {}
  async assigneeOnGitHub(): Promise<null> {
    return null;
  }
  async downloadImages(): Promise<DownloadedImage[]> {
    return [];
  }
}

function toTicket(task: TaskRow): Ticket {
  const { key, createdAt, taken } = task;
  return {
    key,
    label: key,
    title: titleOf(task),
    textDigest: null,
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
    claim: null,
  };
}

function toComment({ id, text, createdAt, ours }: MessageRow): Comment {
  return { id, author: ours ? 'you' : 'the operator', body: text, createdAt, isOurs: ours !== null };
}

function toUnanswered(message: MessageRow): TicketComment {
  const { id, key, text } = message;
  const where = { key, label: key, place: 'chat', url: null, target: id, thread: null } as const;
  return { ...toComment(message), ...limitBody(text), ...where, hasTrigger: false };
}
