// What the author, the fix pass and a repair share: an editing turn, then a push and a marked comment.
import type { z } from 'zod';
import type { Details, RepairCause } from '../../domain/marker.ts';
import { wasHandedComment } from '../../plan/comments.ts';
import { mayBeSteered } from '../../plan/history.ts';
import { decideAgain, whyStop } from '../../plan/recheck.ts';
import { paragraphs, prose } from '../../text/markdown.ts';
import { trackerOf } from '../../trackers/tracker.ts';
import type { Worktree } from '../../workspace/worktree.ts';
import { askAgent, labelledModel } from './agent-turn.ts';
import { type Assignment, prepareWorktree } from './assignment.ts';
import { briefing, diffBlock } from './briefing.ts';
import { type JobContext, JobEnd, produceOnce } from './context.ts';
import { detailsOf, renderDescription, updateDescription } from './description.ts';
import { block, promptText } from './prompts.ts';
import { rereadPull } from './reread.ts';
import type { ChangeResult } from './results.ts';
import { visibleChangeInFiles } from './visible-change.ts';

/** What a job adds to the marker of its push. */
type PushKind = { reshoot?: true; details?: Details } & (
  | { kind: 'work' | 'fix' }
  | { kind: 'repair'; cause: RepairCause }
);

export interface Change<T extends ChangeResult> {
  produce(): Promise<T>;
  /** What is wrong with a result that says "done", given the commit that it left. */
  objection(result: T, head: string): Promise<string | null>;
  /** The comment that records the push. */
  comment(result: T): { marker: PushKind; text: string };
}

export async function editingTurn<T>(
  context: JobContext,
  assignment: Assignment,
  { name, blocks, result }: { name: string; blocks: (string | null)[]; result: z.ZodType<T> },
): Promise<T> {
  const { job, worktree, ticket } = assignment;
  await prepareWorktree(context, worktree);
  const conflicts = block('conflicts', (await worktree.conflicts()).join('\n'));
  const { value } = await askAgent(context, {
    job,
    worktree,
    result,
    access: 'edit',
    session: 'own',
    hasBrowser: true,
    scopes: ['read'],
    model: labelledModel(ticket) ?? context.config.settings.LO_MODEL,
    prompt: paragraphs(promptText(context.config, name), await briefing(context, assignment), ...blocks, conflicts),
    catchUp: () => diffBlock(worktree),
  });
  return value;
}

export async function makeChange<T extends ChangeResult>(
  context: JobContext,
  assignment: Assignment,
  change: Change<T>,
): Promise<void> {
  const { job, worktree, pull, history } = assignment;
  const { id, value } = await produceOnce(context, job, async () => {
    const result = await change.produce();
    const head = await worktree.head();
    const objection =
      result.status === 'done' && ((await whyNotPushable(context, worktree)) ?? (await change.objection(result, head)));
    if (objection) throw new JobEnd('failed', `The agent said that it was done, but ${objection}`);
    return { result, head, start: assignment.tip };
  });
  const { result } = value;
  if (pull.markers.some((marker) => marker.job === id)) return;
  if (result.status !== 'done') return halt(context, assignment, id, result);

  const { world, ticket, comments } = await rereadPull(context, job);
  const decision = decideAgain(job, world);
  const reason = whyStop(decision.step);
  if (reason) throw new JobEnd('stopped', reason);
  const head = await push(context, assignment);

  const summary = result.description && renderDescription(result.description);
  await updateDescription(context, job.pr, { summary, suggestions: result.suggestions });
  const files = await visibleChangeInFiles(context, assignment);
  const visibleChange = {
    visible: result.visible || files.visible,
    reshoot: files.reshoot || (result.visible && head !== value.start),
    views: result.views,
  };
  const allComments = [...comments, ...(ticket?.thread ?? [])];
  const isSteered =
    !result.isByGit && (wasHandedComment(id, world.local) || mayBeSteered(history, allComments, decision.comments));
  // The head differs if a person's commits were merged in during the push. No review covers those.
  const from = head === value.head && !isSteered ? value.start : undefined;
  const { marker, text } = change.comment(result);
  const details = result.description ? { ...detailsOf(result.description), ...marker.details } : marker.details;
  await context.github.postMarker(job.pr, { ...visibleChange, ...marker, details, job: id, head, from }, text);
}

async function whyNotPushable({ config }: JobContext, worktree: Worktree): Promise<string | null> {
  const some = (files: string[]): string => files.slice(0, 10).join(', ');
  const conflicts = await worktree.conflicts();
  if (conflicts.length > 0) return `left conflicts in ${some(conflicts)}`;
  const loose = await worktree.uncommitted();
  if (loose.length > 0) return `left uncommitted files: ${some(loose)}`;
  const copied = config.settings.LO_COPY_FILES;
  if (copied.length === 0 || !(await worktree.wouldPush(copied))) return null;
  return `a commit holds a private file (${some(copied)}). It must be taken out of the history`;
}

async function push({ journal, signal }: JobContext, { worktree, pull }: Assignment): Promise<string> {
  signal.throwIfAborted();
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
  const text = paragraphs(heading, prose(result.report));
  if (isFinding) {
    const summary = 'The ticket asks a question, and the answer is above. There is nothing to merge.';
    await updateDescription(context, job.pr, { summary, suggestions: result.suggestions, heading: 'Options' });
  }
  await trackerOf(context.trackers, job.key).say(job.key, id, paragraphs(text, pull.url));
  const details = { question: result.report };
  await context.github.postMarker(job.pr, { kind: isFinding ? 'finding' : 'blocked', job: id, details }, text);
}
