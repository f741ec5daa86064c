import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Config } from '../../config/config.ts';
import { layoutOf } from '../../config/layout.ts';
import { damagedFile } from '../../store/damage.ts';
import { storeFile } from '../../store/store.ts';

const IN_HOME = ['.ssh', '.git-credentials', '.netrc'];
const IN_CONFIG = ['gh', 'git/credentials'];

/** What an agent's file tools may not read, nor, under LO_SANDBOX, its commands. */
export function privatePaths({ envFile, home, stateDir, agentEnv }: Config): string[] {
  const { GH_CONFIG_DIR, XDG_CONFIG_HOME } = process.env;
  const configDirs = [join(homedir(), '.config'), ...(XDG_CONFIG_HOME ? [XDG_CONFIG_HOME] : [])];
  return [
    envFile,
    join(home, '.mcp.json'),
    storeFile(stateDir),
    `${storeFile(stateDir)}-journal`,
    damagedFile(storeFile(stateDir)),
    layoutOf(stateDir).opener,
    ...IN_HOME.map((path) => join(homedir(), path)),
    GH_CONFIG_DIR,
    ...configDirs.flatMap((dir) => IN_CONFIG.map((path) => join(dir, path))),
    join(agentEnv.CLAUDE_CONFIG_DIR ?? join(homedir(), '.claude'), '.credentials.json'),
  ].filter((path): path is string => Boolean(path));
}
