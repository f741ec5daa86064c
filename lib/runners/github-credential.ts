import type { Config } from '../config/config.ts';
import { installationTokens } from '../github/app.ts';
import { connectAsApp, type Octokit } from '../github/client.ts';
import { type Credential, personalToken } from '../github/credential.ts';
import type { RateLimits } from '../plan/rate-limits.ts';
import { rateLimitsIn } from '../store/facts.ts';
import type { Store } from '../store/store.ts';
import { digest } from '../text/format.ts';
import type { Identity } from './setup.ts';

type Access = Pick<Identity, 'githubToken' | 'installation'>;

/** The same for repositories that use one credential, and so share its rate limits. Empty for a lone repository. */
export function accountOf({ routing, settings }: Config, { githubToken, installation }: Access): string {
  return routing
    ? digest([settings.LO_GITHUB_API_URL, settings.LO_GITHUB_APP_ID, installation?.id, githubToken].join())
    : '';
}

export function gitHubLimits(config: Config, access: Access, store: Store): RateLimits {
  return rateLimitsIn(store, accountOf(config, access));
}

/** Null if a person's token is used. */
export function appClientOf({ settings, credentials }: Config, rateLimits: RateLimits): Octokit | null {
  const { LO_GITHUB_APP_ID: id, LO_GITHUB_API_URL: apiUrl } = settings;
  return id && credentials.githubAppKey ? connectAsApp(id, credentials.githubAppKey, apiUrl, rateLimits) : null;
}

/** Makes no request. */
export function credentialOf(
  config: Config,
  { githubToken = '', installation }: Access,
  rateLimits: RateLimits,
): Credential {
  const asApp = appClientOf(config, rateLimits);
  return asApp && installation ? installationTokens(asApp, installation.id) : personalToken(githubToken);
}
