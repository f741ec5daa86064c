import { randomBytes } from 'node:crypto';
import type { Scope } from '../domain/scopes.ts';
import { digest } from '../text/format.ts';
import type { Store } from './store.ts';

export interface TokenInfo {
  id: string;
  name: string;
  scopes: Scope[];
  createdAt: number;
  expiresAt: number | null;
  lastUsedAt: number | null;
  revokedAt: number | null;
}

/** A token is 128 random bits, so a fast hash with no salt is enough. */
const hashOf = (token: string): string => digest(token, 64);

export function createToken(
  store: Store,
  name: string,
  scopes: Scope[],
  expiresAt: number | null,
): { id: string; token: string } {
  const id = randomBytes(4).toString('hex');
  const token = `lo_pat_${randomBytes(16).toString('hex')}`;
  const sql = 'INSERT INTO tokens (id, hash, name, scopes, created_at, expires_at) VALUES (?, ?, ?, ?, ?, ?)';
  store.run(sql, id, hashOf(token), name, JSON.stringify(scopes), Date.now(), expiresAt);
  return { id, token };
}

export function listTokens(store: Store): TokenInfo[] {
  const rows = store.all<Omit<TokenInfo, 'scopes'> & { scopes: string }>(
    `SELECT id, name, scopes, created_at AS createdAt, expires_at AS expiresAt, last_used_at AS lastUsedAt,
      revoked_at AS revokedAt FROM tokens ORDER BY created_at`,
  );
  return rows.map((row) => ({ ...row, scopes: JSON.parse(row.scopes) }));
}

export function revokeToken(store: Store, id: string): void {
  store.run('UPDATE tokens SET revoked_at = coalesce(revoked_at, ?) WHERE id = ?', Date.now(), id);
}

/** The scopes of a token that is known, not revoked and not expired. */
export function authorizeToken(store: Store, token: string): Scope[] | undefined {
  const now = Date.now();
  const [row] = store.all<{ id: string; scopes: string }>(
    'SELECT id, scopes FROM tokens WHERE hash = ? AND revoked_at IS NULL AND (expires_at IS NULL OR expires_at > ?)',
    hashOf(token),
    now,
  );
  if (!row) return undefined;
  store.run('UPDATE tokens SET last_used_at = ? WHERE id = ?', now, row.id);
  return JSON.parse(row.scopes);
}
