// What the author, the fixes and a repair share: an agent's commits are scanned, checked, pushed and recorded.

import { PushRefused } from '../../domain/errors.ts';
import type { SavedResult } from '../../domain/job.ts';
import type { Details, LayerUpdate, RepairCause } from '../../domain/marker.ts';
import type { Thread } from '../../github/thread.ts';
import { needsDraftToPush } from '../../plan/advice.ts';
import { wasHandedComment } from '../../plan/comments.ts';
import { decideAgain, type Redecision, whyStop } from '../../plan/decide-again.ts';
import { mayBeSteered } from '../../plan/history.ts';
import { cureOf } from '../../plan/push-blocks.ts';
import { nounOf } from '../../plan/queue.ts';
import { paragraphs, prose } from '../../text/markdown.ts';
import { trackerOf } from '../../trackers/tracker.ts';
import type { ChangeAssignment, PullJob } from './assignment.ts';
import { type JobContext, JobEnd, produceOnce } from './context.ts';
import { finishCommits, pushBlocked } from './conventions.ts';
import { acceptResult, correctRefused, type Expectation, scanAndCheck, type Unpushed } from './corrections.ts';
import { deniedNote } from './denials.ts';
import { detailsOf, renderDescription, updateDescription } from './description.ts';
import { backToDraft } from './draft.ts';
import { parkRefused } from './refused-push.ts';
import { type Reread, rereadPull } from './reread.ts';
import type { ChangeResult } from './results.ts';
import { renderProposal } from './split-proposal.ts';
import { setTitle } from './title.ts';
import { visibleChangeInFiles } from './visible-change.ts';

/** What a job adds to the marker of its push. */
type PushKind = { reshoot?: true; details?: Details } & (
  | { kind: 'work'; ticket?: string }
  | { kind: 'fix' }
  | { kind: 'advice'; judged: string; acks: string[]; fixes?: string[] }
  | ({ kind: 'repair'; cause: RepairCause; retitled?: boolean } & LayerUpdate)
);

export interface Change<T extends ChangeResult> extends Expectation<T> {
  produce(): Promise<T>;
  /** The comment that records the push. `start` is the commit that the agent started from. */
  comment(result: T, start: string): { marker: PushKind; text: string };
}

export async function makeChange<T extends ChangeResult>(
  context: JobContext,
  assignment: ChangeAssignment,
  change: Change<T>,
): Promise<void> {
  const { job, pull } = assignment;
  const saved = await produceOnce(context, job, async () => acceptResult(assignment, change, await change.produce()));
  if (!pull.markers.some((marker) => marker.job === saved.id)) await deliver(context, assignment, change, saved);
}

async function deliver<T extends ChangeResult>(
  context: JobContext,
  assignment: ChangeAssignment,
  change: Change<T>,
  saved: SavedResult<Unpushed<T>>,
): Promise<void> {
  const { job, history } = assignment;
  const { id } = saved;
  const { unpushed, proof, scanned } = await scanAndCheck(context, assignment, change, saved);
  const { result } = unpushed;
  if (result.status !== 'done') return halt(context, assignment, id, result);

  const { world, ticket, comments, decision } = await confirmPush(context, job);
  // Before the push, so that a title check which the push starts reads the new one.
  await setTitle(context, assignment, result);
  const head = await push(context, assignment, scanned);
  if (head instanceof PushRefused) {
    const cure = cureOf(head.reason);
    if (cure === 'wait') throw pushBlocked(context, job, 'the pull request is in a merge queue', false);
    if (cure !== 'work') return parkRefused(context, job.pr, id, head.reason);
    const corrected = await correctRefused(context, assignment, change, { ...saved, value: unpushed }, head.reason);
    return deliver(context, assignment, change, corrected);
  }

  const summary = result.description && (await renderDescription(assignment.worktree, result.description, head));
  await updateDescription(context, job.pr, { summary, suggestions: result.suggestions });
  const files = await visibleChangeInFiles(context, assignment);
  const visibleChange = {
    visible: result.visible || files.visible,
    reshoot: files.reshoot || (result.visible && head !== unpushed.start),
    views: result.views,
  };
  const thanks = decision.routineChores.flatMap((chore) => (chore.kind === 'acknowledge' ? [chore.comment.id] : []));
  const allComments = [...comments, ...(ticket?.thread ?? [])].filter(({ id }) => !thanks.includes(id));
  const isSteered =
    !result.hadNoAgent && (wasHandedComment(id, world.local) || mayBeSteered(history, allComments, decision.comments));
  // The head differs if a person's commits were merged in during the push. Nothing has checked or reviewed those.
  const isOwn = head === unpushed.head;
  const pushed = { head, from: isOwn && !isSteered ? unpushed.start : undefined, clean: result.hadNoAgent };
  const { marker, text } = change.comment(result, unpushed.start);
  const details = { ...detailsOf(result.description), ...marker.details, proof: isOwn ? proof : undefined };
  const warning =
    proof?.check.state === 'failed' &&
    paragraphs('**The check still fails**, so this stays a draft.', deniedNote(result.denials));
  await context.github.postMarker(
    job.pr,
    { ...visibleChange, ...marker, ...pushed, details, job: id },
    paragraphs(warning, text),
  );
}

