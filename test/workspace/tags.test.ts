import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cleanTreeOf, commit, fixture, git } from './fixture.ts';

test('tags follow GitHub when they are moved, deleted or replaced by a folder of tags', async () => {
  const { github, open, personPushes } = await fixture();
  const tag = (...args: string[]) =>
    github.repository.git(['-c', 'user.name=A', '-c', 'user.email=a@b', 'tag', ...args]);
  for (const name of ['v1', 'gone', 'web']) tag('-m', name, name, 'main');
  await open();
  personPushes('main', { 'b.txt': 'new' });
  tag('--force', '-m', 'Again', 'v1', 'main');
  tag('--delete', 'gone', 'web');
  tag('web/2', 'main');
  const worktree = await open();
  for (const tree of [worktree, await cleanTreeOf(worktree)]) {
    expect([git(tree, 'describe'), git(tree, 'tag')]).toEqual(['v1', 'v1\nweb/2']);
  }
});

test("an agent's tag is not pushed, is not in the clean tree, and keeps no worktree", async () => {
  const { github, open } = await fixture();
  const worktree = await open();
  commit(worktree, { 'a.txt': 'first try\n' });
  git(worktree, 'tag', 'backup');
  git(worktree, 'commit', '--amend', '--message', 'Better words');
  git(worktree, 'tag', '-m', 'Release', 'v9');
  await worktree.push('fix');
  expect([github.repository.git(['tag']), git(await cleanTreeOf(worktree), 'tag')]).toEqual(['', '']);
  expect([await worktree.remove(), existsSync(worktree.dir)]).toEqual([true, false]);
});
