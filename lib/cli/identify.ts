import type { Config, GateConfig } from '../config/config.ts';
import { messageOf, UsageError } from '../domain/errors.ts';
import { readInstallation } from '../github/app.ts';
import { connectOctokit } from '../github/client.ts';
import { readBot, readRepository, readUser } from '../github/connection.ts';
import { formerLoginsOf } from '../github/logins.ts';
import { GH_LOGIN } from '../github/token.ts';
import { connect, type GateServices } from '../loop/services.ts';
import { keychainAdvice } from '../machine/macos.ts';
import { mapFew } from '../machine/map-few.ts';
import { run } from '../machine/run.ts';
import { appClientOf, credentialOf, gitHubLimits } from '../runners/github-credential.ts';
import { linearApiFor } from '../runners/linear-api.ts';
import type { Identity } from '../runners/setup.ts';
import { findBrowser } from '../screenshots/browser.ts';
import { firstStart, usedLogins } from '../store/facts.ts';
import type { Store } from '../store/store.ts';
import { type Board, resolveBoard } from '../trackers/linear/board.ts';
import { readDirectory } from '../trackers/linear/directory.ts';
import { readGitNetwork } from '../workspace/git-network.ts';
import { committerOf } from './committer.ts';

export type GitHubIdentity = Pick<Identity, 'githubToken' | 'installation' | 'repository'>;

export async function identifyOnGitHub(config: Config, store: Store): Promise<GitHubIdentity> {
  const { credentials, settings, repo, problem } = config;
  if (problem) throw new UsageError(`${problem}. Correct it, and restart`);
  const asApp = appClientOf(config, gitHubLimits(config, {}, store));
  const access = asApp
    ? { installation: await readInstallation(asApp, repo) }
    : { githubToken: credentials.github ?? (await tokenOfGh(settings.LO_GITHUB_API_URL)) };
  const limits = gitHubLimits(config, access, store);
  const octokit = connectOctokit(credentialOf(config, access, limits), settings.LO_GITHUB_API_URL, 0, limits);
  const repository = await readRepository(octokit, repo, settings.LO_BASE, asApp ? readBot : readUser);
  const formerLogins = formerLoginsOf(
    repository.login,
    settings.LO_GITHUB_FORMER_LOGINS,
    usedLogins.read(store.of(config)) ?? [],
  );
  return { ...access, repository: formerLogins.length > 0 ? { ...repository, formerLogins } : repository };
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

export async function identifyOnLinear(config: Config, store: Store): Promise<Board | null> {
  const api = linearApiFor(config, store);
  return api && resolveBoard(config.settings, await readDirectory(api));
}

export function identityOf(config: Config, store: Store, github: GitHubIdentity, board: Board | null): Identity {
  return {
    ...github,
    board,
    ...committerOf(config, github.repository),
    gitNetwork: readGitNetwork(config.checkout, github.repository.cloneUrl),
    browser: findBrowser(config.settings.LO_BROWSER, process.env) ?? null,
    firstStart: firstStart.read(store) ?? Date.now(),
  };
}

/** Looks up what the settings name, and connects. It fails only if no repository can be reached. */
export async function servicesFor(config: GateConfig, store: Store): Promise<GateServices> {
  const [onGitHub, board] = await Promise.all([
    mapFew(config.repositories, (own) => identifyOnGitHub(own, store).catch((error: unknown) => ({ error }))),
    identifyOnLinear(config, store),
  ]);
  const failed = onGitHub.filter((one) => 'error' in one);
  if (failed.length === onGitHub.length) throw failed[0]?.error;
  const identities = onGitHub.map((github, index) =>
    'error' in github
      ? { problem: messageOf(github.error) }
      : identityOf(config.repositories[index] as Config, store, github, board),
  );
  return connect({ config, identities }, store);
}
