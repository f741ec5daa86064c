import { accessSync, constants, existsSync, readdirSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';

export type Environment = Record<string, string | undefined>;

export interface BrowserOptions {
  executable: string;
  headed: boolean;
  /** A login state, as Playwright saves it. */
  storageState?: string;
}

interface McpServerEntry {
  type: 'stdio';
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** Chromium puts a socket in its temp folder, and a socket's path is limited to 107 bytes. A job's folder is too long. */
export const BROWSER_ENV = { TMPDIR: '/tmp' };

/** Chrome first: on Ubuntu, the other two names are a snap, or a script that only says to install one. */
const NAMES = ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser'];
const MAC_APPS = ['Google Chrome', 'Chromium', 'Google Chrome for Testing'];

/** The browser's path. If the setting names a browser that is missing, no other is tried. */
export function findBrowser(setting: string | undefined, env: Environment): string | undefined {
  if (setting) return (setting.includes('/') ? [resolve(setting)] : onPath(setting, env)).find(isProgram);
  return [...NAMES.flatMap((name) => onPath(name, env)), ...installedOnMac(env), ...downloaded(env)].find(isProgram);
}

/** How to start an agent's private browser: an entry for `mcpServers`. */
export function browserMcpServer(options: BrowserOptions & { outputDir: string }): McpServerEntry {
  const outputDir = resolve(options.outputDir);
  const server = [
    process.execPath,
    playwrightCli(),
    'mcp',
    '--browser=chromium',
    `--executable-path=${options.executable}`,
    '--isolated',
    '--ignore-roots',
    `--output-dir=${outputDir}`,
    ...(options.headed ? [] : ['--headless']),
    ...(options.storageState ? [`--storage-state=${resolve(options.storageState)}`] : []),
  ];
  // A screenshot that the agent names is saved in the server's working folder, which must not be the worktree.
  // An MCP entry cannot set that folder, so a shell does.
  return {
    type: 'stdio',
    command: '/bin/sh',
    args: ['-c', 'mkdir -p "$0" && cd "$0" && exec "$@"', outputDir, ...server],
    env: BROWSER_ENV,
  };
}

export function playwrightCli(): string {
  return join(dirname(createRequire(import.meta.url).resolve('playwright-core/package.json')), 'cli.js');
}

export function userCacheDir(env: Environment): string {
  const home = env.HOME || homedir();
  return process.platform === 'darwin' ? join(home, 'Library/Caches') : env.XDG_CACHE_HOME || join(home, '.cache');
}

function onPath(name: string, env: Environment): string[] {
  const folders = (env.PATH ?? '').split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, name));
}

function installedOnMac(env: Environment): string[] {
  if (process.platform !== 'darwin') return [];
  return ['/Applications', join(env.HOME || homedir(), 'Applications')].flatMap(macAppsIn);
}

function macAppsIn(folder: string): string[] {
  return MAC_APPS.map((app) => join(folder, `${app}.app/Contents/MacOS`, app));
}

/** Playwright's finished downloads, newest first. The name of the folder inside each varies by platform. */
function downloaded(env: Environment): string[] {
  const cache = env.PLAYWRIGHT_BROWSERS_PATH || join(userCacheDir(env), 'ms-playwright');
  return children(cache)
    .filter((build) => /\/chromium-\d+$/.test(build) && existsSync(join(build, 'INSTALLATION_COMPLETE')))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .flatMap(children)
    .flatMap((folder) => [join(folder, 'chrome'), ...macAppsIn(folder)]);
}

function children(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => resolve(folder, name));
  } catch {
    return [];
  }
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
