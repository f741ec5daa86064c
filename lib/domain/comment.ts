import { sliced } from '../text/format.ts';

/** Long enough for a stack trace and a paragraph; a pasted log would crowd the ticket out of the prompt. */
export const COMMENT_READ_LIMIT = 10_000;

/** Something said in a conversation, by us or by someone who may steer. */
export interface Comment {
  id: string;
  author: string;
  body: string;
  createdAt: number;
}

/** A remark that is owed an answer. */
export interface UnansweredComment extends Comment {
  place: 'conversation' | 'review' | 'line' | 'label' | 'ticket-comment' | 'ticket-text' | 'chat';
  /** The body was longer than NOTE_LIMIT. */
  cut: boolean;
  url: string | null;
  /** What a reaction is attached to. */
  target: string;
  /** The first comment of its thread, where the place has threads. */
  thread: string | null;
}

export interface TicketComment extends UnansweredComment {
  key: string;
  label: string;
  /** It holds the trigger word. */
  hasTrigger: boolean;
  /** Of a comment: who has its ticket now. A probe does not read the tickets of pull requests that are over. */
  assignee?: string;
}

/** A comment that steers nothing. Its text is not kept, so that it can reach no prompt. */
export interface SkippedComment {
  author: string;
  why: string;
}

export function limitBody(body: string): Pick<UnansweredComment, 'body' | 'cut'> {
  return { body: sliced(body, 0, COMMENT_READ_LIMIT), cut: body.length > COMMENT_READ_LIMIT };
}

export function isOnPull(note: UnansweredComment): boolean {
  return ['conversation', 'review', 'line', 'label'].includes(note.place);
}

export function seenKey(note: UnansweredComment): string {
  return `see:${note.id}`;
}

export function wasSeen(note: UnansweredComment, done: string[]): boolean {
  return done.includes(seenKey(note));
}

export function groupByKey<T extends { key: string }>(values: T[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const value of values) groups.set(value.key, [...(groups.get(value.key) ?? []), value]);
  return groups;
}

export function oldestFirst(a: { createdAt: number }, b: { createdAt: number }): number {
  return a.createdAt - b.createdAt;
}
