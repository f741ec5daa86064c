import * as z from 'zod';
import type { Pause } from '../domain/pause.ts';
import type { Exit } from '../machine/supervise.ts';
import { truncate } from './activity.ts';
import { type ApiFailure, isOutage, refusalCause } from './api-failure.ts';
import type { ResultEvent } from './events.ts';

export type TurnStatus<T> =
  | { kind: 'result'; value: T }
  /** Claude would refuse any other prompt too. `until` is in milliseconds since the epoch, and may be in the past. */
  | { kind: 'paused'; cause: Pause['cause']; until?: number; message: string }
  /** The session is unknown, its id is taken, or it has grown too long: only a new session can continue. */
  | { kind: 'unresumable'; message: string }
  /** Stopped through the request's abort signal. */
  | { kind: 'stopped' }
  /** Not the agent's fault: the CLI was killed from outside, or the API was unreachable or overloaded. */
  | { kind: 'interrupted'; message: string }
  /** It reached `maxBudgetUsd`, or `mayKeepSpending` said no. */
  | { kind: 'over-budget' }
  | { kind: 'failed'; message: string };

/** How a shell or the CLI itself reports SIGHUP, SIGINT, SIGKILL and SIGTERM. */
const KILLED_CODES = [129, 130, 137, 143];

/** Ignores the exit code and the subtype: both report "success" after an API error, and when the output is missing. */
export function statusOfResult<T>(event: ResultEvent, apiFailure: ApiFailure, schema: z.ZodType<T>): TurnStatus<T> {
  if (!event.is_error) return validated(event.structured_output, schema);
  const reason = event.terminal_reason ?? event.startup_failure_reason ?? '';
  const message = truncate(
    event.result || event.errors.join('\n') || `Claude Code ended with ${reason || event.subtype}`,
  );
  if (reason === 'budget_exhausted') return { kind: 'over-budget' };
  if (reason === 'prompt_too_long' || reason.startsWith('resume_')) return { kind: 'unresumable', message };
  if (reason.startsWith('aborted_'))
    return { kind: 'interrupted', message: 'Claude Code was interrupted from outside' };
  if (reason !== 'api_error') return { kind: 'failed', message };
  const cause = refusalCause(apiFailure, event.api_error_status, message);
  if (cause) return { kind: 'paused', cause, until: cause === 'usage' ? apiFailure.resetsAt : undefined, message };
  return { kind: isOutage(apiFailure.error) ? 'interrupted' : 'failed', message };
}

/** For a CLI that exited before or during a turn. */
export function statusOfExit({ code, signal, startError }: Exit, stderr: string): TurnStatus<never> {
  if (signal || KILLED_CODES.includes(code ?? 0)) {
    return { kind: 'interrupted', message: `Claude Code was killed (${signal ?? `exit code ${code}`})` };
  }
  if (/Session ID \S+ is already in use/.test(stderr)) return { kind: 'unresumable', message: stderr };
  if (startError) return { kind: 'failed', message: `Claude Code could not be started: ${startError}` };
  return { kind: 'failed', message: `Claude Code exited with code ${code} and no result${stderr && `: ${stderr}`}` };
}

/**
 * A message that is delivered late starts an extra turn. If that turn fails, the earlier result is kept. If it is
 * interrupted, the earlier result is dropped: the message is half acted on, so the session must be resumed.
 */
export function combineStatuses<T>(earlier: TurnStatus<T> | undefined, later: TurnStatus<T>): TurnStatus<T> {
  const hasFailed = later.kind === 'failed' || later.kind === 'over-budget' || later.kind === 'unresumable';
  return earlier?.kind === 'result' && hasFailed ? earlier : later;
}

function validated<T>(output: unknown, schema: z.ZodType<T>): TurnStatus<T> {
  if (output === undefined) return { kind: 'failed', message: 'The agent ended without a result' };
  const parsed = schema.safeParse(output);
  if (parsed.success) return { kind: 'result', value: parsed.data };
  return { kind: 'failed', message: truncate(`The agent's result is not valid: ${z.prettifyError(parsed.error)}`) };
}
