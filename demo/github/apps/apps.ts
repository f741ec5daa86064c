// GitHub Apps: their keys, their installation, and the tokens that they are given.
import { generateKeyPairSync, randomBytes, verify } from 'node:crypto';
import type { App, Permissions, User } from '../records.ts';
import { Refusal } from '../refusal.ts';
import type { Host, Shared } from '../site.ts';

const FIRST_APP_ID = 900_001;
const HOUR_MS = 3_600_000;
const LONGEST_JWT_SECONDS = 600;

/** `bot` is a new account, named as the App is. */
export function registerApp(host: Shared, bot: User, permissions: Permissions): App {
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const app: App = {
    ...{ bot, publicKey },
    id: FIRST_APP_ID + host.apps.length,
    clientId: `Iv23li${randomBytes(7).toString('hex')}`,
    slug: bot.login,
    privateKey: privateKey.export({ type: 'pkcs1', format: 'pem' }).toString(),
    permissions: { metadata: 'read', ...permissions },
    installation: null,
    tokens: [],
    tokenLifeMs: HOUR_MS,
    tokenDelayMs: 0,
  };
  host.apps.push(app);
  return app;
}

export function install(app: App): void {
  app.installation = { id: app.id * 10, permissions: { ...app.permissions }, isSuspended: false };
}

export function appOf(host: Shared, user: User): App | undefined {
  return host.apps.find(({ bot }) => bot === user);
}

/** False for everyone but an App. */
export function lacksPermission(host: Shared, user: User, name: string, level: 'read' | 'write'): boolean {
  const app = appOf(host, user);
  const granted = app?.installation?.permissions[name];
  return app !== undefined && granted !== 'write' && granted !== level;
}

export function requirePermission(host: Shared, user: User, name: string, level: 'read' | 'write'): void {
  if (lacksPermission(host, user, name, level)) throw notAccessible();
}

export const notAccessible = (): Refusal => new Refusal(403, 'Resource not accessible by integration');

/** In the long form, which ends in a JWT. */
export function issueToken(app: App): App['tokens'][number] {
  const token = `ghs_${app.id}_${[27, 150, 64].map((bytes) => randomBytes(bytes).toString('base64url')).join('.')}`;
  const issued = { token, validFrom: Date.now() + app.tokenDelayMs, expiresAt: Date.now() + app.tokenLifeMs };
  app.tokens.push(issued);
  return issued;
}

export function botWithToken(host: Shared, given: string | undefined): User | undefined {
  const now = Date.now();
  return host.apps.find(
    ({ installation, tokens }) =>
      installation?.isSuspended === false &&
      tokens.some(({ token, validFrom, expiresAt }) => token === given && validFrom <= now && now < expiresAt),
  )?.bot;
}

/** The App that signed this JWT. */
export function appWithJwt(host: Host, authorization = ''): App {
  const [, signed = '', claims = '', signature = ''] =
    /^bearer ([\w-]+\.([\w-]+))\.([\w-]+)$/i.exec(authorization) ?? [];
  const undecodable = new Refusal(401, 'A JSON web token could not be decoded');
  if (!signed) throw undecodable;
  const { iss, iat, exp } = JSON.parse(Buffer.from(claims, 'base64url').toString());
  const app = host.apps.find(({ id, clientId }) => String(iss) === String(id) || iss === clientId);
  if (!app) throw new Refusal(404, 'Integration not found');
  if (!verify('sha256', Buffer.from(signed), app.publicKey, Buffer.from(signature, 'base64url'))) throw undecodable;

  const now = (Date.now() + host.clockAheadMs) / 1000;
  const expiry = "'Expiration time' claim ('exp')";
  if (!(exp > now)) {
    throw new Refusal(
      401,
      `${expiry} must be a numeric value representing the future time at which the assertion expires`,
    );
  }
  if (exp > now + LONGEST_JWT_SECONDS) throw new Refusal(401, `${expiry} is too far in the future`);
  if (!(iat <= now)) {
    throw new Refusal(
      401,
      "'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued",
    );
  }
  return app;
}
