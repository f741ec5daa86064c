// The runner for short commands: start one, wait for it, and read its output. See supervise.ts for long-lived ones.
import { type SpawnSyncOptions, spawnSync } from 'node:child_process';
import { $, type Options, type ProcessOutput, type ProcessPromise } from 'zx/core';
import { withDeadline } from './retry.ts';

/** Local commands answer in milliseconds, unless a locked keychain waits for a person. */
const DEFAULT_TIMEOUT_MS = 30_000;
/** How long a command may take to obey SIGTERM. */
const KILL_AFTER_MS = 5_000;
/** A script says what went wrong at the end of its output. */
const SCRIPT_OUTPUT_BYTES = 8_000;
/** Time to read the last output of a script that has exited. */
const DRAIN_MS = 200;

/** The exit code when the program is not on PATH. */
export const NOT_FOUND = 127;

export type Argv = [program: string, ...args: string[]];

export interface RunOptions {
  cwd?: string;
  /** The whole environment. The default is our own. */
  env?: NodeJS.ProcessEnv;
  input?: string | Buffer;
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface RunResult {
  ok: boolean;
  /** Null if it was killed, or never started. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
  timedOut: boolean;
}

/** Never throws: a failure is in the result. */
export function run(argv: Argv, options: RunOptions = {}): Promise<RunResult> {
  return wait(options, (signal) => $({ ...zxOptions(options), signal })`${argv}`);
}

/** Runs a user's shell command. Keeps only the end of its output, and does not wait for what it left running. */
export function runScript(script: string, options: RunOptions): Promise<RunResult> {
  return wait(options, (signal) => {
    const store = { stdout: lastBytes(), stderr: lastBytes(), stdall: lastBytes() };
    const running = $({ ...zxOptions(options), signal, store })`bash --norc -c ${script}`;
    // A server that the script started in the background would keep the pipes open forever.
    const closePipes = (): void => {
      running.stdout.destroy();
      running.stderr.destroy();
    };
    running.child?.once('exit', () => setTimeout(closePipes, DRAIN_MS).unref());
    return running;
  });
}

/** For callers that cannot await, such as a store transaction. */
export function runSync(argv: Argv, options: Pick<RunOptions, 'env'> = {}): Omit<RunResult, 'timedOut'> {
  // zx's own timeout is a timer, which cannot fire during a synchronous call.
  const withTimeout = (command: string, args: string[], given: SpawnSyncOptions): unknown =>
    spawnSync(command, args, { ...given, timeout: DEFAULT_TIMEOUT_MS });
  return resultOf($.sync({ ...zxOptions(options), spawnSync: withTimeout as typeof spawnSync })`${argv}`);
}

function zxOptions({ cwd, env = process.env, input }: RunOptions): Partial<Omit<Options, 'sync'>> {
  return {
    cwd,
    input,
    // Without SHLVL, zx's bash takes piped input for an SSH session, and runs the user's ~/.bashrc.
    env: { ...env, SHLVL: '1' },
    // The program replaces that bash, so that signals reach the program.
    prefix: 'exec ',
    stdio: [input ? 'pipe' : 'ignore', 'pipe', 'pipe'],
    quiet: true,
    nothrow: true,
  };
}

/** Not zx's own timeout, which needs `ps`. Slim containers have none. */
function wait(options: RunOptions, start: (signal: AbortSignal) => ProcessPromise): Promise<RunResult> {
  return withDeadline(options.timeoutMs ?? DEFAULT_TIMEOUT_MS, async (deadline) => {
    const signal = options.signal ? AbortSignal.any([options.signal, deadline]) : deadline;
    const running = start(signal);
    // A command need not read its input.
    running.stdin?.on('error', () => {});
    const killLater = (): void => void setTimeout(() => running.child?.kill('SIGKILL'), KILL_AFTER_MS).unref();
    signal.addEventListener('abort', killLater);
    const output = await running;
    signal.removeEventListener('abort', killLater);
    return { ...resultOf(output), timedOut: deadline.aborted };
  });
}

function resultOf({ ok, exitCode, stdout, stderr, cause }: ProcessOutput): Omit<RunResult, 'timedOut'> {
  return { ok, exitCode: cause ? null : exitCode, stdout, stderr: stderr || (cause?.message ?? '') };
}

/** A list for zx to push output chunks to, which drops all but the end. */
function lastBytes(): Buffer[] {
  const kept: Buffer[] = [];
  kept.push = (chunk: Buffer): number => {
    kept[0] = Buffer.concat([...kept, chunk]).subarray(-SCRIPT_OUTPUT_BYTES);
    return kept.length;
  };
  return kept;
}
