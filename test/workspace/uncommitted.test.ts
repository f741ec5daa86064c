import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import type { Worktree } from '../../lib/workspace/worktree.ts';
import { commit, fixture, git, read, write } from './fixture.ts';

const status = (worktree: Worktree) => git(worktree, 'status', '--porcelain', '--branch').split('\n').slice(1);
const everPushed = (worktree: Worktree) => git(worktree, 'log', '--format=', '--name-only', '-m', 'origin/fix');

/** As an agent that stages only what it means to. */
function commitOnly(worktree: Worktree, ...paths: string[]) {
  git(worktree, 'add', ...paths);
  git(worktree, 'commit', '--message', 'Work');
}

async function pushedBranch() {
  const made = await fixture();
  const tip = made.personPushes('fix', { 'start.txt': 'start' });
  return { ...made, tip, worktree: await made.open() };
}

test("an interrupted agent's files survive merges and a review, and are never pushed", async () => {
  const { worktree, open, personPushes, github } = await pushedBranch();
  commit(worktree, { 'done.txt': 'done' });
  write(worktree.dir, { 'debug.env': 'A=1', 'a.txt': 'edited\n' });
  rmSync(join(worktree.dir, 'CLAUDE.md'));
  const before = status(worktree);
  personPushes('fix', { 'theirs.txt': 'theirs' });
  personPushes('main', { 'base.txt': 'base' });
  await open();
  await worktree.merge(worktree.base);
  await worktree.temporarily('fix', () => worktree.checkOut(worktree.base));
  expect([status(worktree), read(worktree, 'a.txt'), read(worktree, 'base.txt')]).toEqual([before, 'edited\n', 'base']);

  commitOnly(worktree, 'a.txt');
  await worktree.push('fix');
  expect(github.readFile('fix', 'theirs.txt')).toBe('theirs');
  expect(everPushed(worktree)).not.toContain('debug.env');
});

test('a clash with uncommitted work is a conflict, with or without markers, until the agent resolves it', async () => {
  const { worktree, open, personPushes } = await pushedBranch();
  write(worktree.dir, { 'a.txt': 'ours\n', 'new.bin': '\0ours', 'scratch.txt': 'x' });
  const theirs = personPushes('fix', { 'a.txt': 'theirs\n', 'new.bin': '\0theirs' });
  await open();
  await worktree.temporarily('fix', () => worktree.checkOut(worktree.base));
  personPushes('main', { 'base.txt': 'base' });
  expect([await worktree.head(), await worktree.push('fix')]).toEqual([theirs, null]);
  await open();
  await worktree.merge(worktree.base);
  expect([await worktree.conflicts(), read(worktree, 'new.bin')]).toEqual([['a.txt', 'new.bin'], '\0ours']);
  expect(read(worktree, 'a.txt')).toMatch(/ours\n=+\ntheirs/);
  write(worktree.dir, { 'a.txt': 'both\n' });
  commitOnly(worktree, 'a.txt', 'new.bin');
  expect([await worktree.conflicts(), status(worktree)]).toEqual([[], ['?? scratch.txt']]);
});

test('a push that arrives during an unfinished merge joins it', async () => {
  const { worktree, open, personPushes, github } = await pushedBranch();
  commit(worktree, { 'a.txt': 'ours\n' });
  write(worktree.dir, { 'scratch.txt': 'x' });
  personPushes('main', { 'a.txt': 'base\n', 'base.txt': 'base' });
  await open();
  await worktree.merge(worktree.base);
  personPushes('fix', { 'theirs.txt': 'theirs' });
  await open();
  expect(status(worktree)).toEqual(['UU a.txt', 'A  base.txt', 'A  theirs.txt', '?? scratch.txt']);
  write(worktree.dir, { 'a.txt': 'both\n' });
  commitOnly(worktree, 'a.txt');
  expect(await worktree.push('fix')).toBe(github.tip('fix'));
  expect(await worktree.changedFiles()).toEqual(['a.txt', 'start.txt', 'theirs.txt']);
});

