import { randomBytes } from 'node:crypto';
import { botWithToken } from './apps/apps.ts';
import { fullQuota } from './quota.ts';
import type { User } from './records.ts';
import { Refusal } from './refusal.ts';
import type { Shared } from './site.ts';

export type NewUser = Pick<User, 'login' | 'permission'> & Partial<Pick<User, 'bot' | 'scopes'>>;

export function addUser(
  host: Shared,
  { login, permission, bot = false, scopes = ['repo', 'workflow'] }: NewUser,
): User {
  const token = `ghp_${randomBytes(18).toString('hex')}`;
  const user = { id: host.users.length + 1, login, permission, bot, scopes, token, quota: fullQuota() };
  host.users.push(user);
  return user;
}

export function restLogin(user: User): string {
  return user.bot ? `${user.login}[bot]` : user.login;
}

/** The API takes the token as `token` or `Bearer`; git sends it as the password. */
export function authenticate(host: Shared, authorization = ''): User | undefined {
  const [, scheme, credential = ''] = /^(token|bearer|basic) (\S+)$/i.exec(authorization) ?? [];
  const token = scheme?.toLowerCase() === 'basic' ? atob(credential).split(':')[1] : credential;
  return host.users.find((user) => user.token === token) ?? botWithToken(host, token);
}

export function mayWrite(user: User): boolean {
  return user.permission === 'admin' || user.permission === 'write';
}

export function requireWrite(user: User, purpose: string): void {
  if (!mayWrite(user)) throw new Refusal(403, `Must have push access to ${purpose}.`);
}
