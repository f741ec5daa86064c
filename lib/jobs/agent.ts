import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import { runTurn, type TurnOutcome } from '../bridge/turn.ts';
import { redactAll } from '../config/secrets.ts';
import type { TicketDetails } from '../domain/ticket.ts';
import { failedServers, quota } from '../store/facts.ts';
import { addSpend, takeInbox } from '../store/jobs.ts';
import { readRecord } from '../store/records.ts';
import { setSession, worktreeRows } from '../store/worktrees.ts';
import { paragraphs } from '../text/markdown.ts';
import type { Worktree } from '../workspace/worktree.ts';
import { type JobContext, JobEnd } from './context.ts';
import { type Equipment, equip, type Needs } from './equipment.ts';
import { budgetLeft, noteAnswer, pause } from './limits.ts';
import { block, rulesText } from './prompts.ts';

export interface Question<T> extends Needs {
  key: string;
  worktree: Worktree;
  model: string;
  /** `own` is the worktree's session, which is resumed. `fresh` knows nothing, and is not kept. */
  session: 'own' | 'fresh';
  prompt: string;
  /** What a new session must be told in place of what the old one knew. */
  catchUp?(): Promise<string | null>;
  result: z.ZodType<T>;
}

/** The model that a label such as `model:sonnet` asks for. */
export function labelledModel(ticket: TicketDetails | null): string | undefined {
  return ticket?.labels.map((label) => /^model:\s*(\w\S*)$/i.exec(label)?.[1]).find(Boolean);
}

/** One turn of an agent. Gives its validated result, or ends the job. */
export async function ask<T>(context: JobContext, question: Question<T>): Promise<{ value: T; contextTokens: number }> {
  const known = worktreeRows(context.store).find(({ folder }) => folder === question.worktree.folder);
  const own = question.session === 'own' && known?.session ? { id: known.session, cost: known.sessionCost } : null;
  const equipment = await equip(context, question);
  try {
    let outcome = await takeTurn(context, question, equipment, own);
    if (own && outcome.status.kind === 'unresumable') {
      context.tell({ type: 'warning', text: `Starting a fresh session: ${outcome.status.message}` });
      outcome = await takeTurn(context, question, equipment, null);
    }
    return { value: redactAll(resultOf(context, outcome), context.redact), contextTokens: outcome.contextTokens };
  } finally {
    await equipment.close();
  }
}

async function takeTurn<T>(
  context: JobContext,
  question: Question<T>,
  equipment: Equipment,
  resumed: { id: string; cost: number } | null,
): Promise<TurnOutcome<T>> {
  const { store, config, env, tempDir, signal } = context;
  const { key, worktree, model, result } = question;
  const { id, cost } = resumed ?? { id: randomUUID(), cost: 0 };
  const remember = (total: number): void => {
    if (question.session === 'own') setSession(store, worktree.folder, id, total);
  };
  const { failures, lastError } = readRecord(store, key);
  const complaint = failures > 0 && block('last-attempt-failed', lastError);
  remember(cost);
  const outcome = await runTurn({
    ...equipment.request,
    ...{ env, tempDir, signal, model, result },
    bin: config.settings.LO_CLAUDE_BIN,
    cwd: worktree.dir,
    session: { id, resume: resumed !== null },
    rules: rulesText(config),
    prompt: context.redact(paragraphs(question.prompt, !resumed && (await question.catchUp?.()), complaint)),
    limits: {
      silenceMs: config.settings.LO_SILENCE_MINUTES * 60_000,
      totalMs: config.settings.LO_JOB_MINUTES * 60_000,
      maxBudgetUsd: budgetLeft(context, key),
    },
    inbox: () => takeInbox(store, context.id),
    onActivity(activity) {
      // Agents name files by their whole path, whose start is the same on every line.
      context.tell(redactAll(activity, (text) => text.replaceAll(`${worktree.dir}/`, '')));
      if (activity.type === 'tool') noteAnswer(context);
      if (activity.type === 'tool-result') equipment.collectPictures();
    },
    onStart: (started) => failedServers.write(store, started.failedServers),
    onQuota: (used) => quota.write(store, used),
  });
  // The CLI's figure is the whole session's, over all its resumes.
  const total = Math.max(cost, outcome.sessionCostUsd ?? 0);
  store.transaction(() => {
    addSpend(store, context.id, key, total - cost, outcome.tokens);
    remember(total);
  });
  return outcome;
}

function resultOf<T>(context: JobContext, { status }: TurnOutcome<T>): T {
  switch (status.kind) {
    case 'result':
      noteAnswer(context);
      return status.value;
    case 'paused':
      throw new JobEnd('stopped', pause(context, status));
    case 'stopped':
      throw context.signal.reason;
    case 'over-budget':
      throw new JobEnd('cut', 'the budget ran out');
    case 'interrupted':
      throw new JobEnd('cut', status.message);
    case 'unresumable':
    case 'failed':
      throw new JobEnd('failed', status.message);
  }
}
