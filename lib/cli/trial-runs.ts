// What `doctor` runs on the base, as a job would.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { messageOf } from '../domain/errors.ts';
import type { TreeResult } from '../domain/proof.ts';
import type { JobEnvironment } from '../jobs/shared/context.ts';
import type { Services } from '../loop/services.ts';
import { freePort } from '../machine/ports.ts';
import { warn } from '../machine/terminal.ts';
import { HOME_VIEW } from '../plan/views.ts';
import { checkCommandOf } from '../proof/check-command.ts';
import { type CheckContext, checkCommit } from '../proof/checks.ts';
import { withJobEnvironment } from '../runners/local/job-environment.ts';
import { saveCheckResult } from '../store/checks.ts';
import { saveScreenshot, screenshotPath } from '../store/screenshots.ts';
import { CleanTree } from '../workspace/clean-tree.ts';
import { Worktree } from '../workspace/worktree.ts';

/** Runs the check command, whatever result is kept for the base. Null if there is no command. */
export function trialCheck(services: Services): Promise<(TreeResult & { command: string }) | null> {
  const { workspace, config, store } = services;
  return onBase(services, async (worktree, { tempDir, env, signal, confine }) => {
    const command = await checkCommandOf(worktree, config.settings.LO_CHECK_COMMAND);
    if (!command) return null;
    const journal: CheckContext['journal'] = {
      report(activity) {
        if (process.stderr.isTTY && activity.type === 'step') warn(`${activity.text} (Ctrl-C skips it)`);
      },
      checkResult: () => undefined,
      // A pass replaces a failure that the user has mended. A failure may be this shell's, and must excuse no ticket.
      saveCheckResult(key, result) {
        if (result.state !== 'failed') saveCheckResult(store, key, result);
      },
    };
    const context = { config, workspace, env, signal, confine, journal };
    const tree = new CleanTree(join(tempDir, 'check'), worktree);
    await tree.open();
    return { command, ...(await checkCommit(context, tree, await worktree.head(), command, 'the base')) };
  });
}

/** Sets up, starts the app and takes one screenshot. Returns the screenshot's path. */
export function trialScreenshot(services: Services): Promise<string> {
  const { workspace, config } = services;
  return onBase(services, async (worktree, { env, signal, confine, takeScreenshots }) => {
    await workspace.prepare(worktree, { env, signal, confine, onStart() {} });
    const [first] = await takeScreenshots(worktree.dir, [HOME_VIEW]);
    if (first && 'png' in first) return screenshotPath(config.stateDir, saveScreenshot(config.stateDir, first.png));
    const lines = first && !first.ok ? [first.problem, ...first.consoleErrors] : [];
    throw new Error(`The screenshot of the first page is not usable: ${lines.join('\n')}`);
  }).catch((error) => {
    throw new Error(`${messageOf(error)}\nCheck LO_SETUP_COMMAND, LO_COPY_FILES, LO_APP_COMMAND and LO_APP_URL`);
  });
}

/** Gives the work a temporary worktree of the base. Ctrl-C stops the work, and it is cleaned up after. */
async function onBase<T>(
  services: Services,
  work: (worktree: Worktree, environment: JobEnvironment) => Promise<T>,
): Promise<T> {
  const interrupted = new AbortController();
  const interrupt = (): void => interrupted.abort(new Error('It was interrupted'));
  const job = { id: randomBytes(6).toString('hex'), port: await freePort([]), signal: interrupted.signal, warn };
  process.once('SIGINT', interrupt);
  return withJobEnvironment(services, job, async (environment) => {
    const worktree = new Worktree(join(environment.tempDir, 'app'), services.workspace.clone);
    await worktree.open(services.github.repository.base);
    return work(worktree, environment);
  }).finally(() => process.off('SIGINT', interrupt));
}
