import { lstatSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

// While a command runs, the Linux sandbox mounts empty placeholder files over certain names to stop them being created.
// Git sees untracked files that it cannot add, so `git add -A` fails.
export const PROTECTED_FILES = [
  ...['.bash_profile', '.bashrc', '.profile', '.zprofile', '.zshrc'],
  ...['.gitconfig', '.gitmodules', '.idea', '.mcp.json', '.ripgreprc', '.vscode'],
];

/** Variables that make the agent's git ignore the placeholders. They replace the user's global ignore file. */
export function ignorePlaceholders(folder: string, env: Record<string, string>): Record<string, string> {
  const file = join(folder, 'gitignore');
  writeFileSync(file, [...PROTECTED_FILES, '.claude/*'].map((path) => `/${path}\n`).join(''));
  const index = Number(env.GIT_CONFIG_COUNT ?? 0);
  return {
    GIT_CONFIG_COUNT: String(index + 1),
    [`GIT_CONFIG_KEY_${index}`]: 'core.excludesFile',
    [`GIT_CONFIG_VALUE_${index}`]: file,
  };
}

/** A killed CLI leaves placeholders behind, empty and read-only. They would be mistaken for the agent's work. */
export function removePlaceholders(cwd: string): void {
  const inside = (dir: string): string[] =>
    lstatSync(join(cwd, dir), { throwIfNoEntry: false })?.isDirectory()
      ? readdirSync(join(cwd, dir)).map((name) => join(dir, name))
      : [];
  for (const path of [...PROTECTED_FILES, ...inside('.claude'), ...inside('.git')]) {
    const stats = lstatSync(join(cwd, path), { throwIfNoEntry: false });
    if (stats?.isFile() && stats.size === 0 && (stats.mode & 0o222) === 0) rmSync(join(cwd, path));
  }
}
