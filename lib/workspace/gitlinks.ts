// Reads which submodules a tree or an index has.
import type { Git } from './git.ts';
import { absoluteAddress } from './repository-url.ts';

export const GITLINK_MODE = '160000';

export interface Gitlink {
  path: string;
  commit: string;
  /** From .gitmodules. Undefined if that has no entry for the path. */
  address: string | undefined;
  /** False under `update = none`, with which a repository asks for the folder to stay empty. */
  isWanted: boolean;
}

/** `url` is the address of the repository that holds the tree. */
export async function gitlinksIn(git: Git, tree: string, url: string): Promise<Gitlink[]> {
  const entries = await git.paths(['ls-tree', '-r', '-d', '-z', tree]);
  return described(git, entries, /^160000 commit (\w+)\t(.+)$/s, `${tree}:.gitmodules`, url);
}

/** For one that is in conflict, our side. */
export async function stagedGitlinks(git: Git, url: string): Promise<Gitlink[]> {
  const entries = await git.paths(['ls-files', '-z', '--stage']);
  return described(git, entries, /^160000 (\w+) [02]\t(.+)$/s, ':.gitmodules', url);
}

async function described(git: Git, entries: string[], pattern: RegExp, blob: string, url: string): Promise<Gitlink[]> {
  const links = entries.map((entry) => pattern.exec(entry)).filter((match) => match !== null);
  if (links.length === 0) return [];
  const settings = await git.settingsIn(blob);
  const sections = [...settings].filter(([key]) => /^submodule\..+\.path$/s.test(key));
  return links.map(([, commit = '', path = '']) => {
    const section = sections.find(([, value]) => value === path)?.[0].replace(/\.path$/, '');
    const address = settings.get(`${section}.url`);
    const isWanted = settings.get(`${section}.update`) !== 'none';
    return { path, commit, address: address && absoluteAddress(address, url), isWanted };
  });
}
