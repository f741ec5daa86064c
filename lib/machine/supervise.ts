// The runner for long-lived processes, such as Claude Code and the app. See run.ts for short commands.
import type { Readable, Writable } from 'node:stream';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { execa, type Result } from 'execa';
import type { Argv } from './run.ts';

/** Room for a stack trace and what led to it, in a prompt or a comment. */
export const LOG_TAIL_CHARS = 4_000;
/** Enough for Claude Code to save its session, or for a dev server to close its files. */
const STOP_GRACE_MS = 5_000;

export interface ProcessOptions {
  cwd?: string;
  /** The whole environment. */
  env: NodeJS.ProcessEnv;
}

export interface Exit {
  code?: number;
  signal?: NodeJS.Signals;
  /** Why the program could not be started. */
  startError?: string;
}

export interface SupervisedProcess {
  /** Undefined if it could not be started. */
  pid: number | undefined;
  stdin: Writable;
  stdout: Readable;
  /** Settles once it has exited and its output has been read. */
  done: Promise<Exit>;
  /** Undefined while it runs. */
  exit(): Exit | undefined;
  isStopping(): boolean;
  /** The end of its standard error. A server's includes its standard output. */
  log(): string;
  /** Sends SIGTERM, and SIGKILL after a grace period. Safe to repeat. */
  stop(): Promise<void>;
}

/** A server gets its own process group, so that stopping `npm start` also stops what npm started. */
export function supervise(
  [program, ...args]: Argv,
  { cwd, env, isServer = false }: ProcessOptions & { isServer?: boolean },
): SupervisedProcess {
  const child = execa(program, args, { cwd, env, extendEnv: false, reject: false, buffer: false, detached: isServer });
  let tail = '';
  let exit: Exit | undefined;
  let stopping: Promise<void> | undefined;

  for (const stream of isServer ? [child.stdout, child.stderr] : [child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      tail = (tail + text).slice(-LOG_TAIL_CHARS);
    });
  }
  const done = child.then((result) => (exit ??= exitOf(result)));

  function send(signal: NodeJS.Signals): void {
    if (child.pid === undefined) return;
    if (isServer) signalGroup(child.pid, signal);
    else child.kill(signal);
  }

  async function terminate(): Promise<void> {
    send('SIGTERM');
    await Promise.race([done, sleep(STOP_GRACE_MS, undefined, { ref: false })]);
    send('SIGKILL');
    // A leftover child process could keep the pipes open forever, so close them after one last read.
    await setImmediate();
    child.stdout.destroy();
    child.stderr.destroy();
  }

  const stop = (): Promise<void> => (stopping ??= terminate());
  child.once('exit', (code, signal) => {
    exit = { code: code ?? undefined, signal: signal ?? undefined };
    // Clean up at once: later, the system may have given the group's id to another process.
    void stop();
  });
  return {
    pid: child.pid,
    stdin: child.stdin,
    stdout: child.stdout,
    done,
    stop,
    exit: () => exit,
    isStopping: () => stopping !== undefined,
    log: () => stripVTControlCharacters(tail).trim(),
  };
}

/** Hands the user's terminal to a program until it exits. */
export async function runInTerminal([program, ...args]: Argv, options: ProcessOptions): Promise<Exit> {
  return exitOf(await execa(program, args, { ...options, extendEnv: false, reject: false, stdio: 'inherit' }));
}

/** Starts a program that may outlive this process, and does not keep this process alive. */
export async function runDetached([program, ...args]: Argv, options: ProcessOptions): Promise<Exit> {
  const child = execa(program, args, { ...options, extendEnv: false, reject: false, stdio: 'ignore', detached: true });
  child.unref();
  return exitOf(await child);
}

function exitOf({ exitCode, signal, originalMessage }: Pick<Result, 'exitCode' | 'signal' | 'originalMessage'>): Exit {
  return exitCode === undefined && !signal ? { startError: originalMessage } : { code: exitCode, signal };
}

function signalGroup(leader: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-leader, signal);
  } catch {
    // The group is already empty.
  }
}
