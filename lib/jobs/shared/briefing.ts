import { join } from 'node:path';
import type { Comment } from '../../domain/comment.ts';
import type { Finding } from '../../domain/review.ts';
import type { TicketDetails } from '../../domain/ticket.ts';
import type { DownloadedImage } from '../../machine/images.ts';
import { oldestFirst } from '../../plan/comments.ts';
import { describeFinding } from '../../plan/findings.ts';
import { head, tail } from '../../text/format.ts';
import { paragraphs } from '../../text/markdown.ts';
import { trackerOf } from '../../trackers/tracker.ts';
import type { Worktree } from '../../workspace/worktree.ts';
import type { Assignment } from './assignment.ts';
import type { JobContext } from './context.ts';
import { block, commentText } from './prompts.ts';

/** In characters. Together they leave most of a session for the work. */
const LIMITS = { ticket: 40_000, thread: 40_000, diff: 80_000 };

export async function ticketBlocks(context: JobContext, ticket: TicketDetails): Promise<string> {
  const labels = ticket.labels.length > 0 && `Labels: ${ticket.labels.join(', ')}`;
  const text = paragraphs(`${ticket.label}: ${ticket.title}`, labels, head(ticket.description, LIMITS.ticket));
  return paragraphs(block('ticket', text), block('images', await imageList(context, ticket)));
}

async function imageList({ trackers, tempDir }: JobContext, ticket: TicketDetails): Promise<string> {
  // Only the first few are downloaded, so the latest comment's come first: it is the one being answered.
  const [latest, ...earlier] = ticket.thread
    .map(({ body }) => body)
    .filter((body) => body.includes('!['))
    .reverse();
  const text = [latest, ticket.description, ...earlier].join('\n');
  return describeImages(await trackerOf(trackers, ticket.key).downloadImages(text, join(tempDir, 'images')));
}

function describeImages(images: DownloadedImage[]): string {
  return images
    .map((image) => `${image.url} ${'file' in image ? `is at ${image.file}` : `failed: ${image.problem}`}`)
    .join('\n');
}

export function threadBlock(comments: Comment[]): string | null {
  return block('thread', tail(comments.toSorted(oldestFirst).map(commentText).join('\n\n'), LIMITS.thread));
}

/** What a reviewer or the fix pass is told of some findings. */
export function findingsBlock(name: string, findings: Finding[]): string | null {
  const texts = findings.map((finding) => {
    const { id, severity, response, ruling, waivedBy } = finding;
    return [
      `Finding ${id} (${severity}): ${describeFinding(finding)}`,
      response && `The author's answer (${response.outcome}): ${response.reason}`,
      ruling && `A later reviewer said that it ${ruling.stands ? 'stands' : 'is settled'}: ${ruling.reason}`,
      waivedBy && `${waivedBy} has accepted it as it is.`,
    ]
      .filter(Boolean)
      .join('\n')
      .replaceAll('\n', '\n  ');
  });
  return block(name, texts.join('\n\n'));
}

export async function diffBlock(worktree: Worktree): Promise<string | null> {
  return block('diff', head(await worktree.diff(), LIMITS.diff));
}

export async function commitsBlock(worktree: Worktree, since: string): Promise<string | null> {
  return block('commits', head(await worktree.logSince(since), LIMITS.diff));
}

/** What any session on a pull request is told: the ticket, and the wanted comments on either. */
export async function briefing(
  context: JobContext,
  { ticket, pull, comments }: Assignment,
  isWanted: (comment: Comment) => boolean = () => true,
): Promise<string> {
  // Of all comments: those that are not wanted in the thread may be the very ones to answer.
  const images = await context.github.downloadImages(pull.number, comments, join(context.tempDir, 'images'));
  return paragraphs(
    `Pull request #${pull.number} is ${pull.state}. Its base is origin/${pull.base}.`,
    ticket ? await ticketBlocks(context, ticket) : block('ticket', pull.title),
    threadBlock([...(ticket?.thread ?? []), ...comments].filter(isWanted)),
    block('images-in-comments', describeImages(images)),
  );
}
