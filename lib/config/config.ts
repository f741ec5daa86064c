import { dirname, join } from 'node:path';
import { UsageError } from '../domain/errors.ts';
import type { Routing } from '../domain/routing.ts';
import { locate, MissingCheckout } from './checkout.ts';
import { type Credentials, readCredentials } from './credentials.ts';
import { findEnvFile, parseEnvFile, readText, userEnvFile, type Variables } from './env-file.ts';
import { linesOfKey } from './github-app.ts';
import { agentVariables, type Sources, variablesOfEach, withoutCredentials } from './inheritance.ts';
import { layoutOf } from './layout.ts';
import { readMcpServers } from './mcp-servers.ts';
import { networkVariables, proxyPasswords, proxyWarnings } from './network.ts';
import { pathsOfOthers, routingOf } from './repositories.ts';
import {
  inheritedBy,
  namesRepository,
  type RepositoryFile,
  readRepositoryFiles,
  strayFileWarnings,
} from './repository-files.ts';
import { secretsIn } from './secrets.ts';
import { readSettings, type Settings, unknownSettingWarnings } from './settings.ts';
import { firstRepository, stateDirOf } from './state-folder.ts';

/** One repository's validated configuration, as plain data. The gate's own settings are the same in each. */
export interface Config {
  settings: Settings;
  envFile: string | null;
  /** The .env's folder, where the operator's other files are. */
  home: string;
  /** What people call the repository: the name of its file in repos/, or else its name on GitHub. */
  name: string;
  /** owner/name */
  repo: string;
  checkout: string | null;
  stateDir: string;
  /** What its keys in the store and its folders are filed under. It is empty for the state folder's first repository. */
  scope: string;
  /** Set only if the gate serves several repositories. */
  routing?: Routing;
  /** The files and folders of the other repositories, which this one's agents may not read. */
  pathsOfOthers?: string[];
  /** Set if its checkout is gone, which stops only this repository. */
  problem?: string;
  /** It is that of a machine which runs jobs for a gate. */
  isWorker?: boolean;
  /** On such a machine, the gate's rules for agents. They take the place of its own files. */
  rules?: string;
  credentials: Credentials;
  /** Set if it writes to Linear as an OAuth app. */
  linearClientId?: string;
  /** The proxy's and the certificates' variables, from the shell or the file. */
  network: Record<string, string>;
  agentEnv: Record<string, string>;
  /** The file's variables without our credentials, for the operator's own LO_NOTIFY_COMMAND. */
  operatorEnv: Record<string, string>;
  mcpServers: Record<string, object>;
  /** Those of every repository. */
  secrets: string[];
  warnings: string[];
}

/** The configuration of every repository. Its own fields are those of the first. */
export interface GateConfig extends Config {
  repositories: Config[];
}

type Shared = Pick<Config, 'envFile' | 'home' | 'network' | 'operatorEnv'>;
type Own = Omit<Config, keyof Shared | 'stateDir' | 'scope' | 'warnings' | 'mcpServers'> & { sources: Sources };

interface LoadOptions {
  /** A file that is about to be added to repos/. */
  unsaved?: RepositoryFile;
  /** For `worker`, which has a folder of its own inside the state folder, so that it can run beside a gate. */
  isWorker?: boolean;
}

