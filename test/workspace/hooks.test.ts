import { execFileSync } from 'node:child_process';
import { linkSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connectHooks } from '../../lib/workspace/hooks.ts';
import { beforeSetUpFile } from '../../lib/workspace/leftovers.ts';
import { setUp } from '../../lib/workspace/set-up.ts';
import { scratch } from '../support/scratch.ts';
import { commit, fixture, git, read, write } from './fixture.ts';
import { options } from './set-up-options.ts';

/** Each notes its name, and they refuse the file `bad` and the message "bad". */
const HOOK = `#!/bin/sh
name=$(basename "$0"); echo $name >> ignored
case $name in pre-commit) test ! -e bad;; commit-msg) ! grep -qx bad "$1";; esac
`;
const NAMES = ['pre-commit', 'commit-msg', 'pre-merge-commit', 'post-index-change', 'post-merge', 'pre-push'];
const hooksIn = (folder: string) => Object.fromEntries(NAMES.map((name) => [`${folder}/${name}`, HOOK]));

function userCheckout(hooksPath?: (dir: string) => string, files: Record<string, string> = {}) {
  const dir = scratch();
  execFileSync('git', ['init', '--quiet', dir]);
  if (hooksPath) execFileSync('git', ['-C', dir, 'config', 'core.hooksPath', hooksPath(dir)]);
  write(dir, files);
  return dir;
}

/** The set-ups do to git what the tools' own installers do. */
const WAYS: [string, string, () => string | null][] = [
  ['husky 8', 'git config core.hooksPath "our hooks"', () => null],
  [
    'husky 9',
    'git config core.hooksPath .husky/_ && mkdir -p .husky/_ && echo "*" > .husky/_/.gitignore && cp our*/* .husky/_',
    () => userCheckout(() => 'elsewhere'),
  ],
  [
    'lefthook and simple-git-hooks',
    'mkdir -p .git/hooks && cp our*/* .git/hooks',
    () => userCheckout(() => 'elsewhere'),
  ],
  ["pre-commit, installed in the user's checkout", 'off', () => userCheckout(undefined, hooksIn('.git/hooks'))],
  ["a folder that the user's checkout names", 'off', () => userCheckout(() => 'our hooks')],
  ['the same by its whole path', 'true', () => userCheckout((dir) => join(dir, 'our hooks'))],
];

test.each(WAYS)(
  "%s: the hooks run for the agent's commits in a later job, and never for ours",
  async (_, command, make) => {
    const { open, personPushes } = await fixture();
    const checkout = make();
    const worktree = await open();
    commit(worktree, hooksIn('our hooks'));
    for (const job of [1, 2]) {
      personPushes('main', { [`${job}.txt`]: 'base' });
      personPushes('fix', { [`theirs-${job}.txt`]: 'theirs' });
      await open();
      await setUp(worktree, options(command));
      connectHooks(worktree.git, checkout);
      await worktree.temporarily('fix', () => worktree.checkOut(worktree.base));
      await worktree.merge(worktree.base);
      await worktree.push('fix');
    }
    expect(read(worktree, 'ignored')).toBeNull();

    commit(worktree, { 'b.txt': 'good' });
    expect(read(worktree, 'ignored')).toBe('pre-commit\ncommit-msg\n');
    expect(() => git(worktree, 'commit', '--allow-empty', '--message', 'bad')).toThrow();
    expect(() => commit(worktree, { bad: '' })).toThrow();
  },
);

test("the repository's hooks outrank the user's global ones, and a second set-up finds git as in a fresh clone", async () => {
  const worktree = await (await fixture()).open();
  commit(worktree, hooksIn('hooks'));
  for (const version of [1, 2]) {
    await setUp(worktree, options(`! git config core.hooksPath && git config core.hooksPath hooks # ${version}`));
    connectHooks(worktree.git, null);
  }
  const HOME = scratch();
  write(HOME, { '.gitconfig': '[core]\nhooksPath = /nowhere\n' });
  const env = { PATH: process.env.PATH, HOME };
  execFileSync('git', ['commit', '--allow-empty', '--message', 'Work'], { cwd: worktree.dir, env });
  expect(read(worktree, 'ignored')).toBe('pre-commit\ncommit-msg\n');
});

test('links that a set-up leaves in place of the hooks or the configuration are removed, not followed', async () => {
  const worktree = await (await fixture()).open();
  const checkout = userCheckout(undefined, hooksIn('mine'));
  symlinkSync(join(checkout, 'mine'), join(worktree.dir, '.git/hooks'));
  linkSync(join(worktree.dir, '.git/config'), join(worktree.dir, 'ignored'));
  await worktree.recover();
  writeFileSync(join(worktree.dir, 'ignored'), '[core]\nfsmonitor = trap\n');
  expect(read(worktree, '.git/config')).not.toContain('trap');
  expect(readdirSync(join(checkout, 'mine'))).toHaveLength(NAMES.length);

  rmSync(join(worktree.dir, '.git'), { recursive: true });
  symlinkSync(join(checkout, '.git'), join(worktree.dir, '.git'));
  expect(() => connectHooks(worktree.git, null)).toThrow('no longer a folder');
});

test('tidying after a set-up leaves no other hook, whatever its record of the files says', async () => {
  const worktree = await (await fixture()).open();
  commit(worktree, { '.giu/hooks/post-index-change': HOOK });
  // Git refuses to put such a path in an index, but reads one.
  const index = readFileSync(join(worktree.dir, '.git/index'), 'latin1').replace('.giu/', '.git/');
  writeFileSync(beforeSetUpFile(worktree.git), index, 'latin1');
  await worktree.recover();
  expect(read(worktree, '.git/hooks/post-index-change')).toBeNull();
});
