import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import type { TurnOutcome } from '../../bridge/turn.ts';
import { redactAll } from '../../config/secrets.ts';
import type { Activity } from '../../domain/activity.ts';
import type { Job } from '../../domain/job.ts';
import type { TicketDetails } from '../../domain/ticket.ts';
import { subjectOf } from '../../plan/actions.ts';
import { budgetLeft } from '../../plan/bounds.ts';
import { recordOf } from '../../plan/records.ts';
import { describePause } from '../../plan/slots.ts';
import { maskCredentials } from '../../proof/credentials.ts';
import { paragraphs } from '../../text/markdown.ts';
import type { Worktree } from '../../workspace/worktree.ts';
import { type AgentTools, openTools, type ToolNeeds } from './agent-tools.ts';
import { type JobContext, JobEnd } from './context.ts';
import type { Session } from './journal.ts';
import { block, rulesText } from './prompts.ts';

export interface Turn<T> extends ToolNeeds {
  job: Job;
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

/** One turn of an agent. Returns its validated result, or ends the job. */
export async function askAgent<T>(context: JobContext, turn: Turn<T>): Promise<{ value: T; contextTokens: number }> {
  const { journal } = context;
  const own = turn.session === 'own' ? journal.session(turn.worktree.folder) : null;
  const tools = await openTools(context, turn);
  try {
    let outcome = await takeTurn(context, turn, tools, own);
    if (own && outcome.status.kind === 'unresumable') {
      journal.report({ type: 'warning', text: `Starting a fresh session: ${outcome.status.message}` });
      outcome = await takeTurn(context, turn, tools, null);
    }
    return { value: resultOf(context, outcome), contextTokens: outcome.contextTokens };
  } finally {
    await tools.close();
  }
}

async function takeTurn<T>(
  context: JobContext,
  turn: Turn<T>,
  tools: AgentTools,
  resumed: Session | null,
): Promise<TurnOutcome<T>> {
  const { agent, journal, config, policy, env, tempDir, signal } = context;
  const { job, worktree, model, result } = turn;
  const session = resumed ?? { folder: worktree.folder, id: randomUUID(), costUsd: 0 };
  const record = (costUsd: number, tokens: TurnOutcome<T>['tokens']): void =>
    journal.recordTurn(costUsd - session.costUsd, tokens, turn.session === 'own' ? { ...session, costUsd } : null);
  const mask = <V>(value: V): Promise<V> => maskCredentials(redactAll(value, context.redact));
  const local = context.readLocal();
  const { failures, lastError } = recordOf(local, subjectOf(job).key);
  const lastFailure = failures > 0 && block('last-attempt-failed', lastError);
  // The session is recorded before it starts, so that it can be resumed even if this worker is killed.
  record(session.costUsd, { input: 0, output: 0 });
  // Masking is asynchronous, so each activity waits for the one before it.
  let reported = Promise.resolve();
  const report = async (activity: Activity): Promise<void> => {
    // Agents name files by their whole path, whose start is the same on every line.
    journal.report(await mask(redactAll(activity, (text) => text.replaceAll(`${worktree.dir}/`, ''))));
    if (activity.type === 'tool-result') tools.collectScreenshots();
  };
  const running = agent.runTurn({
    ...tools.request,
    ...{ env, tempDir, signal, model, result },
    cwd: worktree.dir,
    session: { id: session.id, resume: resumed !== null },
    rules: rulesText(config),
    prompt: context.redact(paragraphs(turn.prompt, !resumed && (await turn.catchUp?.()), lastFailure)),
    limits: {
      silenceMs: config.settings.LO_SILENCE_MINUTES * 60_000,
      totalMs: config.settings.LO_JOB_MINUTES * 60_000,
      maxBudgetUsd: budgetLeft(job, { policy, local }),
    },
    inbox: () => journal.takeInbox(),
    onActivity(activity) {
      if (activity.type === 'tool') journal.recordAnswer();
      reported = reported.then(() => report(activity));
      // A failure is thrown at the end of the turn. Until then it must not count as unhandled.
      reported.catch(() => {});
    },
    onStart: ({ failedServers }) => journal.recordFailedServers(failedServers),
    onQuota: (quota) => journal.recordQuota(quota),
  });
  const outcome = await running.finally(() => reported);
  record(Math.max(session.costUsd, outcome.sessionCostUsd ?? 0), outcome.tokens);
  return { ...outcome, status: await mask(outcome.status) };
}

function resultOf<T>({ journal, signal }: JobContext, { status }: TurnOutcome<T>): T {
  switch (status.kind) {
    case 'result':
      journal.recordAnswer();
      return status.value;
    case 'paused':
      throw new JobEnd('stopped', describePause(journal.recordRefusal(status)));
    case 'stopped':
      throw signal.reason;
    case 'over-budget':
      throw new JobEnd('cut', 'the budget ran out');
    case 'interrupted':
      throw new JobEnd('cut', status.message);
    case 'unresumable':
    case 'failed':
      throw new JobEnd('failed', status.message);
  }
}
