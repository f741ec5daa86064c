// The proxy and the certificate of a company's network, as the variables that all programs read.

import { resolve } from 'node:path';
import { expandHome, readText, type Variables } from './env-file.ts';

const PROXIES = ['HTTPS_PROXY', 'HTTP_PROXY', 'ALL_PROXY'];
const CERTIFICATE_FILES = ['NODE_EXTRA_CA_CERTS', 'GIT_SSL_CAINFO', 'SSL_CERT_FILE'];
/** The app, the live view and a job's MCP server are here, where no proxy can reach them. */
const LOOPBACK = ['localhost', '127.0.0.1', '::1'];
/** A system's whole bundle is some hundreds of kilobytes. */
const MAX_CERTIFICATES_BYTES = 4 * 2 ** 20;

export function isNetworkVariable(name: string): boolean {
  return [...PROXIES, 'NO_PROXY', ...CERTIFICATE_FILES].includes(name.toUpperCase());
}

/**
 * As for a setting, the shell wins over the file. Programs differ in which case of a proxy's name they read, so both are
 * set. `envDir` is the file's folder.
 */
export function networkVariables(shell: Variables, file: Variables, envDir: string): Record<string, string> {
  const variables: Record<string, string> = {};
  const read = (name: string): string | undefined =>
    [shell, file].flatMap((source) => [source[name.toLowerCase()]?.trim(), source[name]?.trim()]).find(Boolean);
  const set = (name: string, value: string): void =>
    void Object.assign(variables, { [name]: value, [name.toLowerCase()]: value });

  for (const name of PROXIES) {
    const address = read(name);
    if (address) set(name, address.includes('://') ? address : `http://${address}`);
  }
  const exempt =
    read('NO_PROXY')
      ?.split(/[,\s]+/)
      .filter(Boolean) ?? [];
  if (Object.keys(variables).length + exempt.length > 0) {
    set('NO_PROXY', exempt.includes('*') ? '*' : [...new Set([...exempt, ...LOOPBACK])].join(','));
  }

  for (const name of CERTIFICATE_FILES) {
    const [inShell, inFile] = [shell[name], file[name]];
    if (inShell) variables[name] = resolve(inShell);
    else if (inFile) {
      variables[name] = resolve(envDir, expandHome(inFile));
      // Throws now, with the path. Later, a wrong path would look like a network that is down.
      readText(variables[name], MAX_CERTIFICATES_BYTES);
    }
  }
  return variables;
}

/** A proxy's address, if our own requests can go through it. */
export function usableProxy(address = ''): string | undefined {
  return /^https?:/i.test(address) && URL.canParse(address) ? address : undefined;
}

/** The address is not shown, because it may hold a password. */
export function proxyWarnings(network: Variables): string[] {
  return ['HTTPS_PROXY', 'HTTP_PROXY']
    .filter((name) => network[name] && !usableProxy(network[name]))
    .map((name) => `${name} is not like http://host:port, so requests to Linear and GitHub do not use it`);
}

export function proxyPasswords(network: Variables): string[] {
  return PROXIES.flatMap((name) => /:\/\/[^:/@]*:(.+)@/.exec(network[name] ?? '')?.[1] ?? []);
}
