import { randomBytes } from 'node:crypto';
import { type Call, json, type Reply } from '../server.ts';
import { addUser } from './board.ts';
import type { App, User, Workspace } from './records.ts';

/** Thirty days, less the second that Linear takes off. */
const TOKEN_SECONDS = 2_591_999;

const hex = (bytes: number): string => randomBytes(bytes).toString('hex');

export function addApp(workspace: Workspace, name: string): App {
  const app: App = {
    user: addUser(workspace, { name, app: true }),
    clientId: hex(16),
    clientSecret: hex(16),
    hasClientCredentials: true,
    hasSessions: true,
    isPreviewBroken: false,
    scopes: [],
    tokenSeconds: TOKEN_SECONDS,
    tokens: new Map(),
    webhook: null,
  };
  workspace.apps.push(app);
  return app;
}

export function appOf(workspace: Workspace, user: User | null): App | undefined {
  return workspace.apps.find((app) => app.user === user);
}

export function hasScope(workspace: Workspace, user: User, scope: string): boolean {
  return appOf(workspace, user)?.scopes.includes(scope) ?? true;
}

/** Whose key or token this Authorization header holds. An app has no key. */
export function authenticate(workspace: Workspace, header: string): User | undefined {
  const token = /^Bearer (.+)/.exec(header)?.[1] ?? '';
  const app = workspace.apps.find(({ tokens }) => (tokens.get(token) ?? 0) > Date.now());
  return app?.user ?? workspace.users.find((user) => user.key === header && user.active && !appOf(workspace, user));
}

/** `POST /oauth/token`, for the client credentials grant. */
export function grantToken(workspace: Workspace, { headers, body }: Call): Reply {
  const refuse = (error: string, description: string): Reply => json(400, { error, error_description: description });
  if (!headers['content-type']?.startsWith('application/x-www-form-urlencoded')) {
    return refuse('invalid_request', 'Invalid request: content must be application/x-www-form-urlencoded');
  }
  const form = Object.fromEntries(new URLSearchParams(body.toString()));
  if (form.grant_type !== 'client_credentials') return refuse('unsupported_grant_type', 'Unsupported grant type');
  const app = workspace.apps.find((one) => one.clientId === form.client_id && one.clientSecret === form.client_secret);
  if (!app) return refuse('invalid_client', 'Invalid client: client is invalid');
  if (!app.hasClientCredentials) return refuse('Error', 'Client does not support the client_credentials grant type');
  const scopes = (form.scope ?? '').split(',').sort();
  if (scopes.some((scope) => !/^(read|write|app:assignable|app:mentionable)$/.test(scope))) {
    return refuse('invalid_scope', 'Invalid scope');
  }
  // Sources differ on whether a new token revokes the last one. Here it does, so that nothing can rely on having two.
  const token = hex(32);
  Object.assign(app, { scopes, tokens: new Map([[token, Date.now() + app.tokenSeconds * 1000]]) });
  return json(200, {
    access_token: token,
    token_type: 'Bearer',
    expires_in: app.tokenSeconds,
    scope: scopes.join(' '),
  });
}
