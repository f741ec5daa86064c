import { COMMENT_READ_LIMIT, isOnPull, type UnansweredComment } from '../domain/comment.ts';
import { oneLine } from '../text/format.ts';
import { paragraphs, plain, prose } from '../text/markdown.ts';

/** Enough to tell one comment from another. */
const EXCERPT_LIMIT = 120;
/** A list, a heading, a quotation, a table or a fence works only at the start of a line. */
const STARTS_WITH_BLOCK = /^(?:(?:[-*+]|#+|\d+[.)])\s|[>|]|```)/;

/** An answer, by name, that owns up if the comment was cut. */
export function addressed(note: UnansweredComment, answer: string): string {
  const name = isOnPull(note) ? `@${note.author}` : plain(note.author);
  const text = prose(answer);
  const opening = note.place === 'chat' ? text : `${name}:${STARTS_WITH_BLOCK.test(text) ? '\n\n' : ' '}${text}`;
  const limit = COMMENT_READ_LIMIT.toLocaleString('en-US');
  return paragraphs(opening, note.cut && `_Your comment was cut: I read its first ${limit} characters._`);
}

/** Says what is being answered, where no thread does. What the person quoted themselves is not their comment. */
export function excerpt({ place, body }: UnansweredComment): string {
  if (place === 'label') return '**A redo**, as the label asks.';
  return `> ${plain(oneLine(body.replace(/^>.*$/gm, '').trim() || body, EXCERPT_LIMIT))}`;
}
