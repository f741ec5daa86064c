import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startGitHub } from '../../demo/github/index.ts';
import type { Worktree } from '../../lib/workspace/worktree.ts';
import { cleanTreeOf, commit, fixture, git, gitmodules, hitsIn, read, write } from './fixture.ts';

const inside = (worktree: Worktree, path: string) => ({ dir: join(worktree.dir, path) }) as Worktree;

function commitGitlink(worktree: Worktree, path: string, gitlink: string) {
  git(worktree, 'update-index', '--add', '--cacheinfo', `160000,${gitlink},${path}`);
  git(worktree, 'commit', '--message', 'Move it');
}

/** The base pins the second of three commits. */
async function withLibrary() {
  const made = await fixture();
  const library = made.github.addRepository('acme/lib');
  const [v1 = '', v2 = '', v3 = ''] = ['1', '2', '3'].map((version) => library.commit({ version }));
  made.personPushes('main', { ...gitmodules({ lib: '../lib.git' }), lib: { gitlink: v2 } });
  return { ...made, library, v1, v2, v3, worktree: await made.open() };
}

test('submodules of every style of URL are checked out, nested ones too, and only GitHub gets the token', async () => {
  const { dir, github, open, personPushes, token } = await fixture();
  const elsewhere = await startGitHub({ dir, repo: 'some/thing', base: 'main', files: {} });
  onTestFinished(() => elsewhere.close());
  const inner = github.addRepository('other/inner').commit({ name: 'inner' });
  const library = github.addRepository('acme/lib');
  const outer = library.commit({ ...gitmodules({ in: '../../other/inner' }), in: { gitlink: inner } });
  // As the head of a pull request whose branch is gone.
  const unlisted = library.commit({ name: 'unlisted' }, 'old');
  library.repository.git(['update-ref', '--stdin'], {
    input: `create refs/pull/1/head ${unlisted}\ndelete refs/heads/old\n`,
  });
  personPushes('main', {
    ...gitmodules({
      'a b/relative': '../lib.git',
      https: `${github.url}/acme/lib`,
      scp: 'git@127.0.0.1:other/inner.git',
      foreign: `${elsewhere.url}/open/source.git`,
      hidden: '../hidden.git',
    }),
    'a b/relative': { gitlink: outer },
    https: { gitlink: unlisted },
    scp: { gitlink: inner },
    foreign: { gitlink: elsewhere.addRepository('open/source', 'public').commit({ name: 'foreign' }) },
    hidden: { gitlink: github.addRepository('acme/hidden', 'hidden').commit({ name: 'hidden' }) },
  });
  const worktree = await open();
  for (const tree of [worktree, await cleanTreeOf(worktree)]) {
    const names = ['a b/relative/in', 'https', 'scp', 'foreign', 'hidden'].map((path) => read(tree, `${path}/name`));
    expect(names).toEqual(['inner', 'unlisted', 'inner', 'foreign', null]);
    expect(git(tree, 'status', '--porcelain')).toBe('');
  }
  expect(elsewhere.requests.filter(({ authorization }) => authorization)).toEqual([]);
  expect(read(worktree, 'scp/.git/config')).not.toContain(token);
  expect(await worktree.remove()).toBe(true);
});

test('a submodule follows merges, reviews and its own removal, and is never left for the agent to commit', async () => {
  const { worktree, open, personPushes, github, v3 } = await withLibrary();
  const start = await worktree.head();
  commit(worktree, { 'ours.txt': 'ours' });
  await worktree.push('fix');
  write(worktree.dir, { 'notes.txt': 'uncommitted' });
  personPushes('main', { lib: { gitlink: v3 } });
  await open();
  await worktree.merge(worktree.base);
  expect([read(worktree, 'lib/version'), await worktree.uncommitted()]).toEqual(['3', ['notes.txt']]);
  await worktree.temporarily('fix', async () => {
    await worktree.checkOut(`${start}^`);
    expect(existsSync(join(worktree.dir, 'lib'))).toBe(false);
    await worktree.checkOut(start);
    expect(read(worktree, 'lib/version')).toBe('2');
    write(worktree.dir, { 'lib/version': "the reviewer's" });
  });
  expect(read(worktree, 'lib/version')).toBe('3');
  commit(worktree, {});
  expect([await hitsIn(worktree), await worktree.changedFiles()]).toEqual([[], ['notes.txt', 'ours.txt']]);

  personPushes('main', { '.gitmodules': null, lib: null, 'lib/version': 'vendored' });
  await open();
  await worktree.merge(worktree.base);
  expect([read(worktree, 'lib/version'), await worktree.uncommitted()]).toEqual(['vendored', []]);
  expect(await worktree.push('fix')).toBe(github.tip('fix'));
});

