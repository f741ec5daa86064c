import { join } from 'node:path';
import type { Comment } from '../../domain/comment.ts';
import type { Marker } from '../../domain/marker.ts';
import type { Pull } from '../../domain/pull.ts';
import type { Finding } from '../../domain/review.ts';
import type { TicketDetails, TicketLinks } from '../../domain/ticket.ts';
import { readOwnLines, readSection } from '../../github/body.ts';
import type { DownloadedImage } from '../../machine/images.ts';
import { oldestFirst } from '../../plan/comments.ts';
import { workedElsewhere } from '../../plan/companions.ts';
import { EVIDENCE_NAMES, type Evidence } from '../../plan/evidence.ts';
import { describeFinding, isOpen } from '../../plan/findings.ts';
import { isReadyNote } from '../../plan/handover.ts';
import { historyOf } from '../../plan/history.ts';
import { head, tail } from '../../text/format.ts';
import { paragraphs } from '../../text/markdown.ts';
import { trackerOf } from '../../trackers/tracker.ts';
import type { Worktree } from '../../workspace/worktree.ts';
import type { Assignment } from './assignment.ts';
import { commandsBlock } from './commands.ts';
import type { JobContext } from './context.ts';
import { block, commentText, promptText } from './prompts.ts';
import { readTemplate } from './template.ts';
import { attachmentsBlock, earlierAttemptBlocks, relatedBlock } from './ticket-links.ts';

/** In characters. Together they leave most of a session for the work. */
const LIMITS = { ticket: 40_000, thread: 40_000, diff: 80_000 };

/** Who is speaking in each kind of our comments. The rest hold the words of the ticket's own agent. */
const SPEAKERS: Partial<Record<Marker['kind'], string>> = {
  review: 'a reviewer',
  recheck: 'a reviewer',
  ...Object.fromEntries(
    [
      'check',
      'disputed',
      'waived',
      'edited',
      'moved',
      'screenshot',
      'parked',
      'ready',
      'draft',
      'resolved',
      'closed',
    ].map((kind) => [kind, 'the orchestrator']),
  ),
};

/** A ticket and what surrounds it. `pr` is the pull request that the session is on. */
export async function ticketBlocks(
  context: JobContext,
  ticket: TicketDetails,
  pr: number | null = null,
): Promise<string> {
  const links = await trackerOf(context.trackers, ticket.key).readLinks(ticket.key);
  const labels = ticket.labels.length > 0 && `Labels: ${ticket.labels.join(', ')}`;
  const text = paragraphs(`${ticket.label}: ${ticket.title}`, labels, head(ticket.description, LIMITS.ticket));
  return paragraphs(
    block('ticket', text),
    repositoriesNote(context, ticket),
    attachmentsBlock(context, links, pr),
    await relatedBlock(context, links),
    block('uploads', await uploadList(context, ticket, links)),
    await earlierAttemptBlocks(context, ticket.key, links, pr),
  );
}

/** Without it, an author would attempt all of the ticket, and a reviewer would miss the other half. */
function repositoriesNote({ config, policy, lastOverview }: JobContext, ticket: TicketDetails): string | null {
  const claimed = Object.keys(ticket.claims ?? {}).filter((name) => name !== policy.repoName);
  const others = new Set([...claimed, ...workedElsewhere(ticket, { policy, remote: { overview: lastOverview() } })]);
  if (others.size === 0) return null;
  const names = `This one: ${policy.repoName}\nThe others: ${[...others].join(', ')}`;
  return paragraphs(promptText(config, 'several-repositories'), block('repositories', names));
}

async function uploadList(
  { trackers, tempDir }: JobContext,
  ticket: TicketDetails,
  links: TicketLinks,
): Promise<string> {
  // Only the first few are downloaded, so the latest comment's come first: it is the one being answered.
  const [latest, ...earlier] = ticket.thread
    .map(({ body }) => body)
    .filter((body) => body.includes(']('))
    .reverse();
  const attached = links.attachments.flatMap(({ title, url }) => (title === null ? [] : `[](${url})`));
  const parent = links.related.find(({ relation }) => relation === 'parent')?.text?.description;
  const text = [latest, ticket.description, ...attached, ...earlier, parent].join('\n');
  return describeImages(await trackerOf(trackers, ticket.key).downloadImages(text, join(tempDir, 'images')));
}

