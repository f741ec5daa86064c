// What the author, the fix pass and a repair share: an editing turn, then a push and a marked comment.
import type { z } from 'zod';
import type { Marker } from '../domain/pull.ts';
import { ownThread, postMarker } from '../github/writes.ts';
import { dropResult } from '../store/records.ts';
import { paragraphs, prose } from '../text/markdown.ts';
import { uncommitted } from '../workspace/snapshot.ts';
import { ask, labelledModel } from './agent.ts';
import type { Assignment } from './assignment.ts';
import { briefing, diffBlock } from './briefing.ts';
import { type JobContext, JobEnd } from './context.ts';
import { describe, renderDescription } from './describe.ts';
import { looksOfFiles } from './looks.ts';
import { paidOnce } from './paid-once.ts';
import { block, promptText } from './prompts.ts';
import type { ChangeResult } from './results.ts';
import { say } from './tickets.ts';
import { prepare } from './workplace.ts';

export interface Change<T extends ChangeResult> {
  produce(): Promise<T>;
  /** What is wrong with a result that says "done", given the commit that it left. */
  objection(result: T, head: string): Promise<string | null>;
  /** The comment that records the push. */
  mark(result: T): { facts: Marker; text: string };
}

export async function editingTurn<T>(
  context: JobContext,
  assignment: Assignment,
  { name, details, result }: { name: string; details: (string | null)[]; result: z.ZodType<T> },
): Promise<T> {
  const { job, worktree, ticket } = assignment;
  await prepare(context, worktree);
  const conflicts = block('conflicts', (await worktree.conflicts()).join('\n'));
  const { value } = await ask(context, {
    key: job.key,
    worktree,
    result,
    access: 'edit',
    session: 'own',
    hasBrowser: true,
    scopes: ['read'],
    model: labelledModel(ticket) ?? context.config.settings.LO_MODEL,
    prompt: paragraphs(promptText(context.config, name), await briefing(context, assignment), ...details, conflicts),
    catchUp: () => diffBlock(worktree),
  });
  return value;
}

export async function makeChange<T extends ChangeResult>(
  context: JobContext,
  assignment: Assignment,
  change: Change<T>,
): Promise<void> {
  const { job, worktree, pull } = assignment;
  const { id, value } = await paidOnce(context, job, async () => {
    const result = await change.produce();
    const head = await worktree.head();
    const objection =
      result.status === 'done' && ((await unfit(context, assignment)) ?? (await change.objection(result, head)));
    if (objection) throw new JobEnd('failed', `The agent said that it was done, but ${objection}`);
    return { result, head, start: assignment.tip };
  });
  const { result } = value;
  if (pull.markers.some((mark) => mark.job === id)) return;
  if (result.status !== 'done') return halt(context, assignment, id, result);

  const head = await push(context, assignment);
  const files = await looksOfFiles(context, assignment);
  const { facts, text } = change.mark(result);
  const summary = result.description && renderDescription(result.description);
  await describe(context, job.pr, { summary, suggestions: result.suggestions });
  const looks = {
    visible: result.visible || files.visible,
    reshoot: files.reshoot || (result.visible && head !== value.start),
    views: result.views,
  };
  // If a person's commits were merged in on the way, the review does not cover the push.
  const from = head === value.head ? value.start : undefined;
  await postMarker(context.github, job.pr, { ...looks, ...facts, job: id, head, from }, text);
}

async function unfit({ config }: JobContext, { worktree }: Assignment): Promise<string | null> {
  const some = (files: string[]): string => files.slice(0, 10).join(', ');
  const conflicts = await worktree.conflicts();
  if (conflicts.length > 0) return `left conflicts in ${some(conflicts)}`;
  const loose = await uncommitted(worktree);
  if (loose.length > 0) return `left uncommitted files: ${some(loose)}`;
  const copied = config.settings.LO_COPY_FILES;
  if (copied.length === 0 || !(await worktree.wouldPush(copied))) return null;
  return `a commit holds a private file (${some(copied)}). It must be taken out of the history`;
}

async function push(context: JobContext, { job, worktree, pull }: Assignment): Promise<string> {
  const { state } = (await ownThread(context.github, job.pr)).pull;
  if (state !== 'open') throw new JobEnd('stopped', `the pull request was ${state}`);
  context.signal.throwIfAborted();
  context.tell({ type: 'step', text: `Pushing ${pull.branch}` });
  const head = await worktree.push(pull.branch);
  if (head) return head;
  dropResult(context.store, job.key);
  throw new JobEnd('cut', "a person's push conflicts with the agent's work, which the agent will resolve");
}

/** A question, or the answer to a ticket that only asked one. Nothing is pushed, and the worktree keeps what it has. */
async function halt(context: JobContext, { job, pull }: Assignment, id: string, result: ChangeResult): Promise<void> {
  const isFinding = result.status === 'finding';
  const heading = isFinding ? '**The answer.** This needs no change to the code.' : '**Blocked.** Comment to go on.';
  const text = paragraphs(heading, prose(result.report));
  if (isFinding) {
    const summary = 'The ticket asks a question, and the answer is above. There is nothing to merge.';
    await describe(context, job.pr, { summary, suggestions: result.suggestions, heading: 'Options' });
  }
  await say(context, job.key, id, paragraphs(text, pull.url));
  await postMarker(context.github, job.pr, { kind: isFinding ? 'finding' : 'blocked', job: id }, text);
}
