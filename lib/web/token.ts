import { randomBytes, timingSafeEqual } from 'node:crypto';
import { fact } from '../store/facts.ts';
import type { Store } from '../store/store.ts';
import { digest } from '../text/format.ts';

/** In the store, which neither another user nor an agent's file tools may read. */
export const savedToken = fact<string>('web-token');

export const newToken = (): string => `lo_web_${randomBytes(16).toString('hex')}`;

/** It outlives the gate, so that an open page carries on after a restart. */
export function webToken(store: Store): string {
  return store.transaction(() => {
    const token = savedToken.read(store) ?? newToken();
    savedToken.write(store, token);
    return token;
  });
}

export function holdsWebToken(store: Store, request: Request): boolean {
  const given = /^bearer +(\S+)$/i.exec(request.headers.get('authorization') ?? '')?.[1];
  const token = savedToken.read(store);
  return given !== undefined && token !== undefined && isSameSecret(given, token);
}

/** Takes the same time wherever the two differ. */
export function isSameSecret(given: string, wanted: string): boolean {
  return timingSafeEqual(Buffer.from(digest(given, 64)), Buffer.from(digest(wanted, 64)));
}

/** A browser sends no fragment to a server, so the token reaches only the page's own script. */
export function linkWith(token: string, url: string): string {
  return `${url}/#token=${token}`;
}
