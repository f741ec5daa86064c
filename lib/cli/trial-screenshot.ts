import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { messageOf } from '../domain/errors.ts';
import { HOME_VIEW } from '../jobs/screenshot.ts';
import type { Services } from '../loop/services.ts';
import { freePort } from '../machine/ports.ts';
import { warn } from '../machine/terminal.ts';
import { withJobEnvironment } from '../runners/local/job-environment.ts';
import { saveScreenshot, screenshotPath } from '../store/screenshots.ts';
import { Worktree } from '../workspace/worktree.ts';

/** Sets up the base, starts the app and takes one screenshot, as a job would. Returns the screenshot's path. */
export async function trialScreenshot(services: Services): Promise<string> {
  const { workspace, github, config } = services;
  const interrupted = new AbortController();
  process.once('SIGINT', () => interrupted.abort());
  const job = { id: randomBytes(6).toString('hex'), port: await freePort([]), signal: interrupted.signal, warn };
  return withJobEnvironment(services, job, async ({ tempDir, env, signal, confine, takeScreenshots }) => {
    const worktree = new Worktree(join(tempDir, 'app'), workspace.clone);
    await worktree.open(github.repository.base);
    await workspace.prepare(worktree, { env, signal, confine, onStart() {} });
    const [first] = await takeScreenshots(worktree.dir, [HOME_VIEW]);
    if (first?.ok) return screenshotPath(config.stateDir, saveScreenshot(config.stateDir, first.png));
    throw new Error([`The first page is no evidence: ${first?.problem}`, ...(first?.consoleErrors ?? [])].join('\n'));
  }).catch((error) => {
    throw new Error(`${messageOf(error)}\nCheck LO_SETUP_COMMAND, LO_COPY_FILES, LO_APP_COMMAND and LO_APP_URL`);
  });
}
