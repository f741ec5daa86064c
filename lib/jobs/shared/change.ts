// What the author, the fix pass and a repair share: an agent's commits are scanned, checked, pushed and recorded.
import type { Details, RepairCause } from '../../domain/marker.ts';
import { wasHandedComment } from '../../plan/comments.ts';
import { decideAgain, whyStop } from '../../plan/decide-again.ts';
import { mayBeSteered } from '../../plan/history.ts';
import { paragraphs, prose } from '../../text/markdown.ts';
import { trackerOf } from '../../trackers/tracker.ts';
import type { Assignment } from './assignment.ts';
import { type JobContext, JobEnd, produceOnce } from './context.ts';
import { acceptResult, type Expectation, scanAndCheck } from './corrections.ts';
import { deniedNote } from './denials.ts';
import { detailsOf, renderDescription, updateDescription } from './description.ts';
import { rereadPull } from './reread.ts';
import type { ChangeResult } from './results.ts';
import { visibleChangeInFiles } from './visible-change.ts';

/** What a job adds to the marker of its push. */
type PushKind = { reshoot?: true; details?: Details } & (
  | { kind: 'work'; ticket?: string }
  | { kind: 'fix' }
  | { kind: 'repair'; cause: RepairCause }
);

export interface Change<T extends ChangeResult> extends Expectation<T> {
  produce(): Promise<T>;
  /** The comment that records the push. */
  comment(result: T): { marker: PushKind; text: string };
}

export async function makeChange<T extends ChangeResult>(
  context: JobContext,
  assignment: Assignment,
  change: Change<T>,
): Promise<void> {
  const { job, pull, history } = assignment;
  const saved = await produceOnce(context, job, async () => acceptResult(assignment, change, await change.produce()));
  const { id } = saved;
  if (pull.markers.some((marker) => marker.job === id)) return;
  const { unpushed, proof, scanned } = await scanAndCheck(context, assignment, change, saved);
  const { result } = unpushed;
  if (result.status !== 'done') return halt(context, assignment, id, result);

  const { world, ticket, comments } = await rereadPull(context, job);
  const decision = decideAgain(job, world);
  const reason = whyStop(decision.step);
  if (reason) throw new JobEnd('stopped', reason);
  const head = await push(context, assignment, scanned);

  const summary = result.description && renderDescription(result.description, head);
  await updateDescription(context, job.pr, { summary, suggestions: result.suggestions });
  const files = await visibleChangeInFiles(context, assignment);
  const visibleChange = {
    visible: result.visible || files.visible,
    reshoot: files.reshoot || (result.visible && head !== unpushed.start),
    views: result.views,
  };
  const allComments = [...comments, ...(ticket?.thread ?? [])];
  const isSteered =
    !result.hadNoAgent && (wasHandedComment(id, world.local) || mayBeSteered(history, allComments, decision.comments));
  // The head differs if a person's commits were merged in during the push. Nothing has checked or reviewed those.
  const isOwn = head === unpushed.head;
  const pushed = { head, from: isOwn && !isSteered ? unpushed.start : undefined, clean: result.hadNoAgent };
  const { marker, text } = change.comment(result);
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

async function push(
  { journal, signal }: JobContext,
  { worktree, pull }: Assignment,
  scanned?: string,
): Promise<string> {
  signal.throwIfAborted();
  if ((await worktree.head()) !== scanned) throw new JobEnd('cut', 'something made a commit after the scan');
  journal.report({ type: 'step', text: `Pushing ${pull.branch}` });
  const head = await worktree.push(pull.branch);
  if (head) return head;
  journal.dropResult();
  throw new JobEnd('cut', "a person's push conflicts with the agent's work, which the agent will resolve");
}

/** A question, or the answer to a ticket that only asked one. Nothing is pushed, and the worktree keeps what it has. */
async function halt(context: JobContext, { job, pull }: Assignment, id: string, result: ChangeResult): Promise<void> {
  const isFinding = result.status === 'finding';
  const heading = isFinding ? '**The answer.** This needs no change to the code.' : '**Blocked.** Comment to go on.';
  const denied = !isFinding && deniedNote(result.denials);
  const text = paragraphs(heading, prose(result.report), denied);
  if (isFinding) {
    const summary = 'The ticket asks a question, and the answer is above. There is nothing to merge.';
    await updateDescription(context, job.pr, { summary, suggestions: result.suggestions, heading: 'Options' });
  }
  await trackerOf(context.trackers, job.key).say(job.key, id, paragraphs(text, pull.url));
  const details = { question: paragraphs(result.report, denied) };
  await context.github.postMarker(job.pr, { kind: isFinding ? 'finding' : 'blocked', job: id, details }, text);
}
