/** git@host:owner/name, which is no URL. */
const SCP_STYLE = /^(?:[\w.-]+@)?([\w.-]+):(?!\/\/)\/?(.+)$/;
const OWNER_AND_NAME = /^\/[\w.-]+\/[\w.-]+$/;

/**
 * The HTTP address of a repository, however git or an installer spells it, or null if it has none.
 * `home` is our own repository's address. On its host, every spelling of one repository gives the same address.
 */
export function httpUrlOf(address: string, home: string): string | null {
  const spelled = address.replace(/^git\+/, '').replace(/^ssh:\/\/(?=[^/]+:\D)/, '');
  const text = spelled.replace(SCP_STYLE, 'ssh://$1/$2');
  if (!/^(https?|ssh|git):\/\//.test(text) || !URL.canParse(text)) return null;
  const [url, own] = [new URL(text), new URL(home)];
  const isHttp = url.protocol.startsWith('http');
  const isOwnHost = isHttp ? url.host === own.host : url.hostname.toLowerCase() === own.hostname;
  if (!isOwnHost) return `${isHttp ? url.origin : `https://${url.hostname}`}${url.pathname}`;
  const path = url.pathname.replace(/(\.git)?\/*$/, '').toLowerCase();
  return OWNER_AND_NAME.test(path) ? `${own.origin}${path}.git` : null;
}

/** An address in .gitmodules may be relative to that of the repository which holds the file. */
export function absoluteAddress(address: string, parent: string): string {
  return /^\.\.?\//.test(address) ? new URL(address, `${parent}/`).href : address;
}

export function isOnSameHost(url: string, other: string): boolean {
  return new URL(url).origin === new URL(other).origin;
}
