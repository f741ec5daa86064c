import { createInterface } from 'node:readline';
import { print } from '../lib/machine/terminal.ts';
import { detachedCommand } from './command.ts';
import { untilAtRest } from './rest.ts';
import type { Stage } from './stage.ts';

/** Starts acting as a teammate, until the timer is cleared. */
export type Teammate = (tell: (text: string) => void) => NodeJS.Timeout;

export interface GateOptions {
  isWatched: boolean;
  /** Opens the live view. */
  link: string;
  signal: AbortSignal;
  /** Keeps the gate, and so the live view, up after the night. */
  linger(): Promise<void>;
}

/** The gate's log lines that would only crowd the story. */
const BOOKKEEPING = /^(?!\S+( #\d+)?: )|: (update the checklist|move the ticket|remove the worktree)/;

/** Runs the real gate on the stage until nothing is left to do. Returns how many milliseconds that took. */
export async function runGate(stage: Stage, options: GateOptions, teammate?: Teammate): Promise<number> {
  const { isWatched, link, signal, linger } = options;
  const startedAt = Date.now();
  const tell = (text: string): void => print(`${((Date.now() - startedAt) / 1000).toFixed(0).padStart(4)} s  ${text}`);

  const gate = detachedCommand(stage, 'start', '--foreground');
  createInterface({ input: gate.stdout }).on('line', (line) => {
    const text = line.replace(/^\S+ /, '');
    if (text.startsWith('the live view is at')) tell(`Watch it at ${link}`);
    else if (!BOOKKEEPING.test(text)) tell(text);
  });
  const over = new AbortController();
  void gate.then(() => over.abort());
  const cues = teammate?.(tell);
  await untilAtRest(stage, AbortSignal.any([signal, over.signal]));
  clearInterval(cues);
  const nightMs = Date.now() - startedAt;
  if (signal.aborted) {
    tell('Interrupted. Stopping the gate and its agents…');
    // `stop` would not find a gate that is still starting.
    gate.kill();
    await gate;
    await stopNow(stage);
    return nightMs;
  }
  const hasFailed = over.signal.aborted;
  if (isWatched && !hasFailed) {
    tell('The night is over, and the live view stays up. Ctrl-C ends the demo.');
    await linger();
  }

  const stdout = await stopNow(stage);
  const { stderr } = await gate;
  if (hasFailed) throw new Error(`The gate ended early:\n${stderr}`);
  print(`\n$ linear-orchestrator stop\n${stdout}`);
  return nightMs;
}

/** A Ctrl-C can reach the command in the moment before it leaves our process group. It is then run again. */
async function stopNow(stage: Stage): Promise<string> {
  const { stdout, signal } = await detachedCommand(stage, 'stop', '--now');
  return signal === 'SIGINT' ? stopNow(stage) : stdout;
}
