// A GitHub App: what it is, where it is installed, and the tokens that it works with.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Octokit } from '@octokit/rest';
import { messageOf, ServiceError, UsageError } from '../domain/errors.ts';
import { isNotFound } from './client.ts';
import type { Credential } from './credential.ts';
import { type Grants, missingPermissions } from './permissions.ts';

/** GitHub may refuse a new token for about five seconds, until all of its servers know of it. */
const NEW_TOKEN_MS = 5_000;
const RETRY_PAUSE_MS = 1_000;
const MAX_RETRIES = 4;
/** Older ones have expired. */
const TOKENS_REMEMBERED = 4;

export interface Installation extends Grants {
  id: number;
}

export class NotInstalled extends UsageError {}

export const installPage = (appUrl: string): string => `${appUrl}/installations/new`;

/** Throws unless the App can work on the repository. `asApp` is from `connectAsApp`. */
export async function readInstallation(asApp: Octokit, wanted: string): Promise<Installation> {
  const [owner = '', repo = ''] = wanted.split('/');
  const { data: app } = await asApp.rest.apps.getAuthenticated().catch(orNull);
  if (!app) throw new UsageError("GitHub knows no App by LO_GITHUB_APP_ID. The App's settings page shows its App ID");
  const { data } = await asApp.rest.apps.getRepoInstallation({ owner, repo }).catch(orNull);
  if (!data) {
    throw new NotInstalled(
      `The App ${app.slug} is not installed on ${wanted}. Install it at ${installPage(app.html_url)}`,
    );
  }
  if (data.suspended_at) throw new UsageError(`The App ${app.slug} is suspended. Unsuspend it at ${data.html_url}`);
  const installation = {
    id: data.id,
    asked: app.permissions,
    accepted: data.permissions,
    installationUrl: data.html_url,
    isInOrganisation: data.target_type === 'Organization',
  };
  const missing = missingPermissions(installation);
  if (missing.every(({ isOptional }) => isOptional)) return installation;
  throw new Error([`The App ${app.slug} lacks permissions:`, ...missing.map(({ text }) => `    | ${text}`)].join('\n'));
}

function orNull(error: unknown): { data: null } {
  if (isNotFound(error)) return { data: null };
  throw error;
}

/** Renews its token when half of its hour is over, so that what it hands out outlasts the longest git command. */
export function installationTokens(asApp: Octokit, installationId: number): Credential {
  let held: { token: string; issuedAt: number; renewAt: number } | null = null;
  let latest: string[] = [];
  let renewal: Promise<string> | null = null;

  // Not from auth-app's own cache, which hands out a token with a minute left, and allows for no wrong clock.
  async function renew(): Promise<string> {
    const issuedAt = Date.now();
    const { data, headers } = await asApp.rest.apps
      .createInstallationAccessToken({ installation_id: installationId })
      .catch(explainRefusal);
    // By GitHub's clock alone, because this machine's may be wrong.
    const lifeMs = Date.parse(data.expires_at) - (Date.parse(headers.date ?? '') || issuedAt);
    held = { token: data.token, issuedAt, renewAt: issuedAt + lifeMs / 2 };
    latest = [data.token, ...latest].slice(0, TOKENS_REMEMBERED);
    return data.token;
  }

  return {
    secrets: () => latest,
    async token() {
      if (held && Date.now() < held.renewAt) return held.token;
      renewal ??= renew().finally(() => {
        renewal = null;
      });
      return renewal;
    },
    async recover(token, times) {
      if (times > MAX_RETRIES) throw new ServiceError('GitHub', 'unauthorised', "the App's token was not accepted");
      if (held?.token !== token) return;
      if (Date.now() - held.issuedAt < NEW_TOKEN_MS) await sleep(times * RETRY_PAUSE_MS);
      else held = null;
    },
  };
}

/** As a refusal, it would be charged to whichever ticket happened to need the token. */
function explainRefusal(error: unknown): never {
  if (!(error instanceof ServiceError && error.kind === 'refused')) throw error;
  const said = messageOf(error).replace(/^GitHub: /, '');
  const text = `the App gets no token (${said}). If it was suspended or uninstalled, undo that, and restart`;
  throw new ServiceError('GitHub', 'unauthorised', text);
}

export interface NewApp {
  id: number;
  slug: string;
  url: string;
  privateKey: string;
}

/** The last step of making an App from a manifest. GitHub gives the private key this once. */
export async function redeemManifestCode(anonymous: Octokit, code: string): Promise<NewApp> {
  const { data } = await anonymous.rest.apps.createFromManifest({ code });
  return { id: data.id, slug: data.slug ?? String(data.id), url: data.html_url, privateKey: data.pem };
}
