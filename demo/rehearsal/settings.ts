// Which of the user's own settings a rehearsal uses.
import { dirname, resolve } from 'node:path';
import { parseEnvFile, readText, type Variables } from '../../lib/config/env-file.ts';
import { agentVariables } from '../../lib/config/inheritance.ts';
import { inheritedBy, REPOSITORY_SETTINGS, readRepositoryFiles } from '../../lib/config/repository-files.ts';
import { FIELDS, readSettings, type Settings } from '../../lib/config/settings.ts';

/** These describe the repository and its agents. None names a service, a credential or the state folder. */
const USED: (keyof Settings)[] = [
  'LO_BASE',
  'LO_SETUP_COMMAND',
  'LO_CHECK_COMMAND',
  'LO_CHECK_MINUTES',
  'LO_COPY_FILES',
  'LO_AGENT_ENV',
  'LO_APP_COMMAND',
  'LO_APP_COMPOSE',
  'LO_APP_URL',
  'LO_APP_TIMEOUT_SECONDS',
  'LO_SEED_COMMAND',
  'LO_SCREENSHOTS',
  'LO_UI_PATHS',
  'LO_JOB_MINUTES',
  'LO_MODEL',
  'LO_REVIEW_MODEL',
  'LO_TICKET_BUDGET_USD',
  'LO_ALLOWED_TOOLS',
  'LO_DISALLOWED_TOOLS',
  'LO_SANDBOX',
  'LO_SANDBOX_DOMAINS',
];

export interface OwnSettings {
  /** As the user wrote them. */
  given: Record<string, string>;
  settings: Settings;
  /** The environment that a real night gives to set-up and agents, without Claude's variables. */
  env: Record<string, string>;
  /** Claude's variables, which are only for --live. */
  claudeEnv: Record<string, string>;
}

/** Reads the shell, and the file that --env names. No other .env is read. */
export function readOwnSettings(envFile: string | undefined, shell: Variables): OwnSettings {
  return ownSettings(envFile, shell, readVariables(envFile));
}

/** For a repository after the first: what it would inherit on a real night, and its file in repos/ beside --env. */
export function readAddedSettings(name: string, envFile: string | undefined, shell: Variables): OwnSettings {
  const files = envFile === undefined ? [] : readRepositoryFiles(dirname(resolve(envFile)));
  const own = files.find((file) => file.name.toLowerCase() === name.toLowerCase()) ?? { name, path: '', variables: {} };
  const ofFirst = readOwnSettings(envFile, shell).settings.LO_AGENT_ENV;
  const file = { ...inheritedBy(own.variables, readVariables(envFile), ofFirst), ...own.variables };
  return ownSettings(envFile, inheritedBy(own.variables, shell, []), file);
}

function readVariables(envFile: string | undefined): Variables {
  return envFile === undefined ? {} : parseEnvFile(readText(envFile), envFile);
}

function ownSettings(envFile: string | undefined, shell: Variables, file: Variables): OwnSettings {
  const values = USED.map((name) => [name, shell[name]?.trim() || file[name]]);
  const given = Object.fromEntries(values.filter(([, value]) => value));
  const settings = readSettings({}, given, dirname(resolve(envFile ?? '.env')));
  const variables = Object.entries(agentVariables(shell, file, settings.LO_AGENT_ENV));
  const isForClaude = ([name]: [string, string]): boolean => /^(ANTHROPIC|CLAUDE)_/.test(name);
  const env = Object.fromEntries(variables.filter((variable) => !isForClaude(variable)));
  // A proxy cannot reach the stand-ins.
  const noProxy = [env.no_proxy ?? env.NO_PROXY, '127.0.0.1'].filter(Boolean).join(',');
  return {
    given,
    settings,
    env: { ...env, NO_PROXY: noProxy, no_proxy: noProxy },
    claudeEnv: Object.fromEntries(variables.filter(isForClaude)),
  };
}

/** What a file in repos/ must hold so that its repository has the `wanted` variables, beside an .env with `first`'s. */
export function inPlaceOf(first: Variables, wanted: Variables): Record<string, string> {
  const inherited = inheritedBy({}, first, []);
  const mayDiffer = (name: string): boolean => REPOSITORY_SETTINGS.includes(name);
  const differing = Object.keys({ ...inherited, ...wanted }).filter((name) =>
    name in FIELDS ? mayDiffer(name) && wanted[name] !== inherited[name] : wanted[name],
  );
  // An empty value brings back the default.
  return Object.fromEntries(differing.map((name) => [name, wanted[name] ?? '']));
}
