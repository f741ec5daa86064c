// The saved login that LO_BROWSER_STATE names. Errors never quote the file: it holds cookies.
import { readFileSync } from 'node:fs';
import type { BrowserContextOptions } from 'playwright-core';

export type LoginState = Exclude<BrowserContextOptions['storageState'], string>;

export function unusableLogin(path: string | undefined, reason: string): Error {
  return new Error(`The login state ${path} ${reason}. Save one with: npx playwright open --save-storage=FILE URL`);
}

export function readLoginState(path: string | undefined): LoginState {
  if (!path) return undefined;
  let state: LoginState;
  try {
    state = JSON.parse(readFileSync(path, 'utf8'));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw unusableLogin(path, code ? `cannot be read (${code})` : 'is not JSON');
  }
  if (Array.isArray(state?.cookies) || Array.isArray(state?.origins)) return state;
  throw unusableLogin(path, 'has no "cookies" or "origins"');
}

/** The Cookie header for a URL. A saved login may also hold the cookies of other sites. */
export function cookiesFor({ hostname, pathname }: URL, login: LoginState): string {
  const isForHost = (domain: string): boolean =>
    domain.startsWith('.') ? `.${hostname}`.endsWith(domain) : domain === hostname;
  return (login?.cookies ?? [])
    .filter(({ domain = '', path = '/' }) => isForHost(domain) && pathname.startsWith(path))
    .map(({ name, value }) => `${name}=${value}`)
    .join('; ');
}
