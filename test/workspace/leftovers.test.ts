import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { noteFilesBeforeSetUp } from '../../lib/workspace/leftovers.ts';
import { setUp } from '../../lib/workspace/set-up.ts';
import { commit, fixture, git, read, write } from './fixture.ts';
import { options } from './set-up-options.ts';

const FILES = { 'deps.lock': 'v1\n', 'old.txt': 'old\n', 'src/app.js': 'app\n' };
const SET_UP = `echo rewritten >> deps.lock; rm old.txt; echo built > src/built.js
  mkdir -p src/made many; echo x > 'src/made/[a] b'; cd many; touch $(seq 101)`;

test.each([
  ['its own file', ['add', 'src/new.js', 'src/made/mine.js']],
  ['everything', ['add', '--all']],
])('what set-up changes is not in the pull request of an agent that stages %s', async (_, staging) => {
  const { open, personPushes, github } = await fixture();
  personPushes('main', FILES);
  personPushes('fix', {});
  const worktree = await open();
  await setUp(worktree, options(SET_UP));
  expect([await worktree.uncommitted(), read(worktree, 'src/built.js')]).toEqual([[], 'built\n']);
  write(worktree.dir, { 'src/new.js': 'new', 'src/made/mine.js': 'mine', 'many/102': '' });
  git(worktree, ...staging);
  git(worktree, 'commit', '--all', '--message', 'Work');

  personPushes('main', { 'deps.lock': 'v2\n', 'src/built.js': 'now tracked\n' });
  personPushes('fix', { 'old.txt': 'theirs\n' });
  await open();
  await worktree.merge(worktree.base);
  await worktree.push('fix');
  expect(await worktree.changedFiles()).toEqual(['old.txt', 'src/made/mine.js', 'src/new.js']);
  expect([github.readFile('fix', 'old.txt'), await worktree.remove()]).toEqual(['theirs\n', true]);
});

test("after a set-up that was killed, the agent's own edits are all that is uncommitted", async () => {
  const { open, personPushes } = await fixture();
  personPushes('main', FILES);
  const worktree = await open();
  write(worktree.dir, { 'deps.lock': 'mine\n', 'src/made/mine.js': 'mine' });
  const attempt = worktree.git.attempt.bind(worktree.git);
  await new Promise<void>((killed, failed) => {
    vi.spyOn(worktree.git, 'attempt').mockImplementation((...args) =>
      read(worktree, 'src/built.js') ? new Promise(() => killed()) : attempt(...args),
    );
    setUp(worktree, options(SET_UP)).catch(failed);
  });
  const next = await open();
  expect([(await next.uncommitted()).sort(), read(next, 'deps.lock')]).toEqual([
    ['deps.lock', 'src/made/mine.js'],
    'mine\n',
  ]);
});

test('tidying writes no file that the sandbox protects, whatever an agent or a set-up leaves in .git', async () => {
  const worktree = await (await fixture()).open();
  const forge = `export GIT_INDEX_FILE=.git/before-set-up
    git update-index --add --cacheinfo 100644,$(git rev-parse HEAD:a.txt),.claude/settings.json`;
  await setUp(worktree, options(forge));
  await worktree.recover();
  expect(read(worktree, '.claude/settings.json')).toBeNull();
});

test('a worktree that was deleted after a killed set-up starts afresh', async () => {
  const { open } = await fixture();
  const worktree = await open();
  write(worktree.dir, { 'mine.txt': 'mine' });
  await noteFilesBeforeSetUp(worktree.git);
  rmSync(worktree.dir, { recursive: true });
  expect(await (await open()).uncommitted()).toEqual([]);
});

test.each(['* text=auto', '*.bat text eol=crlf', '* eol=lf'])(
  'a file that was committed with CRLF under `%s` is left as it is',
  async (attributes) => {
    const { open, personPushes, github } = await fixture();
    const crlf = { 'start.bat': 'a\r\nb\r\n', 'my [own] mixed.bat': 'a\r\nb\n', 'edited.bat': 'a\r\n' };
    personPushes('main', { '.gitattributes': `${attributes}\n`, ...crlf });
    personPushes('fix', {});
    const worktree = await open();
    // Git reads a file again only once its time has changed.
    const touch = (...paths: string[]) => paths.map((path) => utimesSync(join(worktree.dir, path), 1e9, 1e9));
    touch(...Object.keys(crlf));
    expect(await worktree.uncommitted()).toEqual([]);
    commit(worktree, { 'edited.bat': 'a\r\nmine\r\n' });

    personPushes('main', { 'start.bat': 'a\r\nc\r\n', 'base.bat': 'new\r\n' });
    await open();
    await worktree.merge(worktree.base);
    personPushes('fix', { 'theirs.bat': 'new\r\n' });
    await worktree.push('fix');
    touch('start.bat', 'base.bat', 'theirs.bat');
    expect(await worktree.changedFiles()).toEqual(['edited.bat', 'theirs.bat']);
    expect([github.readFile('fix', 'edited.bat'), await worktree.remove()]).toEqual(['a\r\nmine\r\n', true]);
  },
);
