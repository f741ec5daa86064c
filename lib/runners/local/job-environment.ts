import { mkdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Config } from '../../config/config.ts';
import { foldersOf, tagPrefix } from '../../config/layout.ts';
import { messageOf } from '../../domain/errors.ts';
import type { View } from '../../domain/view.ts';
import type { JobEnvironment } from '../../jobs/shared/context.ts';
import { endTagged, JOB_TAG } from '../../machine/tagged.ts';
import { isRequest } from '../../plan/views.ts';
import { type AppOptions, mustRunAlone, withApp } from '../../screenshots/app.ts';
import type { BrowserOptions } from '../../screenshots/browser.ts';
import { capture, captureResponses, type Screenshot } from '../../screenshots/capture.ts';
import { withLock } from '../../store/locks.ts';
import { configVariables } from '../../workspace/git.ts';
import { redirectSetting } from '../../workspace/git-dependencies.ts';
import { sandboxed, unconfined } from '../../workspace/sandbox.ts';
import type { Connections } from '../connections.ts';
import type { Setup } from '../setup.ts';
import { privatePaths } from './private-paths.ts';

type Warn = (text: string) => void;
type Place = Pick<JobEnvironment, 'env' | 'confine' | 'tempDir' | 'privatePaths'>;

/** Not in the state folder, whose path may be too long for the sockets that programs put here. */
const tempDirOf = (id: string): string => join(tmpdir(), `lo-job-${id}`);

/** In place of the job's id, for the temp folder of a set-up that prepares the base. */
const baseIdOf = (id: string): string => `${id}-base`;

export const tagOf = ({ stateDir }: Config, id: string): string => tagPrefix(stateDir) + id;
export const composeProject = (id: string): string => `lo-${id}`;

export function jobVariables(config: Config, id: string, port: number): Record<string, string> {
  return {
    // Otherwise gpg finds the user's keys by itself, through HOME.
    GNUPGHOME: tempDirOf(id),
    ...config.agentEnv,
    [JOB_TAG]: tagOf(config, id),
    PORT: String(port),
    TMPDIR: tempDirOf(id),
    // With no hosts file and no credential helper, neither gh nor git finds the user's login.
    GH_CONFIG_DIR: join(tempDirOf(id), 'gh'),
    ...configVariables({ 'credential.helper': '', ...redirectSetting(foldersOf(config).clone) }),
    GIT_TERMINAL_PROMPT: '0',
    // Cargo's built-in git does not read those variables.
    CARGO_NET_GIT_FETCH_WITH_CLI: 'true',
  };
}

/** Makes a temp folder, and the variables and the sandbox for commands that use it. */
function openPlace({ config, identity }: Setup, id: string, port: number, tag = tagOf(config, id)): Place {
  const { LO_SANDBOX, LO_SANDBOX_DOMAINS } = config.settings;
  const { name, email } = identity.committer;
  const env = { ...jobVariables(config, id, port), [JOB_TAG]: tag, GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email };
  const rules = { tempDir: tempDirOf(id), privatePaths: privatePaths(config, identity.signing) };
  mkdirSync(rules.tempDir, { mode: 0o700 });
  return {
    ...rules,
    env,
    confine: LO_SANDBOX ? sandboxed({ ...rules, domains: LO_SANDBOX_DOMAINS }, env) : unconfined,
  };
}

/** For preparing the base during a job. Not the job's own place, whose caches its agent and its branch can write. */
export function openPlaceForBase(setup: Setup, id: string, port: number): Place {
  rmSync(tempDirOf(baseIdOf(id)), { recursive: true, force: true });
  return openPlace(setup, baseIdOf(id), port, tagOf(setup.config, id));
}

/** Ends every process that a job started, and removes its temp folders. */
export async function cleanUpAfter(config: Config, id: string, warn: Warn): Promise<void> {
  await endTagged((tag) => tag === tagOf(config, id));
  // An agent can leave what we may not remove, such as a container's files. That is no failure of its job.
  for (const dir of [id, baseIdOf(id)].map(tempDirOf)) {
    await rm(dir, { recursive: true, force: true, maxRetries: 3 }).catch((error) => {
      warn(`${dir} could not be removed: ${messageOf(error)}`);
    });
  }
}

/** Sets up a job's place on this machine, and cleans up after it however the work ends. */
export async function withJobEnvironment<T>(
  { config, identity, store, policy }: Connections,
  { id, port, signal, warn }: { id: string; port: number; signal: AbortSignal; warn: Warn },
  work: (environment: JobEnvironment) => Promise<T>,
): Promise<T> {
  const { settings } = config;
  const place = openPlace({ config, identity }, id, port);
  const { env, confine } = place;
  const browser: BrowserOptions | null = identity.browser
    ? { executable: identity.browser, headed: settings.LO_BROWSER_HEADED, storageState: settings.LO_BROWSER_STATE }
    : null;

  async function takeScreenshots(cwd: string, views: View[]): Promise<Screenshot[]> {
    const pageBrowser = views.every(isRequest) ? undefined : browser;
    if (!policy.hasApp || pageBrowser === null)
      throw new Error(`No screenshot can be taken: ${policy.screenshotBlocker}`);
    const app: AppOptions = {
      ...{ cwd, env, signal, confine },
      command: settings.LO_APP_COMMAND,
      composeFile: settings.LO_APP_COMPOSE,
      seedCommand: settings.LO_SEED_COMMAND,
      url: settings.LO_APP_URL,
      project: composeProject(id),
      timeoutMs: settings.LO_APP_TIMEOUT_SECONDS * 1000,
    };
    const take = (): Promise<Screenshot[]> =>
      withApp(app, (appUrl) => {
        const options = { appUrl, views, signal, storageState: settings.LO_BROWSER_STATE };
        return pageBrowser ? capture({ ...pageBrowser, ...options }) : captureResponses(options);
      });
    return (await mustRunAlone(app)) ? withLock(store, 'app', take, signal) : take();
  }

  try {
    return await work({ ...place, id, signal, browser, takeScreenshots });
  } finally {
    await cleanUpAfter(config, id, warn);
  }
}
