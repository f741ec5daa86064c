import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Config } from '../../config/config.ts';
import { layoutOf } from '../../config/layout.ts';
import { damagedFile } from '../../store/damage.ts';
import { storeFile } from '../../store/store.ts';
import { keyFileOf, type SigningSettings } from '../../workspace/signing.ts';

const IN_HOME = ['.ssh', '.git-credentials', '.netrc'];
const IN_CONFIG = ['gh', 'git/credentials'];

/** What an agent's file tools may not read, nor, under LO_SANDBOX, its commands. */
export function privatePaths(
  { envFile, home, stateDir, agentEnv, settings, isWorker, pathsOfOthers = [] }: Config,
  signing?: SigningSettings,
): string[] {
  const { GH_CONFIG_DIR, XDG_CONFIG_HOME } = process.env;
  const configDirs = [join(homedir(), '.config'), ...(XDG_CONFIG_HOME ? [XDG_CONFIG_HOME] : [])];
  return [
    envFile,
    settings.LO_GITHUB_APP_KEY_FILE,
    ...pathsOfOthers,
    join(home, '.mcp.json'),
    settings.LO_TEMPORAL_KEY_FILE,
    // A gate may run in the folder above a worker's.
    ...(isWorker ? [stateDir, dirname(stateDir)] : [stateDir]).flatMap(secretFilesIn),
    ...IN_HOME.map((path) => join(homedir(), path)),
    GH_CONFIG_DIR,
    ...signingPaths(agentEnv, signing),
    ...configDirs.flatMap((dir) => IN_CONFIG.map((path) => join(dir, path))),
    join(agentEnv.CLAUDE_CONFIG_DIR ?? join(homedir(), '.claude'), '.credentials.json'),
  ].filter((path): path is string => Boolean(path));
}

function secretFilesIn(stateDir: string): string[] {
  const [store, { opener, privateKey }] = [storeFile(stateDir), layoutOf(stateDir)];
  return [store, `${store}-journal`, damagedFile(store), opener, ...(existsSync(privateKey) ? [privateKey] : [])];
}

/** The keys, and the sockets of the programs that hold them, unless LO_AGENT_ENV hands those over. */
function signingPaths(agentEnv: Config['agentEnv'], signing: SigningSettings | undefined): (string | undefined)[] {
  const { GNUPGHOME, SSH_AUTH_SOCK, XDG_RUNTIME_DIR } = process.env;
  const gpg = [join(homedir(), '.gnupg'), GNUPGHOME, XDG_RUNTIME_DIR && join(XDG_RUNTIME_DIR, 'gnupg')];
  return [
    keyFileOf(signing)?.replace(/\.pub$/, ''),
    ...(agentEnv.GNUPGHOME ? [] : gpg),
    ...(agentEnv.SSH_AUTH_SOCK ? [] : [SSH_AUTH_SOCK]),
  ];
}
