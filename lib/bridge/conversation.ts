import { randomUUID } from 'node:crypto';
import type { Exit, SupervisedProcess } from '../machine/supervise.ts';
import { activitiesOf } from './activity.ts';
import { type CliEvent, failedServers, type InitEvent, type ResultEvent, userMessage } from './events.ts';
import type { TurnRequest } from './request.ts';
import { type ApiFailure, combineStatuses, statusOfExit, statusOfResult, type TurnStatus } from './turn-status.ts';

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
  /** False from a result until another turn starts. */
  isWorking = true;

  constructor(request: TurnRequest<T>, cli: SupervisedProcess) {
    this.#request = request;
    this.#cli = cli;
    this.#send(request.prompt);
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
        break;
      case 'assistant':
        if (!event.subagent_type) this.#apiFailure.error = event.error;
        break;
      case 'api_retry':
        // The first retry uses a renewed token. If that fails too, the CLI would retry in vain for three minutes.
        if (event.error_status === 401 && event.attempt > 1) {
          this.end({ kind: 'paused', cause: 'login', message: LOGIN_REFUSED });
        }
        break;
      case 'rate_limit_event': {
        const { status, resetsAt, unifiedWindows } = event.rate_limit_info;
        const week = unifiedWindows?.seven_day;
        this.#apiFailure.resetsAt = status === 'rejected' && resetsAt ? resetsAt * 1000 : undefined;
        if (week) this.#request.onQuota({ weeklyUsed: week.utilization, resetsAt: week.resetsAt * 1000 });
        break;
      }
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

  #finish(event: ResultEvent): void {
    this.isWorking = false;
    this.#status = combineStatuses(this.#status, statusOfResult(event, this.#apiFailure, this.#request.result));
    // A pending message starts another turn, so the input stays open for it.
    if (event.is_error || !this.#pendingId) this.#cli.stdin.end();
  }
}
