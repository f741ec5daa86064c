// Keeps what a set-up or a test run does to a worktree from passing for the agent's work.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Git, GitOptions } from './git.ts';
import { indexOfEverything } from './snapshot.ts';

/** A new folder with more files is ignored whole. In a smaller one, a file that the agent adds is still seen. */
const MAX_FILES_LISTED = 100;

/**
 * An index of every file as it was. It exists only while a set-up runs, or after one was killed. It is beside the
 * worktree, out of the sandbox's reach, because we write whatever files it names.
 */
export const beforeSetUpFile = ({ gitDir }: Git): string => `${dirname(gitDir)}.before-set-up`;

export async function noteFilesBeforeSetUp(git: Git): Promise<void> {
  renameSync(await indexOfEverything(git), beforeSetUpFile(git));
}

/** Puts back the files that set-up changed or deleted, and ignores those that it made. Safe to repeat. */
export async function tidyAfterSetUp(git: Git): Promise<void> {
  const record = beforeSetUpFile(git);
  if (!existsSync(record)) return;
  // The folder may have been deleted by hand since, and made anew.
  if (!(await git.resolve('HEAD'))) return rmSync(record);
  const options = { env: { GIT_INDEX_FILE: record } };
  await restore(git, await git.paths(['ls-files', '-z', '--modified'], options), options);
  const others = ['ls-files', '-z', '--others', '--exclude-standard'];
  const files = await git.paths(others, options);
  const made = (await git.paths([...others, '--directory', '--no-empty-directory'], options)).flatMap((path) => {
    const inside = path.endsWith('/') ? files.filter((file) => file.startsWith(path)) : [path];
    return inside.length > MAX_FILES_LISTED ? [path] : inside;
  });
  ignore(git, made);
  rmSync(record);
}

/** Writes these files as the index has them. */
async function restore(git: Git, paths: string[], options?: GitOptions): Promise<void> {
  const input = [...new Set(paths)].map((path) => `${path}\0`).join('');
  if (input) await git.run(['checkout-index', '--force', '-z', '--stdin'], { ...options, input });
}

/** A pattern of .gitignore or .gitattributes that matches only this path. No pattern can hold a line break. */
export const patternFor = (path: string): string =>
  `/${join(path)
    .replace(/[\\*?[\] ]/g, '\\$&')
    .replace(/[\r\n]/g, '?')}`;

/** In this worktree only, for our git and the agent's. */
export function ignore(git: Git, paths: string[]): void {
  const known = `${git.readFile('info/exclude') ?? ''}`.split('\n').filter(Boolean);
  git.writeFile('info/exclude', `${[...new Set([...known, ...paths.map(patternFor)])].join('\n')}\n`);
}
