import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import type * as Undici from 'undici';
import type { Variables } from './env-file.ts';
import { usableProxy } from './network.ts';

/** This process's environment as it was started, before `useNetwork` added to it. */
export const startingEnvironment: Variables = { ...process.env };

/** Loads on first use. Most machines have no proxy, and `status` and the gate should not pay for one. */
const load = createRequire(import.meta.url);

/** Makes this process's `fetch`, and every process that it starts, use the proxy and the certificates. */
export function useNetwork(variables: Record<string, string> = {}): void {
  const { HTTPS_PROXY, HTTP_PROXY, NO_PROXY = '', NODE_EXTRA_CA_CERTS: file } = Object.assign(process.env, variables);
  const [httpsProxy = '', httpProxy = ''] = [HTTPS_PROXY, HTTP_PROXY].map(usableProxy);
  // Node reads this variable only as it starts.
  const isNewFile = file && file !== resolve(startingEnvironment.NODE_EXTRA_CA_CERTS ?? '');
  if (!httpsProxy && !httpProxy && !isNewFile) return;

  const { EnvHttpProxyAgent, setGlobalDispatcher }: typeof Undici = load('undici');
  const tls = isNewFile ? { ca: trustedCertificates(file) } : {};
  // In undici's list, and in no other program's, an IPv6 address has its brackets.
  const noProxy = NO_PROXY.replace(/(?<=^|,)::1(?=,|$)/, '[::1]');
  setGlobalDispatcher(new EnvHttpProxyAgent({ httpsProxy, httpProxy, noProxy, connect: tls, proxyTls: tls }));
}

/** The usual authorities, and those in a company's file. */
export function trustedCertificates(file: string): string {
  const { rootCertificates }: typeof import('node:tls') = load('node:tls');
  return [...rootCertificates, readFileSync(file, 'utf8')].join('\n');
}
