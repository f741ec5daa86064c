import type { UnansweredComment } from '../domain/comment.ts';
import type { Details } from '../domain/marker.ts';
import { pullName } from '../plan/actions.ts';
import { effectOfAnswer } from '../plan/answers.ts';
import { isOnTicket } from '../plan/comments.ts';
import { waitsForComment } from '../plan/history.ts';
import { isPending, type Split, splitAfterAnswer } from '../plan/splits.ts';
import { paragraphs, plain } from '../text/markdown.ts';
import { trackerOf } from '../trackers/tracker.ts';
import { askAgent, labelledModel } from './shared/agent-turn.ts';
import { addressed, excerpt } from './shared/answers.ts';
import { type Assignment, type PullJob, readAssignment } from './shared/assignment.ts';
import { briefing, descriptionBlocks, diffBlock, evidenceBlock } from './shared/briefing.ts';
import { type JobContext, produceOnce } from './shared/context.ts';
import { detailsOf, renderDescription, updateDescription } from './shared/description.ts';
import { fileFollowUps } from './shared/follow-ups.ts';
import { block, commentText, promptText } from './shared/prompts.ts';
import { type Answer, type Description, replyResult } from './shared/results.ts';
import { splitBlocks, VERDICT_NOTES } from './shared/split-proposal.ts';

/** More than this wait for the next turn. */
const COMMENTS_PER_TURN = 20;

type Reply = Answer & { comment: UnansweredComment };

interface Replies {
  answers: Reply[];
  description?: Description;
}

/** Answers each comment where it was made. A change that an answer promises is the author's next job. */
export async function reply(context: JobContext, job: PullJob): Promise<void> {
  const assignment = await readAssignment(context, job);
  const { pull, worktree, decision } = assignment;
  const { value } = await worktree.temporarily(pull.branch, () =>
    produceOnce(context, job, () => writeAnswers(context, assignment, decision.comments.slice(0, COMMENTS_PER_TURN))),
  );
  const { answers, description } = value;
  if (description)
    await updateDescription(context, job.pr, { summary: await renderDescription(worktree, description, pull.head) });
  // Each comment meets the split as the one before has left it: a yes is no yes to parts that are about to change.
  let { history } = assignment;
  for (const answer of answers) {
    const isWaiting = decision.comments.some(({ id }) => id === answer.comment.id);
    if (!isWaiting) continue;
    const split = await post(context, { ...assignment, history }, answer, detailsOf(description));
    history = { ...history, split };
  }
  if (answers.some(({ comment }) => comment.place === 'label')) await context.github.removeRedoLabel(job.pr);
}

async function writeAnswers(
  context: JobContext,
  assignment: Assignment,
  comments: UnansweredComment[],
): Promise<Replies> {
  const { job, worktree, ticket, pull, history } = assignment;
  const prompt = paragraphs(
    promptText(context.config, 'reply'),
    await briefing(context, assignment, ({ id }) => !comments.some((comment) => comment.id === id)),
    history.halt?.kind === 'disputed' && block('dispute', history.halt.details?.question),
    splitBlocks(context.config, assignment),
    await descriptionBlocks(assignment),
    pull.state === 'open' && evidenceBlock(assignment),
    ...comments.map((comment) => block('comment', commentText(comment))),
  );
  const { value } = await askAgent(context, {
    job,
    worktree,
    prompt,
    catchUp: () => diffBlock(worktree),
    result: replyResult(comments.length, isPending(history.split)),
    access: 'read',
    session: 'own',
    hasBrowser: false,
    scopes: ['read'],
    model: labelledModel(ticket) ?? context.config.settings.LO_MODEL,
  });
  return { ...value, answers: comments.map((comment, index) => ({ ...(value.answers[index] as Answer), comment })) };
}

/** Returns the proposed split, if there is one, as this answer leaves it. */
async function post(
  context: JobContext,
  assignment: Assignment,
  answer: Reply,
  described?: Details,
): Promise<Split | null> {
  const { github, trackers } = context;
  const { job, pull, history, decision, ticket } = assignment;
  const { comment } = answer;
  const effect = effectOfAnswer(answer.action, comment, pull, history);
  const { owes, needsTicket, retries, overrules, isHeldByCheck, leavesEdit } = effect;
  const split = effect.split === 'agreed' || effect.split === 'declined' ? effect.split : undefined;
  const { id, url, author, body } = comment;
  if (effect.isCorrection) context.journal.recordCorrection({ id, url, author, body, pr: job.pr, at: Date.now() });
  const text = paragraphs(
    addressed(comment, answer.answer),
    needsTicket && (await fileFollowUps(context, assignment, comment, answer)),
    effect.split && VERDICT_NOTES[effect.split],
    (owes || split) && decision.whyUnwanted && `_This is waiting, because ${decision.whyUnwanted}._`,
    overrules === 'yes' && `_The review's objections are waived by ${plain(comment.author)}._`,
    overrules === 'unclear' && '_To overrule the review, reply `overrule`, or mark the pull request ready._',
    isHeldByCheck && '_The check still has to pass: it cannot be overruled. Reply `try again`, or say what to change._',
  );
  const details = overrules === 'yes' ? { ...described, waivedBy: comment.author } : described;
  const marker = {
    owes,
    retries,
    split,
    details,
    draftToggles: pull.draftToggles,
    ticket: (leavesEdit && ticket?.textDigest) || undefined,
  };

  if (!isOnTicket(comment)) {
    const shown = paragraphs(comment.thread === null && excerpt(comment), text);
    const fixes = owes && comment.place === 'line' ? [comment.id] : [];
    await github.postMarker(job.pr, { ...marker, kind: 'answer', acks: [comment.id], fixes }, shown, comment);
    return splitAfterAnswer(history.split, marker);
  }
  // The pull request comes first: once the comment has its answer, no later job would come back to it.
  if (pull.state === 'open' && (owes || split || details || waitsForComment(pull, history))) {
    const where = comment.place === 'chat' ? "in the task's chat" : 'on the ticket';
    const told = paragraphs(`**Answered ${where}.**`, excerpt(comment), text);
    await github.postMarker(job.pr, { ...marker, kind: 'resumed', job: comment.id }, told);
  }
  const speaker = comment.copyFor && `For [${pullName(pull.number, context.policy.repoName)}](${pull.url}):`;
  await trackerOf(trackers, comment.key).answer(comment, paragraphs(speaker, text));
  return splitAfterAnswer(history.split, marker);
}
