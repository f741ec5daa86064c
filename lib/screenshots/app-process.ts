import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';

/** Room for a stack trace and what led to it, in a prompt or a PR comment. */
export const LOG_TAIL_CHARS = 4_000;
/** Enough for a dev server to close its files. */
const STOP_GRACE_MS = 2_000;

export interface AppProcess {
  /** How it ended, such as "exited with code 1"; undefined while it runs. */
  ending(): string | undefined;
  log(): string;
  /** Stops it first, because the last words of a process can arrive after its exit. */
  finalLog(): Promise<string>;
  stop(): Promise<void>;
}

/** Runs a command in a process group of its own, so that the server under `npm start` ends together with npm. */
export function startProcess(
  [program, ...args]: [string, ...string[]],
  { cwd, env }: { cwd: string; env: Record<string, string> },
): AppProcess {
  // Its input stays open, because some dev servers quit when it closes.
  const child = execa(program, args, { cwd, env, extendEnv: false, detached: true, buffer: false, reject: false });
  let tail = '';
  let ending: string | undefined;
  let stopping: Promise<void> | undefined;

  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      tail = (tail + text).slice(-LOG_TAIL_CHARS);
    });
  }
  // This settles only when the last process that holds the output has gone, which may be long after the exit.
  const outputClosed = child.then((result) => {
    ending ??= `could not be started (${result.originalMessage})`;
  });

  const endGroup = async (): Promise<void> => {
    signalGroup(child.pid, 'SIGTERM');
    await Promise.race([outputClosed, sleep(STOP_GRACE_MS, undefined, { ref: false })]);
    signalGroup(child.pid, 'SIGKILL');
    child.stdout.destroy();
    child.stderr.destroy();
  };
  const stop = (): Promise<void> => (stopping ??= endGroup());
  const log = (): string => stripVTControlCharacters(tail).trim();

  if (child.pid !== undefined) {
    child.once('exit', (code, signal) => {
      ending = signal ? `was ended by ${signal}` : `exited with code ${code}`;
      // At once, because the id of a group that has emptied can go to somebody else.
      void stop();
    });
  }
  return { ending: () => ending, log, finalLog: () => stop().then(log), stop };
}

function signalGroup(leader: number | undefined, name: NodeJS.Signals): void {
  try {
    if (leader !== undefined) process.kill(-leader, name);
  } catch {
    // The group is already empty.
  }
}
