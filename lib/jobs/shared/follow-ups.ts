import type { Comment, UnansweredComment } from '../../domain/comment.ts';
import { readSuggestions } from '../../github/body.ts';
import { isRestart } from '../../plan/answers.ts';
import { oldestFirst } from '../../plan/comments.ts';
import { isBoardKey, nounOf } from '../../plan/queue.ts';
import { digest, oneLine, tail } from '../../text/format.ts';
import { paragraphs, plain, prose, quote, readable } from '../../text/markdown.ts';
import type { Assignment } from './assignment.ts';
import type { JobContext } from './context.ts';
import type { Answer } from './results.ts';

const TITLE_LIMIT = 100;
/** The latest remarks on a closed pull request say why it was closed. The original description needs the rest. */
const REMARKS_LIMIT = 6_000;

/** Files the tickets that a comment asks for, and says which. An item gets one ticket, however often it is asked for. */
export async function fileFollowUps(
  { trackers: { board, tasks }, journal }: JobContext,
  assignment: Assignment,
  comment: UnansweredComment,
  // A result that an earlier release saved has no briefs.
  { action, items, title, briefs = [] }: Answer,
): Promise<string> {
  const { pull, body, ticket } = assignment;
  const asked = `${plain(comment.author)} [asked](${comment.url ?? pull.url})`;
  const source = `[pull request #${pull.number}](${pull.url})`;
  const briefFor = (item?: number): string => prose(briefs.find((one) => one.item === item)?.text ?? '');
  const fileOne = async (idempotencyKey: string, heading: string, ...description: string[]): Promise<string> => {
    const short = oneLine(heading, TITLE_LIMIT);
    const { label, url } = await (board ?? tasks).file(
      `${pull.url}:${idempotencyKey}`,
      short,
      paragraphs(...description),
      isBoardKey(pull.origin.key) ? pull.origin.key : undefined,
      comment.place === 'chat' ? undefined : comment.author,
    );
    journal.recordFiled({ label, url, title: short, pr: pull.number });
    return url ? `[${label}](${url})` : label;
  };
  const fileRequest = (): Promise<string> => {
    const key = `note:${comment.id}`;
    if (isRestart(action, pull)) {
      const opening = `${asked} for another attempt, after ${source} was closed without merging.`;
      return fileOne(
        key,
        title || ticket?.title || pull.title,
        opening,
        briefFor(),
        ...restartParts(assignment, comment),
      );
    }
    // A comment may say much else, so it is quoted only for want of a brief.
    const description = briefFor()
      ? [briefFor(), `${asked} for this on ${source}.`]
      : [`${asked} for this on ${source}:`, quote(comment.body)];
    return fileOne(key, title || `Follow up on pull request #${pull.number}`, ...description);
  };
  // An item is identified by its text, because removing one changes the numbers of the others.
  const fileItem = (number: number, item: string): Promise<string> =>
    fileOne(
      `item:${digest(item)}`,
      readable(item),
      `${asked} for item ${number} of ${source}:`,
      quote(item),
      briefFor(number),
    );

  const suggestions = readSuggestions(body);
  // The change that `both` asks for beside the items can be made only while the pull request is open.
  const hasRequest = items.length === 0 || (action === 'both' && pull.state !== 'open');
  const lines = hasRequest ? [`Filed as ${await fileRequest()}.`] : [];
  for (const number of new Set(items)) {
    const item = suggestions[number - 1];
    lines.push(
      item
        ? `Item ${number} is filed as ${await fileItem(number, item)}.`
        : `There is no item ${number} in the description.`,
    );
  }
  return lines.length > 1 ? lines.map((line) => `- ${line}`).join('\n') : lines.join();
}

/** None of the work reached the base, so the new ticket needs all that the old one asked, and why that attempt failed. */
function restartParts({ ticket, comments }: Assignment, request: UnansweredComment): string[] {
  const isRemark = ({ isOurs, id }: Comment): boolean => !isOurs && id !== request.id;
  const remarks = [...(ticket?.thread ?? []), ...comments].filter(isRemark).sort(oldestFirst);
  const said = remarks.map(({ author, body }) => paragraphs(`${plain(author)}:`, quote(body)));
  return [
    quote(request.body),
    said.length > 0 ? paragraphs('## What else people said', tail(paragraphs(...said), REMARKS_LIMIT)) : '',
    // As it is, since it goes back to where it came from. Escaping it would break its images.
    ticket
      ? paragraphs(`## The original ${nounOf(ticket)}, ${ticket.label}: ${plain(ticket.title)}`, ticket.description)
      : '',
  ];
}
