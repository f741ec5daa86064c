import type { TicketComment } from '../domain/comment.ts';
import type { DeskJob } from '../domain/job.ts';
import type { TicketDetails } from '../domain/ticket.ts';
import { alsoClaimFor } from '../plan/companions.ts';
import { decideClaim } from '../plan/desk.ts';
import { DESK_FOLDER } from '../plan/housekeeping.ts';
import { paragraphs, plain } from '../text/markdown.ts';
import { trackerOf } from '../trackers/tracker.ts';
import { askAgent } from './shared/agent-turn.ts';
import { addressed } from './shared/answers.ts';
import { endUnlessWanted, openWorktree } from './shared/assignment.ts';
import { threadBlock, ticketBlocks } from './shared/briefing.ts';
import { type JobContext, produceOnce } from './shared/context.ts';
import { block, commentText, promptText } from './shared/prompts.ts';
import { type Reread, rereadTicket } from './shared/reread.ts';
import { deskResult } from './shared/results.ts';

/** One continuous session answers what is asked on tickets that have no agent of their own. */
export async function desk(context: JobContext, job: DeskJob): Promise<void> {
  const { comment } = job;
  const atStart = await rereadIfWaiting(context, comment);
  if (!atStart) return;
  endUnlessWanted(context, job, atStart.world);
  const { value } = await produceOnce(context, job, () => writeAnswer(context, job, atStart.ticket));
  const now = await rereadIfWaiting(context, comment);
  if (!now) return;
  const outcome = value.take && (await claimIfAllowed(context, comment, now));
  await trackerOf(context.trackers, comment.key).answer(comment, paragraphs(addressed(comment, value.answer), outcome));
}

type Waiting = Reread & { ticket: TicketDetails };

/** Null if the comment has been answered or deleted. */
async function rereadIfWaiting(context: JobContext, { id, key }: TicketComment): Promise<Waiting | null> {
  const { world, ticket } = await rereadTicket(context, key);
  return ticket?.unanswered.some((comment) => comment.id === id) ? { world, ticket } : null;
}

/** Returns the sentence that tells the person what happens to the ticket. */
async function claimIfAllowed(
  context: JobContext,
  comment: TicketComment,
  { world, ticket }: Waiting,
): Promise<string | null> {
  const decision = decideClaim(comment, ticket, world);
  switch (decision.kind) {
    case 'refuse':
      return `_I cannot take this ticket: ${plain(decision.reason)}._`;
    case 'needs-trigger':
      return `_I have not taken it. To have me work on it, ask with \`${context.config.settings.LO_TRIGGER}\`._`;
    case 'queued-anyway':
      return null;
    case 'claim':
      context.signal.throwIfAborted();
      await trackerOf(context.trackers, ticket.key).claim(ticket, alsoClaimFor(ticket, world));
      return '_Taken. A draft pull request follows._';
  }
}

async function writeAnswer(
  context: JobContext,
  job: DeskJob,
  ticket: TicketDetails,
): Promise<{ answer: string; take: boolean }> {
  const { journal, config } = context;
  const { comment } = job;
  const { base } = context.github.repository;
  const { worktree } = await openWorktree(context, DESK_FOLDER, base, base);
  const prompt = paragraphs(
    promptText(config, 'desk'),
    await ticketBlocks(context, ticket),
    threadBlock(ticket.thread.filter(({ id }) => id !== comment.id)),
    comment.place === 'ticket-text' && promptText(config, 'called'),
    // A probe reads too little of the thread to know what a comment refers to.
    block('comment', commentText(ticket.unanswered.find(({ id }) => id === comment.id) ?? comment)),
  );
  const { value, contextTokens } = await worktree.temporarily(base, () =>
    askAgent(context, {
      job,
      worktree,
      prompt,
      catchUp: async () => block('your-earlier-summary', journal.deskSummary()),
      result: deskResult,
      access: 'inspect',
      session: 'own',
      hasBrowser: false,
      scopes: ['read', 'issues:write'],
      model: config.settings.LO_MODEL,
    }),
  );
  journal.saveDeskSummary(value.summary);
  if (contextTokens >= config.settings.LO_DESK_TOKENS) journal.endSession(DESK_FOLDER);
  return value;
}
