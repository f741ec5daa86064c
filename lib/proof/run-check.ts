// One run of the check command, on one commit, in the clean tree.

import type { Config } from '../config/config.ts';
import type { Activity } from '../domain/activity.ts';
import { messageOf } from '../domain/errors.ts';
import { fullDisk } from '../machine/disk.ts';
import { withDeadline } from '../machine/retry.ts';
import { supervise } from '../machine/supervise.ts';
import { CHECK_TAG, endTagged } from '../machine/tagged.ts';
import { DISK_FULL, fullDiskLine } from '../plan/disk.ts';
import { digest, oneLine, printable } from '../text/format.ts';
import type { CleanTree } from '../workspace/clean-tree.ts';
import type { Confine } from '../workspace/sandbox.ts';
import type { WarmWorkspaces } from '../workspace/warm.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { shortened, withoutPasses } from './check-output.ts';

/** How much of the output is searched for the lines that report a failure. */
const OUTPUT_CHARS = 1_000_000;

export interface RunContext {
  config: Pick<Config, 'settings'>;
  workspace: Pick<Workspace, 'prepare'>;
  warm?: WarmWorkspaces;
  env: Record<string, string>;
  signal: AbortSignal;
  confine: Confine;
  journal: { report(activity: Activity): void };
}

export interface Failure {
  stage: 'set-up' | 'check';
  output: string;
}

/** Null if it passes. No process of the run outlives it. */
export async function runCheck(
  context: RunContext,
  tree: CleanTree,
  commit: string,
  command: string,
): Promise<Failure | null> {
  const { config, workspace, warm, signal, confine, journal } = context;
  const tag = digest(tree.dir);
  const env = { ...context.env, [CHECK_TAG]: tag };
  const endProcesses = (): Promise<number> => endTagged((other) => other === tag, undefined, CHECK_TAG);
  signal.throwIfAborted();
  try {
    await tree.checkOut(commit, {
      setUpSetting: config.settings.LO_SETUP_COMMAND,
      async prepare(worktree, beforeSetUp) {
        const onStart = (setUp: string): void => {
          journal.report({ type: 'step', text: `Setting up a clean tree: ${setUp}` });
          beforeSetUp();
        };
        await workspace.prepare(worktree, { env, signal, confine, warm, onStart }).catch((error) => {
          throw new SetUpFailed(messageOf(error));
        });
      },
    });
  } catch (error) {
    await endProcesses();
    signal.throwIfAborted();
    if (!(error instanceof SetUpFailed)) throw error;
    throwIfDiskFull(tree, error.message);
    return { stage: 'set-up', output: `The check could not start in a clean tree. ${printable(error.message)}` };
  }

  const script = `exec 2>&1\n${await confine(command, tree.dir)}`;
  const options = { cwd: tree.dir, env: { ...env, CI: '1' }, isServer: true };
  const running = supervise(['bash', '--norc', '-c', script], options);
  running.stdin.end();
  let output = '';
  running.stdout.on('data', (text: string) => {
    output += text;
    if (output.length > 2 * OUTPUT_CHARS) output = output.slice(-OUTPUT_CHARS);
  });
  const minutes = config.settings.LO_CHECK_MINUTES;
  const exit = await withDeadline(minutes * 60_000, (deadline) =>
    Promise.race([running.done, aborted(AbortSignal.any([signal, deadline]))]),
  );
  // First by tag, while a process that cleared its environment can still be found through its parent.
  await endProcesses();
  await running.stop();
  signal.throwIfAborted();
  if (exit?.code === 0) return null;
  throwIfDiskFull(tree, output);
  const ending = exit
    ? (exit.startError ?? (exit.signal ? `was killed by ${exit.signal}` : `failed with exit code ${exit.code}`))
    : `ran past LO_CHECK_MINUTES (${minutes}), and was stopped`;
  // The output is published, and the tree's path names the user's folders.
  const relative = output.replaceAll(`${tree.dir}/`, '').replaceAll(tree.dir, '.');
  return { stage: 'check', output: `${shortened(relative)}\nThe check ${ending}.`.trim() };
}

/** Such a failure says nothing about the commit, so it must not become a result. */
function throwIfDiskFull(tree: CleanTree, output: string): void {
  const line = fullDiskLine(withoutPasses(output));
  if (line) throw new Error(`The check ran out of disk space: ${oneLine(line)}`);
  if (fullDisk(tree.dir)) throw new Error(DISK_FULL);
}

class SetUpFailed extends Error {}

function aborted(signal: AbortSignal): Promise<null> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve(null);
    signal.addEventListener('abort', () => resolve(null));
  });
}