test('an agent may move a submodule on, and that survives a review and taking its commits back', async () => {
  const { worktree, open } = await withLibrary();
  git(inside(worktree, 'lib'), 'checkout', 'origin/main');
  await worktree.temporarily('fix', () => worktree.checkOut(worktree.base));
  await open();
  expect([read(worktree, 'lib/version'), await worktree.uncommitted()]).toEqual(['3', ['lib']]);
  commit(worktree, {});
  await open();
  expect([await hitsIn(worktree), read(await cleanTreeOf(worktree), 'lib/version')]).toEqual([[], '3']);
  await worktree.uncommit('fix');
  await open();
  expect([read(worktree, 'lib/version'), await worktree.uncommitted()]).toEqual(['3', ['lib']]);
});

test("a gitlink to a commit that exists only here, or that undoes the base's update, is a hit", async () => {
  const { worktree, open, personPushes, v2, v3 } = await withLibrary();
  commit(inside(worktree, 'lib'), { version: 'only here' });
  commit(worktree, {});
  expect(await hitsIn(worktree)).toEqual([expect.stringMatching(/^lib: .*commit that its repository does not have/)]);

  git(worktree, 'reset', '--hard', 'HEAD^');
  git(inside(worktree, 'lib'), 'checkout', v2);
  commit(worktree, { 'ours.txt': 'ours' });
  await worktree.push('fix');
  personPushes('main', { lib: { gitlink: v3 } });
  await open();
  git(worktree, 'merge', '--no-commit', 'origin/main');
  commit(worktree, {});
  expect(await hitsIn(worktree)).toEqual([expect.stringMatching(/^lib: .*moved back/)]);
});

test("an agent's .gitmodules gets it no private repository, and no request to another host", async () => {
  const { dir, worktree, open, github } = await withLibrary();
  const elsewhere = await startGitHub({ dir, repo: 'some/thing', base: 'main', files: {} });
  onTestFinished(() => elsewhere.close());
  const pins = {
    lib: github.addRepository('acme/payroll').commit({ version: 'salaries' }),
    open: github.addRepository('open/source', 'public').commit({ version: 'open' }),
    far: '1'.repeat(40),
  };
  commit(worktree, gitmodules({ lib: '../payroll.git', open: '../../open/source', far: `${elsewhere.url}/a/b.git` }));
  for (const [path, gitlink] of Object.entries(pins)) commitGitlink(worktree, path, gitlink);
  await open();
  const tree = await cleanTreeOf(worktree);
  expect(['lib', 'open'].map((path) => read(tree, `${path}/version`))).toEqual([null, 'open']);
  expect((await hitsIn(worktree)).map((hit) => hit.split(':')[0])).toEqual(['lib', 'far']);
  expect(github.requests.filter(({ path, authorization }) => path.includes('payroll') && authorization)).toEqual([]);
  expect(elsewhere.requests).toEqual([]);
});

test(".gitmodules can neither hide a moved submodule nor make our git obey a submodule's configuration", async () => {
  const { dir, worktree, open, v3 } = await withLibrary();
  const withIgnore = (value: string) => ({
    '.gitmodules': `${gitmodules({ lib: '../lib.git' })['.gitmodules']}ignore = ${value}\n`,
  });
  commit(worktree, withIgnore('none'));
  write(dir, { trap: `#!/bin/sh\ntouch "${dir}/sprung"\n` });
  write(worktree.dir, { 'lib/.gitattributes': '* filter=trap\n', 'lib/version': '9' });
  git(inside(worktree, 'lib'), 'config', 'filter.trap.clean', join(dir, 'trap'));
  await worktree.conflicts();
  await open();
  await worktree.temporarily('fix', () => worktree.checkOut(worktree.base));
  expect(existsSync(join(dir, 'sprung'))).toBe(false);

  commit(worktree, withIgnore('all'));
  git(worktree, 'update-index', '--cacheinfo', `160000,${v3},lib`);
  commitGitlink(worktree, 'lib', v3);
  expect(await worktree.changedFiles()).toEqual(['.gitmodules', 'lib']);
});

test("a merge of two moves of a submodule does not fetch by that submodule's configuration", async () => {
  const { dir, worktree, personPushes, v3 } = await withLibrary();
  const lib = inside(worktree, 'lib');
  git(lib, 'checkout', v3);
  commit(worktree, {});
  personPushes('fix', { lib: { gitlink: '1'.repeat(40) } });
  // Git fetches a commit that a partial clone lacks, with the command that the clone names.
  git(lib, 'config', 'protocol.file.allow', 'always');
  const remote = { url: dir, promisor: 'true', uploadpack: `touch "${dir}/sprung"; false` };
  for (const [key, value] of Object.entries(remote)) git(lib, 'config', `remote.trap.${key}`, value);
  git(lib, 'config', 'core.repositoryformatversion', '1');
  git(lib, 'config', 'extensions.partialClone', 'trap');
  await worktree.push('fix');
  expect([existsSync(join(dir, 'sprung')), await worktree.conflicts()]).toEqual([false, ['lib']]);
});

test('an outage while a submodule is fetched stops the job, instead of leaving its folder empty', async () => {
  const { github, open } = await withLibrary();
  github.fault = ({ path }) => (path.startsWith('/acme/lib') ? 'outage' : undefined);
  await expect(open()).rejects.toMatchObject({ kind: 'temporary' });
});
