import type { Config } from '../config/config.ts';
import { installationTokens } from '../github/app.ts';
import { connectAsApp, type Octokit } from '../github/client.ts';
import { type Credential, personalToken } from '../github/credential.ts';
import type { RateLimits } from '../plan/rate-limits.ts';
import type { Identity } from './setup.ts';

/** Null if a person's token is used. */
export function appClientOf({ settings, credentials }: Config, rateLimits: RateLimits): Octokit | null {
  const { LO_GITHUB_APP_ID: id, LO_GITHUB_API_URL: apiUrl } = settings;
  return id && credentials.githubAppKey ? connectAsApp(id, credentials.githubAppKey, apiUrl, rateLimits) : null;
}

/** Makes no request. */
export function credentialOf(
  config: Config,
  { githubToken = '', installation }: Pick<Identity, 'githubToken' | 'installation'>,
  rateLimits: RateLimits,
): Credential {
  const asApp = appClientOf(config, rateLimits);
  return asApp && installation ? installationTokens(asApp, installation.id) : personalToken(githubToken);
}