test('uncommitted work survives a kill before each command of a merge', async () => {
  const { worktree, open, personPushes } = await pushedBranch();
  commit(worktree, { 'done.txt': 'done' });
  const head = await worktree.head();
  personPushes('main', { 'base.txt': 'base' });
  await open();
  write(worktree.dir, { 'a.txt': 'edited\n', 'debug.env': 'A=1' });
  const attempt = worktree.git.attempt.bind(worktree.git);
  for (let commands = 0, isKilled = true; isKilled; commands++) {
    isKilled = await new Promise<boolean>((resolve, reject) => {
      let left = commands;
      const spy = vi.spyOn(worktree.git, 'attempt').mockImplementation((...args) => {
        if (left-- > 0) return attempt(...args);
        spy.mockRestore();
        return new Promise(() => resolve(true));
      });
      worktree.merge(worktree.base).then(() => resolve(false), reject);
    });
    vi.restoreAllMocks();
    await worktree.recover();
    expect([status(worktree), read(worktree, 'debug.env')]).toEqual([[' M a.txt', '?? debug.env'], 'A=1']);
    expect(git(worktree, 'rev-parse', isKilled ? 'fix' : 'fix^')).toBe(head);
  }
});

test('an edit survives although it left the size and the time of its file as they were', async () => {
  const { worktree } = await pushedBranch();
  const backdate = (path: string) => utimesSync(join(worktree.dir, path), 1e9, 1e9);
  backdate('a.txt');
  git(worktree, 'add', 'a.txt');
  write(worktree.dir, { 'a.txt': 'two\n' });
  for (const path of ['a.txt', '.git/index']) backdate(path);
  await worktree.temporarily('fix', () => worktree.checkOut(worktree.base));
  expect([read(worktree, 'a.txt'), await worktree.uncommitted()]).toEqual(['two\n', ['a.txt']]);
});

test('commits that are taken back leave their changes unstaged', async () => {
  const { worktree, tip } = await pushedBranch();
  commit(worktree, { 'a.txt': 'edited\n', 'key.txt': 'secret' });
  git(worktree, 'checkout', '--detach');
  git(worktree, 'rm', 'CLAUDE.md');
  commit(worktree, {});
  await worktree.uncommit('fix');
  expect([git(worktree, 'rev-parse', 'fix'), await worktree.head()]).toEqual([tip, tip]);
  expect(status(worktree)).toEqual([' D CLAUDE.md', ' M a.txt', '?? key.txt']);
});

test("if they merged the base and a person's push, the pull request's diff takes in neither", async () => {
  const { worktree, open, personPushes } = await pushedBranch();
  commit(worktree, { 'ours.txt': 'ours', 'key.txt': 'secret' });
  personPushes('main', { 'base.txt': 'base', 'a.txt': 'base\n' });
  const theirs = personPushes('fix', { 'theirs.txt': 'theirs' });
  await open();
  await worktree.merge(worktree.base);
  await worktree.uncommit('fix');
  await worktree.uncommit('fix');
  await open();
  expect(await worktree.head()).toBe(theirs);
  commitOnly(worktree, 'ours.txt');
  await worktree.push('fix');
  expect(await worktree.changedFiles()).toEqual(['ours.txt', 'start.txt', 'theirs.txt']);
  expect(git(worktree, 'rev-parse', 'HEAD^2')).toBe(git(worktree, 'rev-parse', 'origin/main'));
  expect(everPushed(worktree)).not.toContain('key.txt');
});

test('work that an earlier release committed for the agent is given back uncommitted', async () => {
  const { worktree, open, personPushes } = await pushedBranch();
  write(worktree.dir, { 'debug.env': 'A=1' });
  git(worktree, 'add', '--all');
  git(worktree, 'commit', '--message', 'Save work in progress');
  const theirs = personPushes('fix', { 'theirs.txt': 'theirs' });
  await open();
  expect([await worktree.head(), status(worktree)]).toEqual([theirs, ['?? debug.env']]);
});
