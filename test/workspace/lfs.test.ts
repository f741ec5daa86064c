import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { storeInLfs } from '../../demo/github/git/lfs.ts';
import { startGitHub } from '../../demo/github/index.ts';
import { githubToken } from '../proof/keys.ts';
import { canTestLfs } from '../support/git-lfs.ts';
import { cleanTreeOf, commit, fixture, git, gitmodules, hitsIn, read, write } from './fixture.ts';

const ATTRIBUTES = { '.gitattributes': '*.dat filter=lfs diff=lfs merge=lfs -text\n' };

async function withLfs() {
  const made = await fixture();
  const { github } = made;
  made.personPushes('main', { ...ATTRIBUTES, 'map.dat': github.storeInLfs('the map') });
  return { ...made, stored: () => [...github.repository.lfsObjects.values()].map(String) };
}

describe.runIf(canTestLfs)('Git LFS', () => {
  test("files are readable in every tree, and the agent's are uploaded before they are pushed as pointers", async () => {
    const { github, open, personPushes, stored } = await withLfs();
    const assets = github.addRepository('acme/assets');
    const gitlink = assets.commit({ ...ATTRIBUTES, 'logo.dat': storeInLfs(assets.repository, 'the logo') });
    const start = personPushes('main', { ...gitmodules({ assets: '../assets' }), assets: { gitlink } });
    personPushes('fix', { 'start.txt': 'start' });
    const worktree = await open();
    commit(worktree, { 'prices.dat': 'first prices' });
    commit(worktree, { 'prices.dat': 'prices' });
    write(worktree.dir, { 'draft.dat': 'uncommitted' });
    personPushes('main', { 'map.dat': github.storeInLfs('a new map') });
    await open();
    await worktree.merge(worktree.base);
    await worktree.temporarily('fix', async () => {
      await worktree.checkOut(start);
      expect(read(worktree, 'map.dat')).toBe('the map');
    });
    for (const tree of [worktree, await cleanTreeOf(worktree)]) {
      const contents = ['map.dat', 'prices.dat', 'assets/logo.dat'].map((path) => read(tree, path));
      expect(contents).toEqual(['a new map', 'prices', 'the logo']);
    }
    expect([read(worktree, 'draft.dat'), await worktree.uncommitted()]).toEqual(['uncommitted', ['draft.dat']]);

    expect(await hitsIn(worktree)).toEqual([]);
    await worktree.push('fix');
    expect(github.readFile('fix', 'prices.dat')).toMatch(/^version https:\/\/git-lfs/);
    expect(stored().toSorted()).toEqual(['a new map', 'first prices', 'prices', 'the map']);
    const writes = github.requests.filter(({ writes }) => writes).map(({ name }) => name);
    expect(writes).toEqual(['lfs upload', 'lfs upload', 'git push']);
  });

  test('nothing is pushed while the upload fails, and an outage is told from a refusal', async () => {
    const { github, open } = await withLfs();
    const worktree = await open();
    commit(worktree, { 'prices.dat': 'prices' });
    github.fault = ({ name }) => (name === 'lfs batch' ? 'outage' : undefined);
    await expect(worktree.push('fix')).rejects.toMatchObject({ kind: 'temporary' });
    github.fault = () => undefined;
    github.isOverLfsBudget = true;
    await expect(worktree.push('fix')).rejects.toMatchObject({ kind: 'refused', message: /LFS budget/ });
    expect(github.tip('fix')).toBeUndefined();
  });

  test('a file whose content GitHub lacks, or that the base excludes, stays a pointer and stops nothing', async () => {
    const { github, open, personPushes } = await withLfs();
    const lost = github.storeInLfs('lost');
    github.repository.lfsObjects.delete(/sha256:(\w+)/.exec(lost)![1]!);
    const huge = github.storeInLfs('huge');
    personPushes('main', { 'lost.dat': lost, 'huge.dat': huge, '.lfsconfig': '[lfs]\nfetchexclude = huge.dat\n' });
    const worktree = await open();
    expect(['map.dat', 'lost.dat', 'huge.dat'].map((path) => read(worktree, path))).toEqual(['the map', lost, huge]);
    expect(await worktree.uncommitted()).toEqual([]);
    expect(github.requests.filter(({ name }) => name === 'lfs download')).toHaveLength(1);
  });

  test('the scan reads what a pointer stands for', async () => {
    const { dir, github, open } = await withLfs();
    const old = github.storeInLfs('an old version');
    const worktree = await open();
    const held = 'the-key-that-we-hold';
    const large = 'x'.repeat(11 * 1024 * 1024);
    commit(worktree, { 'key.dat': githubToken('a'), 'large.dat': large, 'held.dat': large + held, 'old.dat': old });
    commit(worktree, { 'linked.dat': 'a private file' });
    write(worktree.dir, { 'plain.dat': 'not a pointer' });
    const withoutLfs = ['-c', 'filter.lfs.process=', '-c', 'filter.lfs.required=false'];
    git(worktree, ...withoutLfs, 'add', 'plain.dat');
    git(worktree, ...withoutLfs, 'commit', '--message', 'More');
    const [, oid = ''] = /sha256:(\w+)/.exec(git(worktree, 'show', 'HEAD:linked.dat')) ?? [];
    const object = join(worktree.git.gitDir, 'lfs/objects', oid.slice(0, 2), oid.slice(2, 4), oid);
    write(dir, { private: 'another file' });
    rmSync(object);
    symlinkSync(join(dir, 'private'), object);
    expect((await hitsIn(worktree, [held])).toSorted()).toEqual([
      'held.dat: a credential that the orchestrator holds',
      "key.dat: a credential, by secretlint's github rule",
      expect.stringMatching(/^linked.dat: .*content is missing/),
      expect.stringMatching(/^plain.dat: .*committed without git-lfs/),
    ]);
  });

  test("neither .lfsconfig nor an agent's configuration sends a request elsewhere, or runs a program", async () => {
    const { dir, github, open, personPushes, stored } = await withLfs();
    const elsewhere = await startGitHub({ dir, repo: 'acme/shop', base: 'main', files: {} });
    onTestFinished(() => elsewhere.close());
    const [url, trap] = [`${elsewhere.cloneUrl}/info/lfs`, join(dir, 'trap')];
    const lfsconfig = `[lfs]\nurl = ${url}\npushurl = ${url}\n[lfs "extension.trap"]\nclean = ${trap}\nsmudge = ${trap}\n`;
    write(dir, { trap: `#!/bin/sh\ntouch "${dir}/sprung"\n` });
    const worktree = await open();
    commit(worktree, { 'prices.dat': 'prices', 'absent.dat': elsewhere.storeInLfs('absent') });
    write(worktree.dir, { '.lfsconfig': lfsconfig, 'map.dat': 'edited' });
    for (const key of ['filter.lfs.process', 'lfs.extension.trap.clean']) git(worktree, 'config', key, trap);
    await open();
    git(worktree, 'add', '.lfsconfig');
    git(worktree, 'commit', '--message', 'Another server');
    await worktree.temporarily('fix', () => worktree.checkOut('HEAD'));
    await cleanTreeOf(worktree);
    expect(await hitsIn(worktree)).toEqual([expect.stringMatching(/^absent.dat: /)]);
    git(worktree, 'reset', '--soft', 'origin/main');
    git(worktree, 'rm', '--cached', 'absent.dat');
    git(worktree, 'commit', '--message', 'Without it');
    await worktree.push('fix');
    expect(stored()).toEqual(['the map', 'prices']);

    personPushes('main', { '.lfsconfig': lfsconfig });
    const second = await open('second');
    commit(second, { 'more.dat': 'more' });
    expect(await hitsIn(second)).toEqual([expect.stringMatching(/^more.dat: .*another server/)]);
    expect([elsewhere.requests, existsSync(join(dir, 'sprung')), github.tip('second')]).toEqual([[], false, undefined]);
  });
});
