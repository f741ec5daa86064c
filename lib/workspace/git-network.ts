// Our git reads no configuration file, so what the user's own git knows of their network is passed to it.

import { randomUUID } from 'node:crypto';
import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { askGit } from '../config/checkout.ts';
import { trustedCertificates } from '../config/use-network.ts';

const SETTING = /^(http\.(?:proxy|proxyauthmethod|proxysslcainfo|sslcainfo|sslcapath))(?: (.*))?$/gm;

/**
 * The proxy and the certificates that the user's git has for this address. Read it once, at start: an agent could later
 * write a proxy into that configuration, and the proxy would be sent the token.
 */
export function readGitNetwork(checkout: string | null, url: string): Record<string, string> {
  if (['localhost', '127.0.0.1', '[::1]'].includes(new URL(url).hostname)) return {};
  const listed = askGit(checkout ?? '/', 'config', '--get-urlmatch', 'http', url) ?? '';
  return Object.fromEntries([...listed.matchAll(SETTING)].map(([, name, value = '']) => [name, value]));
}

/** The user's settings, and NODE_EXTRA_CA_CERTS if git has no certificates of its own. */
export function gitNetworkConfig(gitDir: string, own: Record<string, string> = {}): Record<string, string> {
  const { NODE_EXTRA_CA_CERTS: extra, GIT_SSL_CAINFO } = process.env;
  if (!extra || !existsSync(extra) || GIT_SSL_CAINFO || own['http.sslcainfo']) return own;
  // Git's file replaces the usual authorities, where Node's adds to them. Another git may be reading it now.
  const file = join(gitDir, 'certificates.pem');
  const draft = `${file}.${randomUUID()}`;
  writeFileSync(draft, trustedCertificates(extra));
  renameSync(draft, file);
  return { ...own, 'http.sslcainfo': file };
}