/** It writes nothing and makes no request. */
export function loadConfig(
  given: string | undefined,
  shell: Variables = process.env,
  { unsaved, isWorker }: LoadOptions = {},
): GateConfig {
  const envFile = findEnvFile(given, shell);
  const file = envFile ? parseEnvFile(readText(envFile), envFile) : {};
  const home = dirname(envFile ?? userEnvFile(shell));
  const { LO_AGENT_ENV, LO_WEBHOOK_PORT } = readSettings(shell, file, home);
  const network = networkVariables(shell, file, home);
  const operatorEnv = { ...withoutCredentials(file), ...network };
  const shared: Shared = { envFile, home, network, operatorEnv };

  const files = [
    ...readRepositoryFiles(home).filter(({ name }) => name !== unsaved?.name),
    ...(unsaved ? [unsaved] : []),
  ];
  const hasOwn = files.length === 0 || namesRepository(file) || namesRepository(shell);
  const own = hasOwn ? readRepository(shell, file, shared) : undefined;
  const added = files.map((one) => readAdded(one, shell, file, hasOwn ? LO_AGENT_ENV : [], shared));
  const all = [...(own ? [own] : []), ...added] as [Own, ...Own[]];
  if (
    LO_WEBHOOK_PORT !== 'off' &&
    !all.some(({ credentials }) => credentials.linearWebhook || credentials.githubWebhook)
  ) {
    throw new UsageError('LO_WEBHOOK_PORT is set, so LINEAR_WEBHOOK_SECRET or GITHUB_WEBHOOK_SECRET must be too');
  }

  const routing = routingOf(all);
  const topDir = stateDirOf(all, own, shell);
  const stateDir = isWorker ? layoutOf(topDir).worker : topDir;
  const first = firstRepository(stateDir, all, own);
  const mcp = readMcpServers(join(home, '.mcp.json'), variablesOfEach(all.map(({ sources }) => sources)));
  const secrets = [
    ...new Set([...all.flatMap((one) => one.secrets), ...mcp.secrets, ...secretsIn(file), ...proxyPasswords(network)]),
  ];
  const warnings = [
    ...unknownSettingWarnings([file, shell, ...files.map(({ variables }) => variables)].flatMap(Object.keys)),
    ...proxyWarnings(network),
    ...strayFileWarnings(
      home,
      all.map(({ name }) => name),
    ),
  ];
  const placed = all.map(({ sources: _sources, ...one }, index): Config => {
    return {
      ...shared,
      ...one,
      mcpServers: mcp.servers[index] ?? {},
      stateDir,
      isWorker,
      secrets,
      warnings,
      scope: one.repo === first?.repo ? '' : one.repo.toLowerCase(),
    };
  });
  const repositories = placed.map((one) =>
    routing ? { ...one, routing, pathsOfOthers: pathsOfOthers(one, placed) } : one,
  );
  return { ...(repositories[0] as Config), repositories };
}

function readRepository(shell: Variables, file: Variables, { home, network }: Shared, isAdded = false): Own {
  const settings = readSettings(shell, file, home);
  const { linearClientId, ...credentials } = readCredentials(settings, shell, file);
  const { checkout, repo } = locate(settings, !isAdded);
  const agentEnv = { ...agentVariables(shell, file, settings.LO_AGENT_ENV), ...network };
  const secrets = [
    ...Object.values(credentials).filter(Boolean),
    ...linesOfKey(credentials.githubAppKey),
    ...secretsIn({ ...agentEnv, ...file }),
  ];
  const sources = { shell, file, named: settings.LO_AGENT_ENV };
  const name = repo.replace(/^.*\//, '');
  return { name, settings, repo, checkout, credentials, linearClientId, agentEnv, secrets, sources };
}

/** `ofFirst` are the variables of the .env's own repository. */
function readAdded(added: RepositoryFile, shell: Variables, file: Variables, ofFirst: string[], shared: Shared): Own {
  const { name, path } = added;
  const variables = { ...inheritedBy(added.variables, file, ofFirst), ...added.variables };
  const read = (given: Variables): Own => ({
    ...readRepository(inheritedBy(added.variables, shell, []), given, shared, true),
    name,
  });
  try {
    return read(variables);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const problem = `${path}: ${error.message}`;
    if (!(error instanceof MissingCheckout)) throw new UsageError(problem);
    // Its claims, tasks and folders are filed under its name on GitHub, so that cannot be guessed.
    if (!variables.LO_GITHUB_REPO)
      throw new UsageError(
        `${problem}. Correct it, or set LO_GITHUB_REPO there so that the other repositories can run`,
      );
    return { ...read({ ...variables, LO_REPO: '', LO_COPY_FILES: '' }), problem };
  }
}
