import type { Config } from '../config/config.ts';
import { UsageError } from '../domain/errors.ts';
import { lines } from '../machine/terminal.ts';
import { liveView } from '../store/facts.ts';
import { liveHolder } from '../store/locks.ts';
import { Store } from '../store/store.ts';
import { createToken, listTokens, revokeToken, type TokenInfo } from '../store/tokens.ts';
import { type Common, configure, report } from './command.ts';
import { readExpiry, readName, readScopes } from './token-flags.ts';

export function create(options: Common & { name: string; scope: string[]; expires: string }): void {
  const name = readName(options.name);
  const scopes = readScopes(options.scope);
  const expiresAt = readExpiry(options.expires, Date.now());
  const config = configure(options);
  if (!config.credentials.linear) throw new UsageError('A token gives access to Linear, but LINEAR_API_KEY is not set');
  const store = Store.open(config.stateDir);
  const { id, token } = createToken(store, name, scopes, expiresAt);
  const url = serverUrl(config, store);
  const command =
    url && `claude mcp add --transport http linear-orchestrator ${url} --header "Authorization: Bearer ${token}"`;
  const text = lines(
    `Made the token ${id} (${name}), with the scopes: ${scopes.join(', ')}. It ${expiry({ expiresAt })}.`,
    'Copy it now. Only its hash is stored, so it cannot be shown again:',
    `\n  ${token}\n`,
    command
      ? `To add the server to Claude Code:\n\n  ${command}`
      : `LO_WEB_PORT is ${config.settings.LO_WEB_PORT}, so the server has no fixed address to give a client. Set a port.`,
  );
  report(options, { id, name, scopes, expiresAt, token, url, command }, text);
}

export function list(options: Common): void {
  const tokens = listTokens(Store.peek(configure(options).stateDir));
  report(options, { tokens }, tokens.map(showToken).join('\n') || 'There are no tokens. `token create` makes one.');
}

export function revoke(options: Common, reference: string): void {
  const store = Store.peek(configure(options).stateDir);
  const { id, name } = findToken(listTokens(store), reference);
  revokeToken(store, id);
  report(options, { id, name, revoked: true }, `The token ${id} (${name}) is revoked.`);
}

/** A name is often used again after its token was revoked, so it means the one that is not. */
function findToken(tokens: TokenInfo[], reference: string): TokenInfo {
  const fitting = tokens.filter(({ id, name }) => id === reference || name === reference);
  const [live, second] = fitting.filter(({ revokedAt }) => revokedAt === null);
  if (second) throw new UsageError(`Several tokens are called "${reference}". Give an id, which \`token list\` shows`);
  const found = live ?? fitting.at(-1);
  if (!found) throw new UsageError(`No token has the id or name "${reference}". \`token list\` shows them`);
  return found;
}

/** Where the running gate serves it, or else where the settings say that it will be. */
function serverUrl({ settings: { LO_WEB_HOST, LO_WEB_PORT } }: Config, store: Store): string | null {
  const view = liveHolder(store, 'gate') && liveView.read(store);
  if (view && 'url' in view) return new URL('/mcp', view.url).href;
  if (LO_WEB_PORT === 'off' || LO_WEB_PORT === 0) return null;
  const host = ['0.0.0.0', '::'].includes(LO_WEB_HOST) ? '127.0.0.1' : LO_WEB_HOST;
  return `http://${host.includes(':') ? `[${host}]` : host}:${LO_WEB_PORT}/mcp`;
}

const when = (time: number): string => `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

function expiry({ expiresAt }: Pick<TokenInfo, 'expiresAt'>): string {
  if (expiresAt === null) return 'never expires';
  return `${expiresAt > Date.now() ? 'expires' : 'expired'} ${when(expiresAt)}`;
}

function showToken(token: TokenInfo): string {
  const { id, name, scopes, createdAt, lastUsedAt, revokedAt } = token;
  const end = revokedAt === null ? expiry(token) : `revoked ${when(revokedAt)}`;
  const use = lastUsedAt === null ? 'never used' : `last used ${when(lastUsedAt)}`;
  return `${id}  ${name}  (${scopes.join(', ')})\n          made ${when(createdAt)}; ${end}; ${use}`;
}
