import type { View } from '../domain/view.ts';
import { type AppOptions, mustRunAlone, withApp } from '../screenshots/app.ts';
import type { BrowserOptions } from '../screenshots/browser.ts';
import { capture, type Screenshot } from '../screenshots/capture.ts';
import { removeStack, type Stack } from '../screenshots/compose.ts';
import type { JobContext } from './context.ts';
import { exclusively } from './exclusively.ts';
import type { Setup } from './setup.ts';

export const HOME_VIEW: View = { path: '/', caption: 'The first page' };

export function browserOptions({ config: { settings }, identity }: Setup): BrowserOptions | null {
  if (!identity.browser) return null;
  return { executable: identity.browser, headed: settings.LO_BROWSER_HEADED, storageState: settings.LO_BROWSER_STATE };
}

const composeProject = (jobId: string): string => `lo-${jobId}`;

export function removeStackOf(jobId: string, stack: Omit<Stack, 'project'>): Promise<void> {
  return removeStack({ ...stack, project: composeProject(jobId) });
}

/** Starts the app in `cwd`, takes one shot per view, and takes the app down again. */
export async function shoot(context: JobContext, cwd: string, views: View[]): Promise<Screenshot[]> {
  const { config, env, signal, store, policy } = context;
  const browser = browserOptions(context);
  if (!browser || policy.screenshotBlocker) throw new Error(`No picture can be taken: ${policy.screenshotBlocker}`);
  const app: AppOptions = {
    cwd,
    env,
    signal,
    command: config.settings.LO_APP_COMMAND,
    composeFile: config.settings.LO_APP_COMPOSE,
    url: config.settings.LO_APP_URL,
    project: composeProject(context.id),
    timeoutMs: config.settings.LO_APP_TIMEOUT_SECONDS * 1000,
  };
  const run = (): Promise<Screenshot[]> => withApp(app, (appUrl) => capture({ ...browser, appUrl, views, signal }));
  return (await mustRunAlone(app)) ? exclusively(store, 'app', run, signal) : run();
}
