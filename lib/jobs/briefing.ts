import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Comment, oldestFirst } from '../domain/comment.ts';
import type { TicketDetails } from '../domain/ticket.ts';
import { head, tail } from '../text/format.ts';
import { paragraphs } from '../text/markdown.ts';
import { downloadImages } from '../trackers/linear/images.ts';
import type { Worktree } from '../workspace/worktree.ts';
import type { Assignment } from './assignment.ts';
import type { JobContext } from './context.ts';
import { block, spoken } from './prompts.ts';

/** In characters. Together they leave most of a session for the work. */
const LIMITS = { ticket: 40_000, thread: 40_000, diff: 80_000 };

export async function ticketBlocks(context: JobContext, ticket: TicketDetails): Promise<string> {
  const labels = ticket.labels.length > 0 && `Labels: ${ticket.labels.join(', ')}`;
  const text = paragraphs(`${ticket.label}: ${ticket.title}`, labels, head(ticket.description, LIMITS.ticket));
  return paragraphs(block('ticket', text), block('images', await imageList(context, ticket)));
}

async function imageList({ config, tempDir }: JobContext, ticket: TicketDetails): Promise<string> {
  const { linear: apiKey } = config.credentials;
  if (!apiKey) return '';
  const dir = join(tempDir, 'images');
  mkdirSync(dir, { recursive: true });
  // There is a limit, and the image that matters most is the one in the comment that is being answered.
  const [latest, ...earlier] = ticket.thread
    .map(({ body }) => body)
    .filter((body) => body.includes('!['))
    .reverse();
  const text = [latest, ticket.description, ...earlier].join('\n');
  const images = await downloadImages(text, dir, { apiKey, apiUrl: config.settings.LO_LINEAR_API_URL });
  return images
    .map((image) => `${image.url} ${'file' in image ? `is at ${image.file}` : `failed: ${image.problem}`}`)
    .join('\n');
}

export function threadBlock(remarks: Comment[]): string | null {
  return block('thread', tail(remarks.toSorted(oldestFirst).map(spoken).join('\n\n'), LIMITS.thread));
}

export async function diffBlock({ git, base }: Worktree): Promise<string | null> {
  const diff = await git.run(['diff', '--no-ext-diff', '--no-textconv', '--stat', '--patch', `${base}...HEAD`]);
  return block('diff', head(diff, LIMITS.diff));
}

/** What any session on a pull request is told: the ticket, and those remarks on it and on the pull request that pass. */
export async function briefing(
  context: JobContext,
  { ticket, pull, comments }: Assignment,
  isWanted: (remark: Comment) => boolean = () => true,
): Promise<string> {
  return paragraphs(
    `Pull request #${pull.number} is ${pull.state}. Its base is origin/${context.identity.repository.base}.`,
    ticket ? await ticketBlocks(context, ticket) : block('ticket', pull.title),
    threadBlock([...(ticket?.thread ?? []), ...comments].filter(isWanted)),
  );
}
