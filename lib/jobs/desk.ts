import type { TicketComment } from '../domain/comment.ts';
import type { TicketDetails } from '../domain/ticket.ts';
import type { Job } from '../plan/actions.ts';
import { DESK_FOLDER } from '../plan/folder.ts';
import { closedReason, whyNotTake } from '../plan/queue.ts';
import { fact } from '../store/facts.ts';
import { setSession } from '../store/worktrees.ts';
import { paragraphs, plain } from '../text/markdown.ts';
import { answerId } from '../trackers/linear/ids.ts';
import { leavingNoTrace } from '../workspace/snapshot.ts';
import { addressed } from './addressed.ts';
import { ask } from './agent.ts';
import { threadBlock, ticketBlocks } from './briefing.ts';
import type { JobContext } from './context.ts';
import { paidOnce } from './paid-once.ts';
import { block, promptText, spoken } from './prompts.ts';
import { pullsFor } from './pulls-for.ts';
import { deskResult } from './results.ts';
import { answer, claim, readTicket } from './tickets.ts';
import { openWorktree } from './workplace.ts';

type DeskJob = Extract<Job, { kind: 'desk' }>;

const deskSummary = fact<string>('desk-summary');

/** One continuous session answers what is asked on tickets that have no agent of their own. */
export async function desk(context: JobContext, job: DeskJob): Promise<void> {
  const { note } = job;
  const asked = await stillAsking(context, note);
  if (!asked) return;
  const { value } = await paidOnce(context, job, () => consult(context, job, asked));
  const ticket = await stillAsking(context, note);
  if (!ticket) return;
  const outcome = value.take && (await takeOn(context, ticket, note));
  await answer(context, note.key, note, paragraphs(addressed(note, value.answer), outcome));
}

/** The ticket as it stands now, unless the note has been answered or deleted, which would leave nothing to reply to. */
async function stillAsking(context: JobContext, note: TicketComment): Promise<TicketDetails | null> {
  const ticket = await readTicket(context, note.key);
  if (!ticket) return null;
  const has = (id: string): boolean => ticket.thread.some((remark) => remark.id === id);
  return !has(answerId(note.id)) && (note.place === 'ticket-text' || has(note.id)) ? ticket : null;
}

/** Claims the ticket for the loop if it may, and says what follows. */
async function takeOn(context: JobContext, ticket: TicketDetails, note: TicketComment): Promise<string | null> {
  const refusal = closedReason(ticket) ?? (await pullsFor(context, ticket)).refusal;
  if (refusal) return `_There is nothing to take: ${plain(refusal)}._`;
  if (note.hasTrigger) {
    await claim(context, ticket);
    return '_Taken. A draft pull request follows._';
  }
  // With LO_ANSWER=all the desk also hears talk between people, which asks nothing of it.
  const way = `_I have not taken it. To have it worked, ask with \`${context.config.settings.LO_TRIGGER}\`._`;
  return whyNotTake(ticket, context.policy) && way;
}

async function consult(
  context: JobContext,
  { key, note }: DeskJob,
  ticket: TicketDetails,
): Promise<{ answer: string; take: boolean }> {
  const { store, config } = context;
  const branch = context.identity.repository.base;
  const { worktree } = await openWorktree(context, { key, branch, folder: DESK_FOLDER });
  const prompt = paragraphs(
    promptText(config, 'desk'),
    await ticketBlocks(context, ticket),
    threadBlock(ticket.thread.filter(({ id }) => id !== note.id)),
    note.place === 'ticket-text' && promptText(config, 'called'),
    block('comment', spoken(note)),
  );
  const { value, contextTokens } = await leavingNoTrace(worktree, branch, () =>
    ask(context, {
      key,
      worktree,
      prompt,
      catchUp: async () => block('your-earlier-summary', deskSummary.read(store)),
      result: deskResult,
      access: 'inspect',
      session: 'own',
      hasBrowser: false,
      scopes: ['read', 'issues:write'],
      model: config.settings.LO_MODEL,
    }),
  );
  deskSummary.write(store, value.summary);
  if (contextTokens >= config.settings.LO_DESK_TOKENS) setSession(store, DESK_FOLDER, null);
  return value;
}
