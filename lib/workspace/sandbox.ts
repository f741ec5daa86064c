import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageFolders } from '../bridge/sandbox.ts';
import { packageRoot } from '../config/package-root.ts';

export interface Needs {
  /** Where the command will serve, which stays reachable from outside. */
  appUrl?: string;
  /** It may write git's hooks and configuration. The caller must clean those up: see hooks.ts. */
  installsHooks?: boolean;
}

/** Turns a shell command that runs an agent's code in `cwd` into one that runs it as confined as the agent is. */
export type Confine = (command: string, cwd: string, needs?: Needs) => Promise<string>;

export const unconfined: Confine = async (command) => command;

export interface SandboxRules {
  /** The job's temp folder. */
  tempDir: string;
  privatePaths: string[];
  domains: string[];
}

/** The one argument of the program in lib/cli/sandbox.ts. */
export interface SandboxedCommand extends SandboxRules, Needs {
  script: string;
  cwd: string;
}

/** These are in the home folder by default, which cannot be written. */
const CACHE_VARIABLES = [
  ...['npm_config_cache', 'npm_config_devdir', 'BUN_INSTALL_CACHE_DIR', 'COMPOSER_CACHE_DIR'],
  ...['PIP_CACHE_DIR', 'UV_CACHE_DIR', 'POETRY_CACHE_DIR', 'GOCACHE'],
];

export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** Each command gets a process of its own for the sandbox, whose library keeps one set of rules in a process. */
export function sandboxed(rules: SandboxRules, env: Record<string, string>): Confine {
  const caches = Object.fromEntries(CACHE_VARIABLES.map((name) => [name, join(rules.tempDir, 'cache', name)]));
  return async (command, cwd, needs) => {
    const variables = { ...caches, ...packageFolders(cwd), NODE_OPTIONS: '', TMPDIR: rules.tempDir };
    const exports = Object.entries(variables).map(([name, value]) => `${name}=${shellQuote(env[name] ?? value)}`);
    const request: SandboxedCommand = { ...rules, ...needs, cwd, script: `export ${exports.join(' ')}\n${command}` };
    const program = [process.execPath, join(packageRoot, 'dist', 'sandbox.js'), JSON.stringify(request)];
    // That process is not confined, so it must load no code and keep no socket where the command can write.
    return `NODE_OPTIONS= TMPDIR=${shellQuote(tmpdir())} exec ${program.map(shellQuote).join(' ')}`;
  };
}
