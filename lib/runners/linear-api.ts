import type { Config } from '../config/config.ts';
import { fact, rateLimitsIn } from '../store/facts.ts';
import { withLock } from '../store/locks.ts';
import type { Store } from '../store/store.ts';
import { connectLinear, type LinearApi } from '../trackers/linear/client.ts';
import { type AppToken, appLogin, type TokenKeeper } from '../trackers/linear/login.ts';

const appToken = fact<AppToken>('linear-token');

/** Linear, as the agent if there is one, and otherwise with the personal key. Null on GitHub alone. Makes no request. */
export function linearApiFor(
  { credentials, linearClientId, settings }: Config,
  store: Store,
  beforeWrite?: () => Promise<void>,
): LinearApi | null {
  const { linear: secret } = credentials;
  const { LO_LINEAR_API_URL: apiUrl } = settings;
  if (!secret) return null;
  const keeper: TokenKeeper = {
    read: () => appToken.read(store),
    write: (token) => appToken.write(store, token),
    exclusively: (work, signal) => withLock(store, 'linear-token', work, signal),
  };
  const login = linearClientId ? appLogin({ clientId: linearClientId, clientSecret: secret }, apiUrl, keeper) : secret;
  return connectLinear(login, apiUrl, rateLimitsIn(store), beforeWrite);
}
