// How requests to Linear are authorised: with a person's key, or with the token of an OAuth app.

import { ServiceError } from '../../domain/errors.ts';
import { digest, oneLine } from '../../text/format.ts';

/** Always the same, since asking for other scopes revokes the app's tokens. */
const SCOPES = 'read,write,app:assignable,app:mentionable';
/** A token is renewed once this share of its life has passed. */
const RENEW_AFTER = 0.9;
/** Linear's shortest documented lifetime, for an answer that names none. */
const DEFAULT_LIFE_SECONDS = 86_400;

export interface Login {
  /** The variable to name when Linear does not accept it. */
  name: string;
  /** The Authorization header. Given one that was rejected, an app gets another. */
  header(signal: AbortSignal, rejected?: string): Promise<string>;
  /** The tokens that this process has held. The .env has none of them. */
  secrets(): string[];
}

export interface App {
  clientId: string;
  clientSecret: string;
}

export interface AppToken {
  /** A digest of the credentials that it was given for. */
  of: string;
  token: string;
  renewAt: number;
}

/** Where the one token of all processes is kept. A new one may revoke the last, so only one process renews it. */
export interface TokenKeeper {
  read(): AppToken | undefined;
  write(token: AppToken): void;
  exclusively<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T>;
}

export function keyLogin(apiKey: string): Login {
  return { name: 'LINEAR_API_KEY', header: async () => apiKey, secrets: () => [] };
}

export function appLogin(app: App, apiUrl: string, keeper: TokenKeeper): Login {
  const of = digest(JSON.stringify([apiUrl, app.clientId, app.clientSecret, SCOPES]));
  const bearer = ({ token }: AppToken): string => `Bearer ${token}`;
  const first = keeper.read();
  const held = new Set(first ? [first.token] : []);
  function kept(rejected?: string): AppToken | undefined {
    const token = keeper.read();
    return token?.of === of && token.renewAt > Date.now() && bearer(token) !== rejected ? token : undefined;
  }
  async function renewed(signal: AbortSignal): Promise<AppToken> {
    const token = { of, ...(await requestToken(app, apiUrl, signal)) };
    keeper.write(token);
    return token;
  }
  return {
    name: 'the token for LINEAR_AGENT_CLIENT_ID',
    async header(signal, rejected) {
      const token = kept(rejected) ?? (await keeper.exclusively(async () => kept(rejected) ?? renewed(signal), signal));
      held.add(token.token);
      return bearer(token);
    },
    secrets: () => [...held],
  };
}

/** For a command that has no store. */
export function tokenInMemory(): TokenKeeper {
  let kept: AppToken | undefined;
  return {
    read: () => kept,
    write(token) {
      kept = token;
    },
    exclusively: (work) => work(),
  };
}

/** OAuth's client credentials grant, which needs no browser. */
async function requestToken(app: App, apiUrl: string, signal: AbortSignal): Promise<Omit<AppToken, 'of'>> {
  const form = { grant_type: 'client_credentials', client_id: app.clientId, client_secret: app.clientSecret };
  const request = { method: 'POST', body: new URLSearchParams({ ...form, scope: SCOPES }), signal };
  // A redirect could take the secret to another host.
  const response = await fetch(new URL('oauth/token', apiUrl), { ...request, redirect: 'error' }).catch(() => {
    throw new ServiceError('Linear', 'temporary', 'no answer');
  });
  const answer = ((await response.json().catch(() => null)) ?? {}) as Record<string, unknown>;
  const { access_token: token, expires_in: seconds, error, error_description: reason = error } = answer;
  if (response.ok && typeof token === 'string') {
    return { token, renewAt: Date.now() + (Number(seconds) || DEFAULT_LIFE_SECONDS) * 1000 * RENEW_AFTER };
  }
  if (!error || response.status === 429 || response.status >= 500) {
    throw new ServiceError('Linear', 'temporary', `HTTP ${response.status} to a request for a token`);
  }
  const problem = `LINEAR_AGENT_CLIENT_ID and LINEAR_AGENT_CLIENT_SECRET were not accepted (${oneLine(String(reason))})`;
  throw new ServiceError('Linear', 'unauthorised', problem);
}
