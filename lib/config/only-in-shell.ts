import type { Config } from './config.ts';
import { parseEnvFile, readText, type Variables } from './env-file.ts';
import { isNetworkVariable } from './network.ts';

/** The variables with which Claude Code logs in, or finds another provider. */
const CLAUDE_LOGIN =
  /^(ANTHROPIC_(API_KEY|AUTH_TOKEN|BASE_URL)|CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY)))$/;
/** `gh auth token` gives these before its own login. */
export const GH_TOKENS = ['GH_TOKEN', 'GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];

/** The names that this shell sets and the .env does not, by what their absence elsewhere would mean. */
export interface OnlyInShell {
  /** Settings and credentials that are in use. */
  settings: string[];
  /** In use too. A service's unit holds them. */
  environment: string[];
  /** Not in use: agents get Claude's variables from the .env alone. */
  ignored: string[];
}

export function onlyInShell({ envFile, settings, credentials, linearClientId }: Config, shell: Variables): OnlyInShell {
  const file = envFile ? parseEnvFile(readText(envFile), envFile) : {};
  const given = (name: string): string => shell[name]?.trim() ?? '';
  const differing = Object.keys(shell).filter((name) => given(name) && given(name) !== file[name]);
  const absent = differing.filter((name) => !file[name] && !file[name.toUpperCase()]);
  const isCredential = (name: string): boolean =>
    GH_TOKENS.includes(name)
      ? !credentials.github && !credentials.githubAppKey
      : [...Object.values(credentials), linearClientId].includes(given(name)) &&
        !Object.values(file).includes(given(name));
  return {
    settings: differing.filter(
      (name) => name in settings || isCredential(name) || (settings.LO_AGENT_ENV.includes(name) && !file[name]),
    ),
    environment: absent.filter((name) => isNetworkVariable(name) || name === 'CLAUDE_CONFIG_DIR'),
    ignored: absent.filter((name) => CLAUDE_LOGIN.test(name)),
  };
}
