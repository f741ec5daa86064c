import type { UnansweredComment } from '../../domain/comment.ts';
import { readSuggestions } from '../../github/body.ts';
import { digest, oneLine } from '../../text/format.ts';
import { paragraphs, plain, quote } from '../../text/markdown.ts';
import type { Assignment } from './assignment.ts';
import type { JobContext } from './context.ts';
import type { Answer } from './results.ts';

const TITLE_LIMIT = 100;

/** Files the tickets that a comment asks for, and says which. An item gets one ticket, however often it is asked for. */
export async function fileFollowUps(
  { trackers: { board, tasks }, journal }: JobContext,
  { pull, body }: Assignment,
  comment: UnansweredComment,
  { items, title }: Answer,
): Promise<string> {
  const asked = `${plain(comment.author)} [asked](${comment.url ?? pull.url})`;
  const source = `[pull request #${pull.number}](${pull.url})`;
  const fileOne = async (idempotencyKey: string, heading: string, ...description: string[]): Promise<string> => {
    const short = oneLine(heading, TITLE_LIMIT);
    const { label, url } = await (board ?? tasks).file(
      `${pull.url}:${idempotencyKey}`,
      short,
      paragraphs(...description),
    );
    journal.recordFiled({ label, url, title: short, pr: pull.number });
    return url ? `[${label}](${url})` : label;
  };
  if (items.length === 0) {
    const description = [`${asked} for this on ${source}:`, quote(comment.body)];
    const heading = title || `Follow up on pull request #${pull.number}`;
    return `Filed as ${await fileOne(`note:${comment.id}`, heading, ...description)}.`;
  }

  // An item is identified by its text, because removing one changes the numbers of the others.
  const fileItem = (number: number, item: string): Promise<string> =>
    fileOne(
      `item:${digest(item)}`,
      item,
      `Item ${number} of ${source}:`,
      quote(item),
      `${asked} for it with this comment. Any other item that it names has a ticket of its own.`,
      quote(comment.body),
    );

  const suggestions = readSuggestions(body);
  const lines = [];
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
