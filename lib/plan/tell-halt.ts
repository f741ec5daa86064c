import { paragraphs } from '../text/markdown.ts';
import type { Chore } from './actions.ts';
import { isOnTicket } from './comments.ts';
import type { PullStatus } from './evidence.ts';
import { isParkedBy } from './parked-comments.ts';
import { type PullItem, workOf } from './work-items.ts';

/** Repeats why a pull request has stopped in its task's chat, or on a ticket where a comment waits because of that. */
export function tellHalt({ ticket, comments }: PullItem, { pull, history: { halt } }: PullStatus): Chore[] {
  const isAwaited = comments.some((comment) => isOnTicket(comment) && isParkedBy(comment, halt));
  if (!halt || !(ticket?.source === 'task' || isAwaited)) return [];
  // An author's question or answer was posted there under its job's id, and the same id posts nothing twice.
  const isAuthors = halt.kind === 'blocked' || halt.kind === 'finding';
  const occasion = (isAuthors && halt.job) || `halt:${halt.id}`;
  const text = paragraphs(halt.text, pull.url);
  return [{ ...workOf(pull), kind: 'tell-halt', occasion, text, once: `tell-halt:${halt.id}` }];
}
