import { UsageError } from '../domain/errors.ts';
import { expandHome, type Variables } from './env-file.ts';

/** The credentials for Linear, GitHub and Temporal. No setting can pass them to a child process. */
const CREDENTIALS =
  /^(TEMPORAL_API_KEY|LINEAR_API_(KEY|TOKEN)|LINEAR_AGENT_CLIENT_(ID|SECRET)|(LINEAR|GITHUB)_WEBHOOK_SECRET|(GITHUB|GH)(_ENTERPRISE)?_TOKEN)$/;

/** The variables that programs need to find their files and reach the network. */
const HARMLESS =
  /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|LANG|LC_\w+|XDG_\w+_HOME|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DOCKER_(HOST|CONTEXT)|(HTTPS?|NO|ALL)_PROXY|(https?|no|all)_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|GIT_SSL_CAINFO|CLAUDE_CONFIG_DIR)$/;

function pick(variables: Variables, isWanted: (name: string) => boolean): Record<string, string> {
  return Object.fromEntries(
    Object.entries(variables).filter((entry): entry is [string, string] => Boolean(entry[1]) && isWanted(entry[0])),
  );
}

export function harmless(shell: Variables): Record<string, string> {
  return pick(shell, (name) => HARMLESS.test(name));
}

export function withoutCredentials(variables: Variables): Record<string, string> {
  return pick(variables, (name) => !CREDENTIALS.test(name));
}

/** Where one repository's variables come from. `named` is its LO_AGENT_ENV. */
export interface Sources {
  shell: Variables;
  file: Variables;
  named: string[];
}

/** What each repository's MCP servers may use. A variable of the shell that only others name belongs to them. */
export function variablesOfEach(all: Sources[]): Variables[] {
  const claimed = new Set(all.flatMap(({ named }) => named));
  return all.map(({ shell, file, named }) => {
    const own = pick(shell, (name) => named.includes(name) || !claimed.has(name) || HARMLESS.test(name));
    return withoutCredentials({ ...own, ...file });
  });
}

/** The environment of everything that runs an agent's code. `named` is LO_AGENT_ENV. */
export function agentVariables(shell: Variables, file: Variables, named: string[]): Record<string, string> {
  const forbidden = named.find((name) => CREDENTIALS.test(name));
  if (forbidden) {
    throw new UsageError(
      `LO_AGENT_ENV contains ${forbidden}, but agents never get a Linear or GitHub credential. Remove it`,
    );
  }
  const isForClaude = (name: string): boolean => /^(ANTHROPIC|CLAUDE)_/.test(name);
  const variables = {
    ...harmless(shell),
    ...pick(shell, (name) => named.includes(name) && !isForClaude(name)),
    ...pick(file, (name) => named.includes(name) || isForClaude(name)),
  };
  if (variables.CLAUDE_CONFIG_DIR) variables.CLAUDE_CONFIG_DIR = expandHome(variables.CLAUDE_CONFIG_DIR);
  return variables;
}
