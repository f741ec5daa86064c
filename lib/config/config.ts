import { homedir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { UsageError } from '../domain/errors.ts';
import { locate } from './checkout.ts';
import { findEnvFile, parseEnvFile, readText, userEnvFile, type Variables } from './env-file.ts';
import { linesOfKey, readAppKey } from './github-app.ts';
import { agentVariables, withoutCredentials } from './inheritance.ts';
import { readMcpServers } from './mcp-servers.ts';
import { networkVariables, proxyPasswords, proxyWarnings } from './network.ts';
import { secretsIn } from './secrets.ts';
import { readSettings, type Settings, unknownSettingWarnings } from './settings.ts';

/** The validated configuration, as plain data. Loading it writes nothing and makes no request. */
export interface Config {
  settings: Settings;
  envFile: string | null;
  /** The .env's folder, where the operator's other files are. */
  home: string;
  /** owner/name */
  repo: string;
  checkout: string | null;
  stateDir: string;
  /** `linear` is a personal key, or the secret of `linearClientId`. Without it, the orchestrator works with GitHub only. */
  credentials: {
    linear?: string;
    github?: string;
    githubAppKey?: string;
    linearWebhook?: string;
    githubWebhook?: string;
  };
  /** Set if it writes to Linear as an OAuth app. */
  linearClientId?: string;
  /** The proxy's and the certificates' variables, from the shell or the file. */
  network: Record<string, string>;
  agentEnv: Record<string, string>;
  /** The file's variables without our credentials, for the operator's own LO_NOTIFY_COMMAND. */
  operatorEnv: Record<string, string>;
  mcpServers: Record<string, object>;
  secrets: string[];
  warnings: string[];
}

export function loadConfig(given: string | undefined, shell: Variables = process.env): Config {
  const envFile = findEnvFile(given, shell);
  const file = envFile ? parseEnvFile(readText(envFile), envFile) : {};
  const home = dirname(envFile ?? userEnvFile(shell));
  const settings = readSettings(shell, file, home);
  const { linearClientId, ...credentials } = readCredentials(settings, shell, file);
  const { checkout, repo } = locate(settings);
  const network = networkVariables(shell, file, home);
  const agentEnv = { ...agentVariables(shell, file, settings.LO_AGENT_ENV), ...network };
  const mcp = readMcpServers(join(home, '.mcp.json'), withoutCredentials({ ...shell, ...file }));
  return {
    settings,
    envFile,
    home,
    repo,
    checkout,
    credentials,
    linearClientId,
    network,
    agentEnv,
    stateDir: stateDirOf(settings, repo, checkout, shell),
    operatorEnv: { ...withoutCredentials(file), ...network },
    mcpServers: mcp.servers,
    secrets: [
      ...Object.values(credentials).filter(Boolean),
      ...linesOfKey(credentials.githubAppKey),
      ...secretsIn({ ...agentEnv, ...file }),
      ...mcp.secrets,
      ...proxyPasswords(network),
    ],
    warnings: [...unknownSettingWarnings([...Object.keys(file), ...Object.keys(shell)]), ...proxyWarnings(network)],
  };
}

/** The file wins over the shell, so that a stray variable cannot change which account is used. */
function readCredentials(
  settings: Settings,
  shell: Variables,
  file: Variables,
): Config['credentials'] & Pick<Config, 'linearClientId'> {
  const read = (sources: Variables[], ...names: string[]): string | undefined => {
    const value = sources.flatMap((source) => names.map((name) => source[name]?.trim())).find(Boolean);
    if (value && !/^[!-~]+$/.test(value)) {
      throw new UsageError(`${names[0]} holds a space or an invisible character. Paste it again`);
    }
    return value;
  };
  const wantsLinear = settings.LO_TEAM ?? settings.LO_PREFIX ?? settings.LO_TIER1[0];
  const forLinear = wantsLinear ? [file, shell] : [file];
  const forAgent = file.LINEAR_API_KEY || file.LINEAR_API_TOKEN ? [file] : forLinear;
  const linearClientId = read(forAgent, 'LINEAR_AGENT_CLIENT_ID');
  const clientSecret = read(forAgent, 'LINEAR_AGENT_CLIENT_SECRET');
  if (Boolean(linearClientId) !== Boolean(clientSecret)) {
    throw new UsageError(
      'Only one of LINEAR_AGENT_CLIENT_ID and LINEAR_AGENT_CLIENT_SECRET is set. An agent needs both',
    );
  }
  const credentials = {
    linearClientId,
    linear: clientSecret ?? read(forLinear, 'LINEAR_API_KEY', 'LINEAR_API_TOKEN'),
    github: settings.LO_GITHUB_APP_ID ? undefined : read([file, shell], 'GITHUB_TOKEN'),
    githubAppKey: readAppKey(settings),
    linearWebhook: file.LINEAR_WEBHOOK_SECRET || shell.LINEAR_WEBHOOK_SECRET,
    githubWebhook: file.GITHUB_WEBHOOK_SECRET || shell.GITHUB_WEBHOOK_SECRET,
  };
  if (wantsLinear && !credentials.linear) {
    throw new UsageError('LINEAR_API_KEY is not set. Make one in Linear, under Settings, Security & access');
  }
  if (settings.LO_WEBHOOK_PORT !== 'off' && !credentials.linearWebhook && !credentials.githubWebhook) {
    throw new UsageError('LO_WEBHOOK_PORT is set, so LINEAR_WEBHOOK_SECRET or GITHUB_WEBHOOK_SECRET must be too');
  }
  return credentials;
}

/** Used in file names, to tell apart the instances on one machine. */
export function instanceName(repo: string, { LO_OWNER }: Settings): string {
  return [repo.replace('/', '-').toLowerCase(), LO_OWNER].filter(Boolean).join('-');
}

function stateDirOf(settings: Settings, repo: string, checkout: string | null, shell: Variables): string {
  const states = shell.XDG_STATE_HOME || join(homedir(), '.local', 'state');
  const dir = settings.LO_STATE_DIR ?? join(states, 'linear-orchestrator', instanceName(repo, settings));
  if (dir.split(sep).includes('.claude')) {
    throw new UsageError(`LO_STATE_DIR is "${dir}", but agents may not write under a .claude folder. Choose another`);
  }
  if (settings.LO_STATE_DIR && settings.LO_REPO && `${dir}${sep}`.startsWith(`${checkout}${sep}`)) {
    throw new UsageError(`LO_STATE_DIR is "${dir}", inside your checkout, which is never written. Choose another`);
  }
  return dir;
}
