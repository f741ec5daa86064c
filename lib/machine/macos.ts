// What macOS does to a program that runs unattended. None of it has been tried on a Mac.

import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** A terminal is granted these, and a launchd job is not. */
const PROTECTED_FOLDERS = ['Documents', 'Desktop', 'Downloads'];

/** A sentence to add when gh or Claude Code looks logged out. `variable` is what takes the login's place in the .env. */
export function keychainAdvice(variable: string, platform: string = process.platform): string {
  if (platform !== 'darwin') return '';
  return ` A locked Keychain looks the same, as over ssh. Run \`security unlock-keychain\`, or put ${variable} in the .env, which needs no Keychain.`;
}

/** A warning for each of these paths that a service could not read. The keys say what the paths are. */
export function protectedFolderWarnings(
  paths: Record<string, string | null>,
  platform: string = process.platform,
  home = homedir(),
): string[] {
  if (platform !== 'darwin') return [];
  // The file system ignores case, and a link leads into the folder all the same.
  const real = (path: string): string => `${existsSync(path) ? realpathSync(path) : path}/`.toLowerCase();
  return Object.entries(paths).flatMap(([what, path]) => {
    const folder = PROTECTED_FOLDERS.find((name) => path && real(path).startsWith(real(join(home, name))));
    return folder
      ? `${what} is in ~/${folder}, which macOS does not let services access: it may fail with "Operation not permitted". Move ${path} elsewhere, such as ~/code`
      : [];
  });
}
