import { isOnPull, oldestFirst, type UnansweredComment } from '../domain/comment.ts';
import { readSection } from '../github/body.ts';
import { postMarker, removeRedoLabel } from '../github/writes.ts';
import { steering, withdrawn } from '../plan/pull-case.ts';
import { paragraphs } from '../text/markdown.ts';
import { leavingNoTrace } from '../workspace/snapshot.ts';
import { addressed, excerpt } from './addressed.ts';
import { ask, labelledModel } from './agent.ts';
import { type Assignment, type PullJob, readAssignment } from './assignment.ts';
import { briefing, diffBlock } from './briefing.ts';
import type { JobContext } from './context.ts';
import { describe, renderDescription } from './describe.ts';
import { fileFollowUps } from './follow-ups.ts';
import { earlierResult, paidOnce } from './paid-once.ts';
import { block, promptText, spoken } from './prompts.ts';
import { type Answer, type Description, replyResult } from './results.ts';
import { answer } from './tickets.ts';

/** More than this wait for the next turn. */
const NOTES_PER_TURN = 20;

interface Replies {
  answers: (Answer & { note: UnansweredComment })[];
  description?: Description;
}

/** Answers each comment where it was made. A change that an answer promises is the author's next job. */
export async function reply(context: JobContext, job: PullJob): Promise<void> {
  const assignment = await readAssignment(context, job);
  const { pull, ticket, worktree } = assignment;
  const onTicket = ticket ? steering(pull, ticket, ticket.unanswered, context.policy) : [];
  const notes = [...pull.unanswered, ...onTicket].sort(oldestFirst);
  if (notes.length === 0 && !earlierResult(context, job)) return;
  const { value } = await leavingNoTrace(worktree, pull.branch, () =>
    paidOnce(context, job, () => think(context, assignment, notes.slice(0, NOTES_PER_TURN))),
  );
  if (value.description) await describe(context, job.pr, { summary: renderDescription(value.description) });
  for (const one of value.answers) {
    if (notes.some(({ id }) => id === one.note.id)) await post(context, assignment, one.note, one);
  }
  if (value.answers.some(({ note }) => note.place === 'label')) await removeRedoLabel(context.github, job.pr);
}

async function think(context: JobContext, assignment: Assignment, notes: UnansweredComment[]): Promise<Replies> {
  const { job, worktree, ticket, body } = assignment;
  const prompt = paragraphs(
    promptText(context.config, 'reply'),
    await briefing(context, assignment, ({ id }) => !notes.some((note) => note.id === id)),
    block('numbered-items', readSection(body, 'suggestions')),
    ...notes.map((note) => block('comment', spoken(note))),
  );
  const { value } = await ask(context, {
    key: job.key,
    worktree,
    prompt,
    catchUp: () => diffBlock(worktree),
    result: replyResult(notes.length),
    access: 'read',
    session: 'own',
    hasBrowser: false,
    scopes: ['read'],
    model: labelledModel(ticket) ?? context.config.settings.LO_MODEL,
  });
  return { ...value, answers: notes.map((note, index) => ({ ...(value.answers[index] as Answer), note })) };
}

async function post(context: JobContext, assignment: Assignment, note: UnansweredComment, said: Answer): Promise<void> {
  const { github, policy } = context;
  const { job, pull, history, ticket } = assignment;
  const action = note.place === 'label' ? 'change' : said.action;
  const owes = (action === 'change' || action === 'both') && pull.state === 'open';
  const isForTicket = action === 'change' ? !owes : action !== 'none';
  const filed = isForTicket && (await fileFollowUps(context, assignment, note, said));
  const held = owes && withdrawn(pull, ticket ?? undefined, policy);
  const text = paragraphs(addressed(note, said.answer), filed, held && `_This waits, because ${held}._`);
  const facts = { owes, draftToggles: pull.draftToggles };

  if (isOnPull(note)) {
    const shown = paragraphs(note.thread === null && excerpt(note), text);
    return postMarker(github, job.pr, { ...facts, kind: 'answer', acks: [note.id] }, shown, note);
  }
  // The pull request is told first: once the ticket has its answer, nothing would bring us back to this.
  if (pull.state === 'open' && (owes || history.halt || pull.draftToggles > history.knownToggles)) {
    const told = paragraphs('**Answered on the ticket.**', excerpt(note), text);
    await postMarker(github, job.pr, { ...facts, kind: 'resumed', job: note.id }, told);
  }
  await answer(context, job.key, note, text);
}
