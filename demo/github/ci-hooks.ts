import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { quote } from 'zx/core';
import { supervise } from '../../lib/machine/supervise.ts';
import { addCheck } from './ci.ts';
import { runGit } from './git/run.ts';
import type { Check, CiHook, CiRun } from './records.ts';
import type { Site } from './site.ts';

/** The machine is shared with the product under test. */
const TEST_RUNNERS = 2;
/** A test that hangs must not hold a runner for good. */
const TEST_TIMEOUT_MS = 60_000;
/** Only a log's tail is ever read. */
const LONGEST_LOG = 1_000_000;

export type CiResult = Pick<Check, 'conclusion' | 'log'>;
/** `closing` is aborted when the stand-in closes. */
export type CiJob = (checkout: string, sha: string, closing: AbortSignal) => Promise<CiResult>;

export function alwaysGreen(site: Site): CiHook {
  return (run) => void addCheck(site, run.sha, { name: 'test', event: eventOf(run) });
}

/** Really runs `node --test` on each commit. */
export function runsTests(site: Site): CiHook {
  // The default reporter depends on Node's version; this one ends with the failures.
  const command = `${quote(process.execPath)} --test --test-reporter=spec`;
  return runsJob(site, TEST_RUNNERS, (cwd, _sha, signal) => {
    const env = { PATH: process.env.PATH, HOME: dirname(cwd), CI: 'true' };
    return runStep(command, { cwd, env, signal, timeoutMs: TEST_TIMEOUT_MS });
  });
}

/** Runs the job in a fresh checkout of each commit, as the check "test". */
export function runsJob(site: Site, runnerCount: number, job: CiJob): CiHook {
  const closing = new AbortController();
  const runners = Array.from({ length: runnerCount }, () => Promise.resolve());
  site.beforeClose.push(async () => {
    closing.abort();
    await Promise.all(runners);
  });
  function start(check: Check): Promise<void> {
    Object.assign(check, { status: 'in_progress', conclusion: null });
    const finished = Promise.resolve(runners.shift()).then(async () => {
      try {
        if (closing.signal.aborted) return;
        Object.assign(check, await inCheckout(site, check.sha, (dir) => job(dir, check.sha, closing.signal)));
      } finally {
        check.conclusion ??= 'cancelled';
        check.status = 'completed';
      }
    });
    // The caller hears of a failure through `finished`; the runner goes on to the next.
    runners.push(finished.catch(() => undefined));
    return finished;
  }
  const rerun = (next: Check): void => void start(next).catch((error) => site.ciErrors.push(error));
  return (run) => start(addCheck(site, run.sha, { name: 'test', event: eventOf(run), rerun }));
}

function eventOf(run: CiRun): string {
  return run.pull ? 'pull_request' : 'push';
}

/** Calls `work` with a temporary clone at this commit. It has the history and the tags, and no submodules. */
export async function inCheckout<T>(site: Site, sha: string, work: (dir: string) => Promise<T> | T): Promise<T> {
  const parent = mkdtempSync(join(dirname(site.repository.dir), 'ci-'));
  const checkout = join(parent, 'checkout');
  try {
    site.repository.git(['clone', '--shared', '--no-checkout', '--template=', '.', checkout]);
    runGit(join(checkout, '.git'), ['checkout', '--quiet', '--detach', sha], { env: { GIT_WORK_TREE: checkout } });
    return await work(checkout);
  } finally {
    await rm(parent, { recursive: true, force: true, maxRetries: 3 });
  }
}

export interface StepOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal: AbortSignal;
}

export interface StepResult extends CiResult {
  exitCode: number | null;
  ms: number;
}

/** Runs one bash command of a CI job, and then ends whatever it left running. */
export async function runStep(script: string, { cwd, env, timeoutMs, signal }: StepOptions): Promise<StepResult> {
  if (signal.aborted) return { conclusion: 'cancelled', log: '', exitCode: null, ms: 0 };
  const startedAt = Date.now();
  const step = supervise(['bash', '--norc', '-c', `exec 2>&1 </dev/null\n${script}`], { cwd, env, isServer: true });
  let log = '';
  step.stdout.on('data', (text: string) => {
    log = (log + text).slice(-LONGEST_LOG);
  });
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    void step.stop();
  }, timeoutMs);
  signal.addEventListener('abort', step.stop);
  const { code = null } = await step.done;
  clearTimeout(timer);
  signal.removeEventListener('abort', step.stop);
  await step.stop();
  const ending = code === 0 ? 'success' : 'failure';
  const conclusion = signal.aborted ? 'cancelled' : isLate ? 'timed_out' : ending;
  return { conclusion, log, exitCode: code, ms: Date.now() - startedAt };
}
