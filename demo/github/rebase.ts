import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { runGit } from './git/run.ts';
import type { Pull } from './records.ts';
import { Refusal } from './refusal.ts';
import type { Site } from './site.ts';

/** "Rebase and merge": copies each commit onto the base, without the merges and the empty ones. Returns the last copy. */
export function rebased({ repository }: Site, { head, baseHead }: Pull, identity: string[]): string {
  const dir = `${repository.dir}-rebase`;
  const git = (...args: string[]): string =>
    runGit(join(dir, '.git'), [...identity, '-C', dir, ...args], { env: { GIT_WORK_TREE: dir } })
      .toString()
      .trim();
  repository.git(['clone', '--quiet', '--shared', '--no-checkout', '--template=', '.', dir]);
  try {
    git('checkout', '--quiet', '--detach', head);
    git('rebase', '--quiet', '--force-rebase', '--no-keep-empty', baseHead);
    repository.git(['fetch', '--quiet', dir, 'HEAD']);
    return git('rev-parse', 'HEAD');
  } catch {
    throw new Refusal(405, "This branch can't be rebased");
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
