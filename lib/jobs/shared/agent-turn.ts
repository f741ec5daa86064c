import { randomUUID } from 'node:crypto';
import type { z } from 'zod';
import type { Denial } from '../../bridge/denials.ts';
import type { TurnOutcome } from '../../bridge/turn.ts';
import { redactAll } from '../../config/secrets.ts';
import type { Activity } from '../../domain/activity.ts';
import type { Job } from '../../domain/job.ts';
import type { TicketDetails } from '../../domain/ticket.ts';
import { subjectOf } from '../../plan/actions.ts';
import { budgetLeft, whyNoModel } from '../../plan/budgets.ts';
import { describePause, type Refusal, settingOf } from '../../plan/pauses.ts';
import { recordOf } from '../../plan/records.ts';
import { maskCredentials } from '../../proof/credentials.ts';
import { oneLine } from '../../text/format.ts';
import { paragraphs } from '../../text/markdown.ts';
import type { Worktree } from '../../workspace/worktree.ts';
import { type AgentTools, openTools, type ToolNeeds } from './agent-tools.ts';
import { type JobContext, JobEnd } from './context.ts';
import { unfinished } from './denials.ts';
import type { Session } from './journal.ts';
import { block, rulesText } from './prompts.ts';
import { trackSpend } from './turn-spend.ts';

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

export interface Answered<T> {
  value: T;
  contextTokens: number;
  /** They matter only if the result shows that the agent could not do its work. */
  denials: Denial[];
}

/** Claude Code's own time limit for a command, which a short LO_CHECK_MINUTES must not lower. */
const LEAST_COMMAND_MINUTES = 2;

/** The model that a label such as `model:sonnet` asks for. */
export function labelledModel(ticket: TicketDetails | null): string | undefined {
  return ticket?.labels.map((label) => /^model:\s*(\w\S*)$/i.exec(label)?.[1]).find(Boolean);
}

/** One turn of an agent. Returns its validated result, or ends the job. */
export async function askAgent<T>(context: JobContext, turn: Turn<T>): Promise<Answered<T>> {
  const { journal } = context;
  const own = turn.session === 'own' ? journal.session(turn.worktree.folder) : null;
  const tools = await openTools(context, turn);
  try {
    let outcome = await takeTurn(context, turn, tools, own);
    if (own && outcome.status.kind === 'unresumable') {
      journal.report({ type: 'warning', text: `Starting a fresh session: ${outcome.status.message}` });
      outcome = await takeTurn(context, turn, tools, null);
    }
    return { value: resultOf(context, turn, outcome), contextTokens: outcome.contextTokens, denials: outcome.denials };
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
  const noModel = whyNoModelNow(context);
  if (noModel) throw new JobEnd('stopped', noModel);
  const session = resumed ?? { folder: worktree.folder, id: randomUUID(), costUsd: 0 };
  const spending = trackSpend(context, turn.session === 'own' ? session : null);
  const mask = <V>(value: V): Promise<V> => maskCredentials(redactAll(value, context.redact));
  const local = context.readLocal();
  const { failures, lastError } = recordOf(local, subjectOf(job).key);
  const lastFailure = failures > 0 && block('last-attempt-failed', lastError);
  // Masking is asynchronous, so each activity waits for the one before it.
  let reported = Promise.resolve();
  const report = async (activity: Activity): Promise<void> => {
    // Agents name files by their whole path, whose start is the same on every line.
    journal.report(await mask(redactAll(activity, (text) => text.replaceAll(`${worktree.dir}/`, ''))));
    if (activity.type === 'tool-result') tools.collectScreenshots();
  };
  const running = agent.runTurn({
    ...tools.request,
    ...spending,
    ...{ env, tempDir, signal, model, result },
    cwd: worktree.dir,
    session: { id: session.id, resume: resumed !== null, costUsd: session.costUsd },
    rules: rulesText(config),
    prompt: context.redact(paragraphs(turn.prompt, !resumed && (await turn.catchUp?.()), lastFailure)),
    limits: {
      silenceMs: config.settings.LO_SILENCE_MINUTES * 60_000,
      totalMs: config.settings.LO_JOB_MINUTES * 60_000,
      commandMs: Math.max(LEAST_COMMAND_MINUTES, config.settings.LO_CHECK_MINUTES) * 60_000,
      maxBudgetUsd: budgetLeft(job, { policy, local }),
    },
    inbox: () => journal.takeInbox(),
    onActivity(activity) {
      if (activity.type === 'tool') journal.recordAnswer(model);
      reported = reported.then(() => report(activity));
      // A failure is thrown at the end of the turn. Until then it must not count as unhandled.
      reported.catch(() => {});
    },
    onStart: ({ failedServers }) => journal.recordFailedServers(failedServers),
    onQuota: (quota) => journal.recordQuota(quota),
  });
  const outcome = await running.finally(() => reported);
  spending.onSpend(outcome);
  return { ...outcome, status: await mask(outcome.status), denials: await mask(outcome.denials) };
}

function resultOf<T>(context: JobContext, { access, model }: Turn<T>, { status, denials }: TurnOutcome<T>): T {
  switch (status.kind) {
    case 'result':
      context.journal.recordAnswer(model);
      return status.value;
    case 'paused':
      throw refused(context, status, model);
    case 'stopped':
      throw context.signal.reason;
    case 'over-budget':
      // A ticket whose own budget is spent is parked by the next plan.
      throw new JobEnd('stopped', whyNoModelNow(context) ?? 'the budget ran out');
    case 'interrupted':
      throw new JobEnd('cut', status.message);
    case 'unresumable':
      throw new JobEnd('failed', status.message);
    case 'failed':
      // An agent that only inspects is denied most commands by design, and no setting changes that.
      throw unfinished(status.message, access === 'inspect' ? [] : denials);
  }
}

/** Pauses every job, unless it is only the model of one ticket's label that Claude does not know. */
function refused({ journal, config }: JobContext, { cause, until }: Refusal, name: string): JobEnd {
  const model = cause === 'model' ? settingOf(name, config.settings) : undefined;
  if (cause !== 'model' || model)
    return new JobEnd('stopped', describePause(journal.recordRefusal({ cause, until, model })));
  const reason = `The ticket's label asks for the model "${oneLine(name)}", which does not exist or which this account may not use`;
  return new JobEnd('stopped', reason, {
    reason,
    detail: null,
    cure: 'Correct or remove the label, and then comment.',
  });
}

function whyNoModelNow({ policy, readLocal }: JobContext): string | null {
  return whyNoModel({ policy, local: readLocal(), now: Date.now() });
}
