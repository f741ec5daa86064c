import { randomUUID } from 'node:crypto';
import type { Exit, SupervisedProcess } from '../machine/supervise.ts';
import { activitiesOf } from './activity.ts';
import type { ApiFailure } from './api-failure.ts';
import { type Denial, denialsOf } from './denials.ts';
import {
  type AssistantEvent,
  type CliEvent,
  costRequest,
  failedServers,
  type InitEvent,
  type RateLimitEvent,
  type ResultEvent,
  userMessage,
} from './events.ts';
import type { TurnRequest } from './request.ts';
import { combineStatuses, statusOfExit, statusOfResult, type TurnStatus } from './turn-status.ts';

const LOGIN_REFUSED = 'The Claude login or API key was refused (401)';

/** Our side of the exchange with one CLI process: what to send, when to close its input, and how the turn ended. */
export class Conversation<T> {
  #request: TurnRequest<T>;
  #cli: SupervisedProcess;
  #hasStarted = false;
  /** The id of the last message sent, until the CLI echoes it. The CLI reads messages in order. */
  #pendingId: string | undefined;
  #apiFailure: ApiFailure = {};
  #status: TurnStatus<T> | undefined;
  #wasEnded = false;
  /** The ids of the commands that are running, those of subagents too. */
  #commands = new Set<string>();
  #isHandingIn = false;
  readonly denials: Denial[] = [];
  /** False from a result until another turn starts. */
  isWorking = true;

  constructor(request: TurnRequest<T>, cli: SupervisedProcess) {
    this.#request = request;
    this.#cli = cli;
    this.askCost();
    this.#send(request.prompt);
  }

  get isRunningCommand(): boolean {
    return this.#commands.size > 0;
  }

  askCost(): void {
    if (this.#cli.stdin.writable && !this.#wasEnded) this.#cli.stdin.write(`${costRequest(randomUUID())}\n`);
  }

  /** A result that is being handed in has been paid for, so it is let through. */
  endIfOverBudget(): void {
    const mayEnd = this.isWorking && !this.#isHandingIn && !this.#wasEnded;
    if (mayEnd && this.#request.mayKeepSpending?.() === false) this.end({ kind: 'over-budget' });
  }

  /** Reads the inbox only while the CLI can take a message, so that none is lost. */
  deliverInbox(): void {
    if (!this.#hasStarted || !this.#cli.stdin.writable || this.#cli.isStopping()) return;
    for (const text of this.#request.inbox?.() ?? []) this.#send(text);
  }

  handle(event: CliEvent): void {
    for (const activity of activitiesOf(event)) this.#request.onActivity(activity);
    if (this.#wasEnded) return;
    switch (event.type) {
      case 'init':
        this.#start(event);
        break;
      case 'user':
        if (event.uuid === this.#pendingId) this.#pendingId = undefined;
        for (const { tool_use_id } of event.message.content) this.#commands.delete(tool_use_id);
        this.askCost();
        break;
      case 'assistant':
        this.#readReply(event);
        this.askCost();
        break;
      case 'api_retry':
        // The first retry uses a renewed token. If that fails too, the CLI would retry in vain for three minutes.
        if (event.error_status === 401 && event.attempt > 1) {
          this.end({ kind: 'paused', cause: 'login', message: LOGIN_REFUSED });
        }
        break;
      case 'rate_limit_event':
        this.#readLimits(event);
        break;
      case 'result':
        this.#finish(event);
    }
  }

  /** Stops the CLI. If the turn has already finished, it keeps the status that it has. */
  end(status: TurnStatus<T>): void {
    if (this.#wasEnded) return;
    this.#wasEnded = true;
    if (this.isWorking) this.#status = combineStatuses(this.#status, status);
    void this.#cli.stop();
  }

  finalStatus(exit: Exit): TurnStatus<T> {
    if (this.#status && (this.#wasEnded || !this.isWorking)) return this.#status;
    return combineStatuses(this.#status, statusOfExit(exit, this.#cli.log()));
  }

  #send(text: string): void {
    this.#pendingId = randomUUID();
    this.#cli.stdin.write(`${userMessage(this.#pendingId, text)}\n`);
  }

  #start(event: InitEvent): void {
    this.isWorking = true;
    if (this.#hasStarted) return;
    this.#hasStarted = true;
    // The CLI silently ignores settings that it does not understand, including `failIfUnavailable`.
    if (this.#request.sandbox && event.sandbox_enabled === false) {
      this.end({ kind: 'failed', message: 'Claude Code started without the sandbox that it was asked for' });
      return;
    }
    const failed = failedServers(event);
    this.#request.onStart({ failedServers: failed });
    for (const name of failed)
      this.#request.onActivity({ type: 'warning', text: `MCP server ${name} did not connect` });
  }

  #readReply({ message, subagent_type, error }: AssistantEvent): void {
    const calls = message.content.filter((block) => block.type === 'tool_use');
    for (const { id, name } of calls) if (name === 'Bash') this.#commands.add(id);
    if (subagent_type) return;
    this.#apiFailure.error = error;
    // After the CLI's report of a failed request, the result that names its cause follows at once.
    this.#isHandingIn = error !== undefined || calls.some(({ name }) => name === 'StructuredOutput');
  }

  /** `overageStatus` is not read: it is "rejected" on every healthy reply to an account without extra usage. */
  #readLimits({ rate_limit_info: info }: RateLimitEvent): void {
    const resetsAt = info.resetsAt ? info.resetsAt * 1000 : undefined;
    const week = info.unifiedWindows?.seven_day;
    this.#apiFailure.resetsAt = info.status === 'rejected' ? resetsAt : undefined;
    this.#apiFailure.needsCredit = info.errorCode === 'credits_required';
    if (week) this.#request.onQuota({ weeklyUsed: week.utilization, resetsAt: week.resetsAt * 1000 });
    if (!info.isUsingOverage) return;
    this.#request.onExtraUsage?.(resetsAt);
    this.endIfOverBudget();
  }

  #finish(event: ResultEvent): void {
    this.isWorking = false;
    // If the API failed, that is what ended the turn, whatever was denied before.
    if (!this.#apiFailure.error) this.denials.push(...denialsOf(event, this.#request.cwd));
    this.#status = combineStatuses(this.#status, statusOfResult(event, this.#apiFailure, this.#request.result));
    // A pending message starts another turn, so the input stays open for it.
    if (event.is_error || !this.#pendingId) this.#cli.stdin.end();
  }
}
