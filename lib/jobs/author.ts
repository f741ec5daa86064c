import { pushesOf, wasTicketEdited } from '../plan/history.ts';
import { optionsIfTooLarge } from '../plan/splits.ts';
import { paragraphs, prose } from '../text/markdown.ts';
import { type ChangeAssignment, type PullJob, readChangeAssignment } from './shared/assignment.ts';
import { reviewBlocks } from './shared/briefing.ts';
import { makeChange } from './shared/change.ts';
import { type JobContext, JobEnd } from './shared/context.ts';
import { editingTurn } from './shared/editing-turn.ts';
import { otherPullsBlock } from './shared/other-pulls.ts';
import { block, promptText } from './shared/prompts.ts';
import { authorOrSplitResult, authorResult, type ChangeResult } from './shared/results.ts';

/** The first version of a change, or a rework that an answer promised. */
export async function author(context: JobContext, job: PullJob): Promise<void> {
  const assignment = await readChangeAssignment(context, job);
  const { worktree, pull, history, ticket } = assignment;
  const isEdited = wasTicketEdited(history, ticket);
  const lastRecorded = pushesOf(pull).at(-1)?.head;
  await makeChange<ChangeResult>(context, assignment, {
    schema: authorResult,
    produce: () => write(context, assignment, isEdited),
    async objection(result, commit) {
      if ((await worktree.changedFiles()).length === 0) return 'the branch changes no file';
      // An edit of the ticket may need no change.
      if (commit === lastRecorded && (!isEdited || history.owed.length > 0)) return 'it made no commit';
      return result.description ? null : 'its result has no description';
    },
    comment: ({ report, ticketDigest }) => ({
      marker: { kind: 'work', ticket: ticketDigest },
      text: paragraphs(history.worked ? '**Reworked.**' : '**First version pushed.**', prose(report)),
    }),
  });
}

async function write(context: JobContext, assignment: ChangeAssignment, isEdited: boolean): Promise<ChangeResult> {
  const { worktree, pull, history, ticket } = assignment;
  const options = optionsIfTooLarge(ticket, pull, history);
  const review = reviewBlocks(assignment);
  const blocks = [
    options && promptText(context.config, options),
    isEdited ? promptText(context.config, 'ticket-edited') : null,
    await otherPullsBlock(context, assignment.pull),
    ...review.blocks,
    block('promised', history.owed.map(({ text }) => text).join('\n\n')),
  ];
  const result = await editingTurn<ChangeResult>(context, assignment, {
    name: 'author',
    blocks,
    covers: review.covers,
    result: options === 'split' ? authorOrSplitResult : authorResult,
  });
  if (result.status === 'split' && !result.parts)
    throw new JobEnd('failed', 'The agent proposed a split with no parts');
  if (result.status === 'finding' && (await worktree.changedFiles()).length > 0) {
    throw new JobEnd('failed', 'The agent reported a finding, which has no diff, but the branch changes files');
  }
  // It is saved with the result, as the ticket may be edited before a later job posts that.
  return { ...result, ticketDigest: ticket?.textDigest ?? undefined };
}