function describeImages(images: DownloadedImage[]): string {
  return images
    .map((image) => `${image.url} ${'file' in image ? `is at ${image.file}` : `failed: ${image.problem}`}`)
    .join('\n');
}

export function threadBlock(comments: Comment[]): string | null {
  const named = comments.map((one) =>
    one.isOurs && isReadyNote(one.body) ? { ...one, author: 'the orchestrator' } : one,
  );
  return block('thread', tail(named.sort(oldestFirst).map(commentText).join('\n\n'), LIMITS.thread));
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

/** The latest review, for the author who must answer it. Its comment is then left out of the thread. */
export function reviewBlocks({ history }: Assignment): { blocks: (string | null)[]; covers?: string } {
  const open = history.findings.filter(isOpen);
  if (open.length === 0) return { blocks: [] };
  // A review that objects and lists nothing has its summary as its finding.
  const summary = open.some(({ problem }) => problem === history.summary) ? null : history.summary;
  return { blocks: [block('review', summary), findingsBlock('open-findings', open)], covers: history.review?.id };
}

/** What a session needs in order to write or correct the description. */
export async function descriptionBlocks({ worktree, history, body }: Assignment): Promise<string> {
  return paragraphs(
    block('template', await readTemplate(worktree)),
    history.worked && block('description', readOwnLines(body, 'summary')),
    block('numbered-items', readSection(body, 'suggestions')),
  );
}

/** What the layers below did, as their authors tell it. */
function layersBlock(lower: Pull[]): string | null {
  const entries = lower.toReversed().map((pull) => {
    const { solution, decisions = [] } = historyOf(pull).details;
    const lines = [solution, ...decisions.map((one) => `Decided: ${one}`)].filter(Boolean);
    return [`#${pull.number}, on origin/${pull.branch}: ${pull.title}`, ...lines].join('\n').replaceAll('\n', '\n  ');
  });
  return block('layers-below', entries.join('\n\n'));
}

export function viewsBlock({ history: { views } }: Assignment): string | null {
  return block('views', views.map((view) => JSON.stringify(view)).join('\n'));
}

/** The evidence on the pushed commit. */
export function evidenceBlock({ evidence }: Assignment): string | null {
  const lines = Object.entries(evidence).map(
    ([name, { text }]) => `${EVIDENCE_NAMES[name as keyof Evidence]}: ${text}`,
  );
  return block('orchestrator-saw', lines.join('\n'));
}

export async function diffBlock(worktree: Worktree): Promise<string | null> {
  return block('diff', head(await worktree.diff(), LIMITS.diff));
}

export async function commitsBlock(worktree: Worktree, since: string): Promise<string | null> {
  return block('commits', head(await worktree.logSince(since), LIMITS.diff));
}

/** What any session on a pull request is told: the ticket, the wanted comments on either, and how to run the code. */
export async function briefing(
  context: JobContext,
  { ticket, pull, comments, worktree, lower }: Assignment,
  isWanted: (comment: Comment) => boolean = () => true,
): Promise<string> {
  // Of all comments: those that are not wanted in the thread may be the very ones to answer.
  const images = await context.github.downloadImages(pull.number, comments, join(context.tempDir, 'images'));
  const speakers = new Map(pull.markers.map(({ id, kind }) => [id, SPEAKERS[kind]]));
  const onPull = comments.map((comment) => ({ ...comment, author: speakers.get(comment.id) ?? comment.author }));
  const openState = pull.isDraft ? 'open, as a draft' : 'open, and marked ready';
  const state = { open: openState, merged: 'merged', closed: 'closed without merging' }[pull.state];
  return paragraphs(
    `Pull request #${pull.number} is ${state}. Its base is origin/${pull.base}.`,
    ticket ? await ticketBlocks(context, ticket, pull.number) : block('ticket', pull.title),
    layersBlock(lower),
    threadBlock([...(ticket?.thread ?? []), ...onPull].filter(isWanted)),
    block('images-in-comments', describeImages(images)),
    await commandsBlock(context, worktree),
  );
}