/** Reads the pull request again, and ends the job unless `plan` still wants its push. */
async function confirmPush(
  context: JobContext,
  job: PullJob,
  wasRedrafted = false,
): Promise<Reread & Thread & { decision: Redecision }> {
  const read = await rereadPull(context, job);
  const decision = decideAgain(job, read.world);
  const reason = whyStop(decision.step);
  if (reason) throw new JobEnd('stopped', reason);
  if (!needsDraftToPush(job, read.pull)) return { ...read, decision };
  if (wasRedrafted) throw new JobEnd('cut', 'GitHub does not show it as a draft yet');
  await backToDraft(
    context,
    read.pull,
    'advice',
    "a review bot's finding is being fixed, and the fix needs a re-check",
  );
  return confirmPush(context, job, true);
}

async function push(
  context: JobContext,
  assignment: ChangeAssignment,
  scanned?: string,
): Promise<string | PushRefused> {
  const { journal, signal } = context;
  const { worktree, pull, authorship } = assignment;
  signal.throwIfAborted();
  if ((await worktree.head()) !== scanned) throw new JobEnd('cut', 'something made a commit after the scan');
  journal.report({ type: 'step', text: `Pushing ${pull.branch}` });
  try {
    const head = await worktree.push(pull.branch, () => finishCommits(context, assignment, authorship));
    if (head) return head;
  } catch (error) {
    if (!(error instanceof PushRefused)) throw error;
    journal.report({ type: 'warning', text: error.message });
    return error;
  }
  journal.dropResult();
  throw new JobEnd('cut', "a person's push conflicts with the agent's work, which the agent will resolve");
}

/** A question, such as whether to split, or the answer to a ticket that only asked one. Nothing is pushed, and the worktree keeps what it has. */
async function halt(
  context: JobContext,
  { job, pull }: ChangeAssignment,
  id: string,
  result: ChangeResult,
): Promise<void> {
  const isFinding = result.status === 'finding';
  const heading = isFinding ? '**The answer.** This needs no change to the code.' : '**Blocked.** Comment to continue.';
  const denied = !isFinding && deniedNote(result.denials);
  const { text, details } =
    result.status === 'split' && result.parts
      ? renderProposal(result.report, result.parts)
      : {
          text: paragraphs(heading, prose(result.report), denied),
          details: { question: paragraphs(result.report, denied) },
        };
  if (isFinding) {
    const summary = `The ${nounOf(job)} asks a question, and the answer is above. There is nothing to merge.`;
    await updateDescription(context, job.pr, { summary, suggestions: result.suggestions, heading: 'Options' });
  }
  await trackerOf(context.trackers, job.key).say(job.key, id, paragraphs(text, pull.url));
  await context.github.postMarker(job.pr, { kind: isFinding ? 'finding' : 'blocked', job: id, details }, text);
}
