import type { UnansweredComment } from '../../domain/comment.ts';
import { COMMENT_READ_LIMIT, isOnTicket } from '../../plan/comments.ts';
import { oneLine, thousands } from '../../text/format.ts';
import { paragraphs, plain, prose } from '../../text/markdown.ts';

/** Enough to tell one comment from another. */
const EXCERPT_LIMIT = 120;
/** A list, a heading, a quotation, a table or a fence works only at the start of a line. */
const STARTS_WITH_BLOCK = /^(?:(?:[-*+]|#+|\d+[.)])\s|[>|]|```)/;

/** An answer that names the comment's author, and says so if the comment was too long to read. */
export function addressed(comment: UnansweredComment, answer: string): string {
  const name = isOnTicket(comment) ? plain(comment.author) : `@${comment.author}`;
  const text = prose(answer);
  const opening = comment.place === 'chat' ? text : `${name}:${STARTS_WITH_BLOCK.test(text) ? '\n\n' : ' '}${text}`;
  const limit = thousands(COMMENT_READ_LIMIT);
  return paragraphs(opening, comment.cut && `_Your comment was too long: I read only its first ${limit} characters._`);
}

/** Quotes the comment, for an answer that is not in its thread. Lines that the comment itself quotes are left out. */
export function excerpt({ place, body }: UnansweredComment): string {
  if (place === 'label') return '**Starting over**, as the label asks.';
  return `> ${plain(oneLine(body.replace(/^>.*$/gm, '').trim() || body, EXCERPT_LIMIT))}`;
}
