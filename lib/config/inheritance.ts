import { UsageError } from '../domain/errors.ts';
import { expandHome, type Variables } from './env-file.ts';

/** What acts on Linear or GitHub in the user's name. No setting passes these on. */
const CREDENTIALS = /^(LINEAR_API_(KEY|TOKEN)|(LINEAR|GITHUB)_WEBHOOK_SECRET|(GITHUB|GH)(_ENTERPRISE)?_TOKEN)$/;

/** What programs need in order to find their files and the network. */
const HARMLESS =
  /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|LANG|LC_\w+|XDG_\w+_HOME|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DOCKER_(HOST|CONTEXT)|(HTTPS?|NO|ALL)_PROXY|(https?|no|all)_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|GIT_SSL_CAINFO|CLAUDE_CONFIG_DIR)$/;

function only(variables: Variables, isWanted: (name: string) => boolean): Record<string, string> {
  return Object.fromEntries(
    Object.entries(variables).filter((entry): entry is [string, string] => Boolean(entry[1]) && isWanted(entry[0])),
  );
}

export function harmless(shell: Variables): Record<string, string> {
  return only(shell, (name) => HARMLESS.test(name));
}

export function withoutCredentials(variables: Variables): Record<string, string> {
  return only(variables, (name) => !CREDENTIALS.test(name));
}

/** The environment of everything that runs an agent's code. `named` is LO_AGENT_ENV. */
export function agentVariables(shell: Variables, file: Variables, named: string[]): Record<string, string> {
  const forbidden = named.find((name) => CREDENTIALS.test(name));
  if (forbidden) {
    throw new UsageError(
      `LO_AGENT_ENV holds ${forbidden}, but agents never get a Linear or GitHub credential. Remove it`,
    );
  }
  const isForClaude = (name: string): boolean => /^(ANTHROPIC|CLAUDE)_/.test(name);
  const variables = {
    ...harmless(shell),
    ...only(shell, (name) => named.includes(name) && !isForClaude(name)),
    ...only(file, (name) => named.includes(name) || isForClaude(name)),
  };
  if (variables.CLAUDE_CONFIG_DIR) variables.CLAUDE_CONFIG_DIR = expandHome(variables.CLAUDE_CONFIG_DIR);
  return variables;
}
