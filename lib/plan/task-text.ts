import { COMMENT_READ_LIMIT } from './comments.ts';

/** Why a text cannot be a task or a follow-up. The page asks before it sends, and the store before it saves. */
export function whyNotATask(text: string): string | null {
  if (text.trim() === '') return 'The text is empty. Say what should be done';
  if (text.length <= COMMENT_READ_LIMIT) return null;
  return `The text has ${text.length} characters, and the limit is ${COMMENT_READ_LIMIT}`;
}
