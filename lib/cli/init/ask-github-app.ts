import { setTimeout as sleep } from 'node:timers/promises';
import { readAppKey } from '../../config/github-app.ts';
import { ServiceError } from '../../domain/errors.ts';
import {
  type Installation,
  installationTokens,
  installPage,
  NotInstalled,
  readInstallation,
} from '../../github/app.ts';
import { connectAsApp, connectOctokit, type Octokit } from '../../github/client.ts';
import { readUser } from '../../github/connection.ts';
import { personalToken } from '../../github/credential.ts';
import { lines, warn } from '../../machine/terminal.ts';
import type { RateLimits } from '../../plan/rate-limits.ts';
import { tokenOfGh } from '../identify.ts';
import { type Interview, unanswered } from './interview.ts';
import { makeApp, PATIENCE_MS } from './new-github-app.ts';

const POLL_MS = 1_000;

/** What `init` knows of the GitHub App before it asks. */
export interface AppOptions {
  /** --github-app */
  isWanted: boolean;
  /** There is a .env, and it names no App. */
  isSwitch: boolean;
  /** The .env's folder. */
  dir: string;
  /** Throws unless the .env may be changed. An App is not made only to be refused afterwards. */
  askToSave(): Promise<void>;
}

export const wantsApp = (interview: Interview, { isWanted }: AppOptions): boolean => isWanted || isNamed(interview);

const isNamed = (interview: Interview): boolean =>
  Boolean(interview.known('LO_GITHUB_APP_ID') ?? interview.known('LO_GITHUB_APP_KEY_FILE'));

/** Makes an App or takes an existing one, and returns a client that acts as it. */
export async function askGitHubApp(
  interview: Interview,
  repo: string,
  options: AppOptions,
  allowances: RateLimits,
): Promise<Octokit> {
  const { LO_GITHUB_API_URL: apiUrl } = interview.settings();
  const isNew =
    !isNamed(interview) && (await interview.confirm('Make a new GitHub App? Answer no to use an existing one.', true));
  if (isNew) {
    await options.askToSave();
    const { id, slug, url, keyFile } = await makeApp({ apiUrl, repo, dir: options.dir }, allowances);
    interview.answer('LO_GITHUB_APP_ID', String(id));
    interview.answer('LO_GITHUB_APP_KEY_FILE', keyFile);
    warn(
      lines(
        `Made the App ${slug}. Its key is in ${keyFile}, which only you can read.`,
        `If you stop here, continue later with \`init --github-app-id ${id} --github-app-key "${keyFile}"\`.`,
        `Waiting for you to install it on ${repo}: ${installPage(url)}`,
      ),
    );
  }
  const id = await interview.text('LO_GITHUB_APP_ID', "What is the App's ID? It is on its settings page.");
  if (!id) throw unanswered('LO_GITHUB_APP_ID', "It is on the App's settings page");
  await interview.text('LO_GITHUB_APP_KEY_FILE', "Where is the App's private key, the .pem file?");
  const asApp = connectAsApp(id, readAppKey(interview.settings()) as string, apiUrl, allowances);
  const installation = await (isNew ? awaitInstallation : readInstallation)(asApp, repo);
  if (options.isSwitch) await askFormerLogins(interview, allowances);
  return connectOctokit(installationTokens(asApp, installation.id), apiUrl, 0, allowances);
}

async function awaitInstallation(asApp: Octokit, repo: string): Promise<Installation> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await readInstallation(asApp, repo);
    } catch (error) {
      const mayPass = error instanceof NotInstalled || (error instanceof ServiceError && error.kind === 'temporary');
      if (!mayPass || Date.now() > deadline) throw error;
      await sleep(POLL_MS);
    }
  }
}

/** Suggests the owner of the token that was used until now. */
async function askFormerLogins(interview: Interview, allowances: RateLimits): Promise<void> {
  const { LO_GITHUB_API_URL: apiUrl } = interview.settings();
  async function ownerOfToken(): Promise<string> {
    const token = interview.known('GITHUB_TOKEN') || process.env.GITHUB_TOKEN || (await tokenOfGh(apiUrl));
    return (await readUser(connectOctokit(personalToken(token), apiUrl, 0, allowances))).login;
  }
  const question = 'Which GitHub login did the orchestrator use until now? It will keep managing those pull requests.';
  await interview.text('LO_GITHUB_FORMER_LOGINS', question, await ownerOfToken().catch(() => ''));
}
