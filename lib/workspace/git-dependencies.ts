// Dependencies that an installer fetches with git. It has no credential, so its git is pointed at our mirrors.
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Git, NOWHERE } from './git.ts';
import { httpUrlOf, isOnSameHost } from './repository-url.ts';

const REDIRECTS_FILE = 'redirects.gitconfig';

const MANIFESTS = [
  ...['package.json', 'package-lock.json', 'npm-shrinkwrap.json', 'yarn.lock', 'pnpm-lock.yaml', 'bun.lock'],
  ...['*requirements*.txt', 'requirements/*.txt', 'pyproject.toml', 'Pipfile', 'uv.lock', 'poetry.lock'],
  ...['Cargo.toml', 'Cargo.lock', 'go.mod', 'Gemfile.lock'],
];
const NPM_FIELDS = ['dependencies', 'devDependencies', 'optionalDependencies'];

/** From the scheme to the repository's name, without the revision that may follow. */
const ADDRESS = String.raw`((?:[a-z]+://(?:[^\s"@/]+@)?[\w.-]+(?::\d+)?[/:]|git@[\w.-]+:)[\w.-]+/[\w.-]+)`;
/** What marks an address as one to install from. A link to a repository must not get it copied for agents to read. */
const MARKERS = [
  String.raw`\bgit\+`,
  String.raw`\bgit"?\s*=\s*["']`,
  String.raw`type = "git"\s+url = "`,
  String.raw`\b(?:repo|remote): `,
  '(?=git@|ssh://|git://)',
  String.raw`(?=https?://[^\s"#]+\.git#)`,
];
const INSTALLED_FROM = new RegExp(`(?:${MARKERS.join('|')})${ADDRESS}`, 'g');

/** The setting that points git at the mirrors. It holds no credential, so all that runs an agent's code gets it. */
export function redirectSetting(cloneDir: string): Record<string, string> {
  return { 'include.path': join(cloneDir, REDIRECTS_FILE) };
}

/** The repositories on GitHub's host that a commit's manifests and lockfiles install from, as those spell them. */
export async function dependencyAddresses(git: Git, commit: string, home: string): Promise<string[]> {
  const own = new URL(home);
  // Only files that may name one are read, because a monorepo has hundreds.
  const hints = [own.hostname, 'github:', '": *"[[:alnum:]_-]+/[[:alnum:]_.-]+["#]'].join('|');
  const addresses: string[] = [];
  for (const path of await git.filesMatching(commit, hints, MANIFESTS)) {
    addresses.push(...addressesIn(basename(path), await git.run(['cat-file', 'blob', `${commit}:${path}`]), own));
  }
  return [...new Set(addresses)].filter((address) => {
    const url = httpUrlOf(address, home);
    return url && isOnSameHost(url, home) && url !== httpUrlOf(home, home);
  });
}

export function addressesIn(file: string, text: string, home: URL): string[] {
  if (file === 'package.json') return npmSpecifiers(text).flatMap((specifier) => npmAddress(specifier, home) ?? []);
  const code = text.replace(/(^|\s)(#|\/\/).*$/gm, '');
  if (file === 'go.mod') return goAddresses(code, home);
  return [...code.matchAll(INSTALLED_FROM)].map(([, address = '']) => address);
}

function npmSpecifiers(packageJson: string): string[] {
  try {
    const manifest = JSON.parse(packageJson);
    return NPM_FIELDS.flatMap((field) => Object.values(manifest[field] ?? {}).map(String));
  } catch {
    // A test's fixture may be broken on purpose.
    return [];
  }
}

function npmAddress(specifier: string, home: URL): string | undefined {
  const [, shorthand] = /^(?:github:)?(\w[\w-]*\/[\w.-]+)(#|$)/.exec(specifier) ?? [];
  if (shorthand) return `https://github.com/${shorthand}`;
  const [, address] = new RegExp(`^(?:git\\+)?${ADDRESS}(#|$)`).exec(specifier) ?? [];
  return address?.includes(home.hostname) ? address : undefined;
}

/** Nothing in go.mod says which modules are private, and most are public. So only our own owner's count. */
function goAddresses(goMod: string, home: URL): string[] {
  const owner = `${home.hostname}/${home.pathname.split('/')[1]}/`.toLowerCase();
  const modules = goMod.replace(/^module\s.*$/m, '').split(/[\s"]+/);
  return modules
    .filter((module) => module.toLowerCase().startsWith(owner))
    .map((module) => `https://${module.split('/').slice(0, 3).join('/')}`);
}

/** Tells git to read each address from a mirror's folder, and to push to none. */
export function writeRedirects(clone: Git, mirrors: Map<string, string>): void {
  const sections = [...mirrors].flatMap(([address, dir]) => {
    // Git replaces a prefix and keeps the rest, so one rule without ".git" serves an address with and without it.
    const target = pathToFileURL(dir).href.replace(/\.git$/, '');
    return spellingsOf(address.replace(/\.git$/, '')).map(
      (prefix) =>
        `[url "${target}"]\ninsteadOf = ${JSON.stringify(prefix)}\n[url "${NOWHERE}"]\npushInsteadOf = ${JSON.stringify(prefix)}\n`,
    );
  });
  clone.replaceFile(REDIRECTS_FILE, [...new Set(sections)].join(''));
}

/** npm tries ssh and https in turn, whichever of them was written. */
function spellingsOf(address: string): string[] {
  const [, host, path] = /([\w.-]+?)(?::\d+)?[/:]([\w.-]+\/[\w.-]+)$/.exec(address) ?? [];
  return [address, `https://${host}/${path}`, `ssh://git@${host}/${path}`, `git@${host}:${path}`];
}
