import type { z } from 'zod';
import { messageOf, ServiceError } from '../../domain/errors.ts';
import { SET_UP } from '../../plan/push-blocks.ts';
import { paragraphs } from '../../text/markdown.ts';
import { askAgent, labelledModel, type Turn } from './agent-turn.ts';
import { type ChangeAssignment, prepareWorktree } from './assignment.ts';
import { briefing, descriptionBlocks, diffBlock, viewsBlock } from './briefing.ts';
import { type JobContext, JobEnd } from './context.ts';
import { conventionsBlock } from './conventions.ts';
import { block, promptText } from './prompts.ts';

interface Task<T> {
  /** Of its prompt. */
  name: string;
  blocks: (string | null)[];
  /** The id of our comment that `blocks` already give, which the thread then leaves out. */
  covers?: string;
  result: z.ZodType<T>;
}

/** The turn that starts an author's, a fix pass's or a repair's job. */
export async function editingTurn<T>(
  context: JobContext,
  assignment: ChangeAssignment,
  { name, blocks, covers, result }: Task<T>,
): Promise<T> {
  const { worktree } = assignment;
  await prepareForFirstTurn(context, assignment);
  const conflicts = block('conflicts', (await worktree.conflicts()).join('\n'));
  const prompt = paragraphs(
    promptText(context.config, name),
    await briefing(context, assignment, ({ id }) => id !== covers),
    block('title', assignment.pull.title),
    await descriptionBlocks(assignment),
    viewsBlock(assignment),
    conventionsBlock(assignment.authorship),
    ...blocks,
    conflicts,
  );
  return askAuthor(context, assignment, { prompt, result, catchUp: () => diffBlock(worktree) });
}

/**
 * A set-up that fails before any code is written would fail for each of the repository's tickets. Among several
 * repositories or machines, it stops this one with one alert, and costs no ticket an attempt.
 */
async function prepareForFirstTurn(
  context: JobContext,
  { job, worktree, history, pull }: ChangeAssignment,
): Promise<void> {
  const { journal, policy, place, signal } = context;
  const isOneOfSeveral = Boolean(policy.repoName || place);
  try {
    await prepareWorktree(context, worktree);
  } catch (error) {
    if (!isOneOfSeveral || signal.aborted || error instanceof ServiceError || history.worked || pull.origin.below)
      throw error;
    if ((await worktree.changedFiles()).length > 0 || (await worktree.hasUnpushedWork())) throw error;
    const [problem] = messageOf(error).split(/ Its output ends:|\n/);
    journal.recordPushBlock(SET_UP, {
      reason: `set-up fails on ${pull.base}, so no author starts: ${problem}`,
      needsPerson: true,
    });
    throw new JobEnd('stopped', messageOf(error));
  }
  if (job.kind === 'author') journal.recordPushBlock(SET_UP, null);
}

/** A later turn of the same job. The session has had its briefing, unless it has to be replaced. */
export async function correctingTurn<T>(
  context: JobContext,
  assignment: ChangeAssignment,
  prompt: string,
  result: z.ZodType<T>,
): Promise<T> {
  const { worktree } = assignment;
  await prepareWorktree(context, worktree);
  const catchUp = async (): Promise<string> =>
    paragraphs(
      await briefing(context, assignment),
      await descriptionBlocks(assignment),
      conventionsBlock(assignment.authorship),
      await diffBlock(worktree),
    );
  return askAuthor(context, assignment, { prompt, result, catchUp });
}

async function askAuthor<T>(
  context: JobContext,
  { job, worktree, ticket }: ChangeAssignment,
  turn: Pick<Turn<T>, 'prompt' | 'result' | 'catchUp'>,
): Promise<T> {
  const model = labelledModel(ticket) ?? context.config.settings.LO_MODEL;
  const { value, denials } = await askAgent(context, {
    ...turn,
    job,
    worktree,
    model,
    access: 'edit',
    session: 'own',
    hasBrowser: true,
    scopes: ['read'],
  });
  return { ...value, denials };
}
