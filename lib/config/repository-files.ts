// The files in repos/, beside the .env, each of which adds a repository.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../domain/errors.ts';
import { parseEnvFile, readText, type Variables } from './env-file.ts';
import { FIELDS, type Settings, withAbsolutePath } from './settings.ts';

export const REPOSITORY_NAME = /^\w[\w.-]*$/;

/** These name one repository's files, variables or tickets, so no other inherits them. */
const NOT_INHERITED = [
  'LO_REPO',
  'LO_GITHUB_REPO',
  'LO_COPY_FILES',
  'LO_AGENT_ENV',
  'LO_BROWSER_STATE',
  'LO_REPO_PROJECTS',
  'LO_REPO_LABELS',
  'LO_REPO_TEAMS',
] satisfies (keyof Settings)[];

/** What a repository's file may set. Every other setting belongs to the whole gate. */
export const REPOSITORY_SETTINGS: string[] = [
  ...NOT_INHERITED,
  ...['LO_BASE', 'LO_REQUIRE_GUIDE', 'LO_REPO_MAX_AGENTS', 'LO_STACK_DEPTH'],
  ...['LO_GITHUB_APP_ID', 'LO_GITHUB_APP_KEY_FILE', 'LO_GITHUB_FORMER_LOGINS', 'LO_COMMIT_AS'],
  ...['LO_FEEDBACK_LOGINS', 'LO_REVIEWERS', 'LO_BOT_TURNS'],
  ...['LO_CI', 'LO_CI_GRACE_SECONDS', 'LO_CHECK_COMMAND', 'LO_CHECK_MINUTES'],
  ...['LO_SETUP_COMMAND', 'LO_WARM_GB', 'LO_WARM_ANY_SETUP'],
  ...['LO_SCREENSHOTS', 'LO_UI_PATHS', 'LO_APP_COMMAND', 'LO_APP_COMPOSE', 'LO_APP_URL', 'LO_APP_TIMEOUT_SECONDS'],
  ...['LO_SEED_COMMAND', 'LO_MODEL', 'LO_REVIEW_MODEL', 'LO_SILENCE_MINUTES', 'LO_JOB_MINUTES'],
  ...['LO_ALLOWED_TOOLS', 'LO_DISALLOWED_TOOLS', 'LO_SANDBOX_DOMAINS'],
];

/** The Linear workspace, the Claude account and the way to the network are shared. */
const GATE_VARIABLES = /^(LINEAR_|TEMPORAL_API_KEY$|ANTHROPIC_|CLAUDE_|(HTTPS?|NO|ALL)_PROXY$|NODE_EXTRA_CA_CERTS$)/i;

/** A file that sets one of a group inherits none of it. */
const ALTERNATIVES = [
  ['LO_APP_COMMAND', 'LO_APP_COMPOSE'],
  ['GITHUB_TOKEN', 'LO_GITHUB_APP_ID', 'LO_GITHUB_APP_KEY_FILE'],
];

export interface RepositoryFile {
  name: string;
  path: string;
  variables: Record<string, string>;
}

export const repositoriesDir = (home: string): string => join(home, 'repos');

/** Editors and macOS leave hidden files beside the real ones. */
function fileNames(home: string): string[] {
  const dir = repositoriesDir(home);
  const names = existsSync(dir) && statSync(dir).isDirectory() ? readdirSync(dir) : [];
  return names.filter((name) => !name.startsWith('.')).sort();
}

export function readRepositoryFiles(home: string): RepositoryFile[] {
  return fileNames(home)
    .filter((file) => file.endsWith('.env'))
    .map((file) => {
      const path = join(repositoriesDir(home), file);
      return parseRepositoryFile(file.slice(0, -'.env'.length), path, readText(path));
    });
}

export function parseRepositoryFile(name: string, path: string, text: string): RepositoryFile {
  if (!REPOSITORY_NAME.test(name)) {
    throw new UsageError(`${path}: a repository's name must be one word of letters, digits, dots and dashes`);
  }
  const given = parseEnvFile(text, path);
  const shared = Object.keys(given).filter((one) =>
    one in FIELDS ? !REPOSITORY_SETTINGS.includes(one) : GATE_VARIABLES.test(one),
  );
  if (shared.length > 0) {
    const cap = shared.includes('LO_MAX_AGENTS') ? ". One repository's own cap is LO_REPO_MAX_AGENTS" : '';
    const belong = shared.length > 1 ? 'belong to the whole gate. Move them' : 'belongs to the whole gate. Move it';
    throw new UsageError(`${path}: ${shared.join(', ')} ${belong} to the .env${cap}`);
  }
  if (!namesRepository(given)) throw new UsageError(`${path} names no repository. Set LO_REPO or LO_GITHUB_REPO in it`);
  const absolute = Object.entries(given).map(([one, value]) => [one, withAbsolutePath(one, value, join(path, '..'))]);
  return { name, path, variables: Object.fromEntries(absolute) };
}

export function namesRepository({ LO_REPO, LO_GITHUB_REPO }: Variables): boolean {
  return Boolean(LO_REPO?.trim() || LO_GITHUB_REPO?.trim());
}

/**
 * What a repository takes from the .env or the shell. `firstVariables` are those that LO_AGENT_ENV hands to the agents
 * of the .env's own repository. An empty value in the file brings back the default.
 */
export function inheritedBy(variables: Variables, from: Variables, firstVariables: string[]): Variables {
  const replaced = ALTERNATIVES.filter((group) => group.some((name) => variables[name])).flat();
  const ofFirst = firstVariables.filter((name) => !GATE_VARIABLES.test(name) && name !== 'PATH');
  const withheld = new Set([...NOT_INHERITED, ...replaced, ...ofFirst, ...Object.keys(variables)]);
  return Object.fromEntries(Object.entries(from).filter(([name]) => !withheld.has(name)));
}

/** A warning for each file that was probably meant to be read, such as `api.env.txt`. */
export function strayFileWarnings(home: string, names: string[]): string[] {
  const known = names.flatMap((name) => [`${name}.env`, `${name}.md`]);
  return fileNames(home)
    .filter((file) => /\.(env|md)(\.txt)?$/i.test(file) && !known.includes(file) && file !== 'README.md')
    .map((file) => `${join(repositoriesDir(home), file)} is not read. The repositories are: ${names.join(', ')}`);
}
