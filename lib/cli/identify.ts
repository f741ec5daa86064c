import { askGit } from '../config/checkout.ts';
import type { Config } from '../config/config.ts';
import { UsageError } from '../domain/errors.ts';
import { connectOctokit } from '../github/client.ts';
import { readRepository } from '../github/connection.ts';
import { GH_LOGIN } from '../github/token.ts';
import { connect, type Services } from '../loop/services.ts';
import { keychainAdvice } from '../machine/macos.ts';
import { run } from '../machine/run.ts';
import type { Identity } from '../runners/setup.ts';
import { findBrowser } from '../screenshots/browser.ts';
import { firstStart, rateLimitsIn } from '../store/facts.ts';
import type { Store } from '../store/store.ts';
import { type Board, resolveBoard } from '../trackers/linear/board.ts';
import { connectLinear } from '../trackers/linear/client.ts';
import { readDirectory } from '../trackers/linear/directory.ts';
import { readGitNetwork } from '../workspace/git-network.ts';
import { readSigningSettings } from '../workspace/signing.ts';

export type GitHubIdentity = Pick<Identity, 'githubToken' | 'repository'>;

export async function identifyOnGitHub({ credentials, settings, repo }: Config, store: Store): Promise<GitHubIdentity> {
  const githubToken = credentials.github ?? (await tokenOfGh(settings.LO_GITHUB_API_URL));
  const octokit = connectOctokit(githubToken, settings.LO_GITHUB_API_URL, 0, rateLimitsIn(store));
  return { githubToken, repository: await readRepository(octokit, repo, settings.LO_BASE) };
}

/** A gate asks once, at start, and hands the token to its workers: by night the keychain may be locked. */
export async function tokenOfGh(apiUrl: string): Promise<string> {
  const host = new URL(apiUrl).host.replace(/^api\./, '');
  const { ok, stdout } = await run(['gh', 'auth', 'token', '--hostname', host]);
  if (ok && stdout.trim()) return stdout.trim();
  throw new UsageError(
    `GITHUB_TOKEN is not set, and gh has no token for ${host}. Set it, or run ${GH_LOGIN}.${keychainAdvice('GITHUB_TOKEN')}`,
  );
}

export async function identifyOnLinear({ credentials, settings }: Config, store: Store): Promise<Board | null> {
  if (!credentials.linear) return null;
  const api = connectLinear(credentials.linear, settings.LO_LINEAR_API_URL, rateLimitsIn(store));
  return resolveBoard(settings, await readDirectory(api));
}

export function identityOf(config: Config, store: Store, github: GitHubIdentity, board: Board | null): Identity {
  const { login } = github.repository;
  const own = (name: string): string | undefined => askGit(config.checkout ?? '/', 'config', name);
  return {
    ...github,
    board,
    committer: { name: own('user.name') || login, email: own('user.email') || `${login}@users.noreply.github.com` },
    gitNetwork: readGitNetwork(config.checkout, github.repository.cloneUrl),
    signing: readSigningSettings(config.checkout ?? '/'),
    browser: findBrowser(config.settings.LO_BROWSER, process.env) ?? null,
    firstStart: firstStart.read(store) ?? Date.now(),
  };
}

/** Looks up what the settings name, and connects. */
export async function servicesFor(config: Config, store: Store): Promise<Services> {
  const [github, board] = await Promise.all([identifyOnGitHub(config, store), identifyOnLinear(config, store)]);
  return connect({ config, identity: identityOf(config, store, github, board) }, store);
}
