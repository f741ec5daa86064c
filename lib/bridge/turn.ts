import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setInterval } from 'node:timers/promises';
import { endWithThisProcess } from '../machine/lifeline.ts';
import { type SupervisedProcess, supervise } from '../machine/supervise.ts';
import { prepareCommand } from './command.ts';
import { Conversation } from './conversation.ts';
import type { Denial } from './denials.ts';
import { boundedLines, parseEvent } from './events.ts';
import { removePlaceholders } from './placeholders.ts';
import type { TurnRequest } from './request.ts';
import { type Spend, SpendMeter } from './spend.ts';
import { TICK_MS, Timeouts } from './timeouts.ts';
import type { TurnStatus } from './turn-status.ts';

export type { TurnRequest };

/** A reply's cost is known only after its last event, and a long command may follow, so it is also asked for by time. */
const TICKS_PER_COST_REQUEST = 5;

export interface TurnOutcome<T> extends Spend {
  status: TurnStatus<T>;
  denials: Denial[];
}

/** The coding CLI, as a job sees it. */
export interface Agent {
  runTurn<T>(request: Omit<TurnRequest<T>, 'bin'>): Promise<TurnOutcome<T>>;
}

export function claudeCode(bin: string): Agent {
  return { runTurn: (request) => runTurn({ ...request, bin }) };
}

/** Runs one turn of a session. The CLI has always exited afterwards, even if a callback throws. */
export async function runTurn<T>(request: TurnRequest<T>): Promise<TurnOutcome<T>> {
  const meter = new SpendMeter(request.session.costUsd ?? 0);
  if (request.signal.aborted) return { status: { kind: 'stopped' }, denials: [], ...meter.read() };
  const folder = mkdtempSync(join(request.tempDir, 'turn-'));
  try {
    if (request.sandbox) removePlaceholders(request.cwd);
    const { argv, ...options } = prepareCommand(request, folder);
    const cli = supervise(argv, options);
    // Left alone, the CLI would go on working, and nobody would count what it spends.
    endWithThisProcess(cli, request.env);
    return await converse(request, cli, meter);
  } finally {
    rmSync(folder, { recursive: true, force: true });
    if (request.sandbox) removePlaceholders(request.cwd);
  }
}

async function converse<T>(
  request: TurnRequest<T>,
  cli: SupervisedProcess,
  meter: SpendMeter,
): Promise<TurnOutcome<T>> {
  const conversation = new Conversation(request, cli);
  const timeouts = new Timeouts(request.limits);
  const over = new AbortController();

  async function listen(): Promise<void> {
    for await (const line of boundedLines(cli.stdout)) {
      const event = parseEvent(line);
      // An answer about the cost shows that the CLI lives, not that the agent works. A command has its own time limit.
      if (event?.type !== 'control_response' || conversation.isRunningCommand) timeouts.resetSilence();
      if (!event) continue;
      const before = meter.read().costUsd;
      meter.handle(event);
      conversation.handle(event);
      if (meter.read().costUsd === before) continue;
      request.onSpend?.(meter.read());
      conversation.endIfOverBudget();
    }
    await cli.done;
  }

  async function poll(): Promise<void> {
    let ticks = 0;
    for await (const _tick of setInterval(TICK_MS, undefined, { signal: over.signal })) {
      const limit = timeouts.tick(conversation.isWorking);
      if (limit) conversation.end({ kind: 'failed', message: limit });
      conversation.deliverInbox();
      if (++ticks % TICKS_PER_COST_REQUEST > 0) continue;
      conversation.endIfOverBudget();
      conversation.askCost();
    }
  }

  const stop = (): void => conversation.end({ kind: 'stopped' });
  request.signal.addEventListener('abort', stop, { signal: over.signal });
  try {
    await Promise.race([listen(), poll()]);
    return { status: conversation.finalStatus(await cli.done), denials: conversation.denials, ...meter.read() };
  } finally {
    over.abort();
    await cli.stop();
    await cli.done;
  }
}
