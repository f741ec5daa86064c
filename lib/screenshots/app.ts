import { setTimeout as sleep } from 'node:timers/promises';
import { type Argv, runScript } from '../machine/run.ts';
import { type SupervisedProcess, supervise } from '../machine/supervise.ts';
import type { Confine } from '../workspace/sandbox.ts';
import { isExclusive, removeStack, type Stack, upCommand } from './compose.ts';
import { isListening, statusOf } from './health-check.ts';

export interface AppOptions {
  /** A shell command that stays in the foreground. Give this or `composeFile`. */
  command?: string;
  composeFile?: string;
  /** A shell command that fills the app with data, once it answers. */
  seedCommand?: string;
  /** May hold $PORT, with or without braces. */
  url: string;
  cwd: string;
  /** The app's whole environment, PORT included. Nothing of ours is added. */
  env: Record<string, string>;
  /** For `command` and `seedCommand`. A Compose app is confined by Docker, as far as its file says. */
  confine: Confine;
  /** The Compose project's name. */
  project: string;
  /** How long the app may take to answer, and the seed command to finish. */
  timeoutMs: number;
  signal: AbortSignal;
}

/** The app crashed or never answered, which may be the fault of the code under test. */
export class AppError extends Error {
  override name = 'AppError';
  readonly log: string;

  constructor(problem: string, log: string) {
    super(log === '' ? `${problem}, and printed nothing.` : `${problem}. Its output ends:\n${log}`);
    this.log = log;
  }
}

/** Another program uses the app's port, so no change to the code will help. */
export class PortBusyError extends Error {
  override name = 'PortBusyError';

  constructor(url: string) {
    super(`Something already answers at ${url}, so the app was not started. Stop it, or use $PORT in LO_APP_URL.`);
  }
}

const PORT_VARIABLE = /\$PORT\b|\$\{PORT\}/g;
/** A proxy returns these while the app behind it is still starting. Any other status is the app's own answer. */
const STILL_STARTING = [502, 503, 504];
/** Faster polling would fill the app's log. */
const POLL_MS = 100;
/** A killed process releases its port a moment later, and the next start must not find it busy. */
const RELEASE_WAIT_MS = 2_000;

/** Starts the app, seeds it once it answers, gives `use` its URL, and takes it down again whatever happens. */
export async function withApp<T>(options: AppOptions, use: (url: string) => Promise<T>): Promise<T> {
  const url = appUrl(options);
  const command = await startCommand(options, url);
  options.signal.throwIfAborted();
  if (await isListening(url)) throw new PortBusyError(url);

  // Its input stays open, because some dev servers quit when it closes.
  const app = supervise(command, { cwd: options.cwd, env: options.env, isServer: true });
  let result: T;
  try {
    await waitForAnswer(app, url, options);
    await seed(options);
    result = await use(url);
    await throwIfExited(app, 'while it was in use');
  } catch (error) {
    // The first failure is the one to report; a tear-down that fails too usually has the same cause.
    await tearDown(app, url, options).catch(() => {});
    throw error;
  }
  await tearDown(app, url, options);
  return result;
}

/** Whether two instances of the app would collide, so that they must run one at a time. */
export async function mustRunAlone(options: Omit<AppOptions, 'timeoutMs' | 'signal'>): Promise<boolean> {
  if (!options.url.match(PORT_VARIABLE)) return true;
  const stack = stackOf(options);
  return stack !== undefined && (await isExclusive(stack));
}

async function waitForAnswer(app: SupervisedProcess, url: string, { timeoutMs, signal }: AppOptions): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  while (performance.now() < deadline) {
    const status = await statusOf(url, deadline - performance.now(), signal);
    signal.throwIfAborted();
    await throwIfExited(app, `before it answered at ${url}`);
    if (status !== undefined && !STILL_STARTING.includes(status)) return;
    await sleep(POLL_MS);
  }
  throw new AppError(`The app did not answer at ${url} within ${timeoutMs / 1000} s`, app.log());
}

async function seed(options: AppOptions): Promise<void> {
  const { seedCommand, composeFile, project, cwd, timeoutMs, signal } = options;
  if (!seedCommand) return;
  // With these, a plain `docker compose exec` finds this job's stack.
  const env = { ...options.env, ...(composeFile && { COMPOSE_FILE: composeFile, COMPOSE_PROJECT_NAME: project }) };
  const script = `exec 2>&1\n${await options.confine(seedCommand, cwd)}`;
  const { ok, timedOut, exitCode, stdout } = await runScript(script, { cwd, env, timeoutMs, signal });
  signal.throwIfAborted();
  if (ok) return;
  const problem = timedOut ? `did not finish within ${timeoutMs / 1000} s` : `failed (exit code ${exitCode})`;
  throw new AppError(`The seed command \`${seedCommand}\` ${problem}`, stdout.trim());
}

async function throwIfExited(app: SupervisedProcess, when: string): Promise<void> {
  const exit = app.exit();
  if (!exit) return;
  // Its last output can arrive after the exit.
  await app.stop();
  const ended = exit.signal ? `was ended by ${exit.signal}` : `exited with code ${exit.code}`;
  const what = exit.startError ? `could not be started (${exit.startError})` : ended;
  throw new AppError(`The app ${what} ${when}`, app.log());
}

async function tearDown(app: SupervisedProcess, url: string, options: AppOptions): Promise<void> {
  await app.stop();
  const stack = stackOf(options);
  if (stack) await removeStack(stack);
  const deadline = performance.now() + RELEASE_WAIT_MS;
  while (performance.now() < deadline && (await isListening(url))) await sleep(POLL_MS);
}

async function startCommand(options: AppOptions, url: string): Promise<Argv> {
  const stack = stackOf(options);
  if (stack && !options.command) return upCommand(stack);
  if (options.command && !stack)
    return ['bash', '--norc', '-c', await options.confine(options.command, options.cwd, { appUrl: url })];
  throw new Error('Set exactly one of LO_APP_COMMAND and LO_APP_COMPOSE');
}

function stackOf({ composeFile, cwd, env, project }: Omit<AppOptions, 'timeoutMs' | 'signal'>): Stack | undefined {
  return composeFile ? { composeFile, cwd, env, project } : undefined;
}

function appUrl({ url, env }: AppOptions): string {
  const expanded = url.replace(PORT_VARIABLE, (variable) => env.PORT ?? variable);
  if (/^https?:\/\//.test(expanded) && URL.canParse(expanded)) return expanded;
  throw new Error(`LO_APP_URL is "${url}", but must look like http://localhost:$PORT`);
}
