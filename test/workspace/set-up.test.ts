import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { copyIn, impliedCommand, setUp } from '../../lib/workspace/set-up.ts';
import { scratch } from '../support/scratch.ts';
import { commit, fixture, read, write } from './fixture.ts';
import { options } from './set-up-options.ts';

test("set-up runs once, again when a lockfile changes, and what it installs is not the agent's work", async () => {
  const worktree = await (await fixture()).open();
  const install = options('mkdir -p packages; echo "ran$VITEST" >> packages/log');
  await setUp(worktree, install);
  await setUp(worktree, install);
  expect(read(worktree, 'packages/log')).toBe('ran\n');
  commit(worktree, { 'package-lock.json': '{}' });
  await setUp(worktree, install);
  expect([read(worktree, 'packages/log'), await worktree.uncommitted()]).toEqual(['ran\nran\n', []]);
  expect(impliedCommand(worktree.dir)).toBe('npm ci');
});

test.each([
  [{ 'package.json': '{"devDependencies":{"ava":"6"}}' }, 'npm install --no-package-lock'],
  [{ 'package.json': '{"workspaces":["packages/*"]}' }, 'npm install --no-package-lock'],
  [{ 'package.json': '{"dependencies":{"a":"1"},"packageManager":"pnpm@10.0.0"}' }, 'pnpm install --no-lockfile'],
  [{ 'package.json': '{"dependencies":{"a":"1"}}', 'npm-shrinkwrap.json': '{}' }, 'npm ci'],
  [{ 'package.json': '{"dependencies":{"a":"1"}}', 'uv.lock': '' }, 'uv sync --frozen'],
  [{ 'package.json': '{"scripts":{"test":"node --test"}}' }, undefined],
  [{ 'package.json': '{"dependencies":' }, undefined],
])('%j implies the set-up %s', (files, command) => {
  const dir = scratch();
  write(dir, files);
  expect(impliedCommand(dir)).toBe(command);
});

test('with no lockfile, set-up runs again when package.json changes', async () => {
  const worktree = await (await fixture()).open();
  const install = options('echo ran >> ignored');
  for (const version of ['1', '1', '2']) {
    write(worktree.dir, { 'package.json': JSON.stringify({ dependencies: { a: version } }) });
    await setUp(worktree, install);
  }
  expect(read(worktree, 'ignored')).toBe('ran\nran\n');
});

test('a set-up that fails or hangs says so, with the end of its output, and is tried again', async () => {
  const worktree = await (await fixture()).open();
  const failing = options('seq 100000; echo "no such package" >&2; test -e ignored || exit 3');
  const { message } = (await setUp(worktree, failing).catch((error) => error)) as Error;
  expect(message).toMatch(/failed \(exit code 3\).*100000\nno such package$/s);
  expect(message.length).toBeLessThan(4_000);
  write(worktree.dir, { ignored: '' });
  await expect(setUp(worktree, failing)).resolves.toBeUndefined();
  await expect(setUp(worktree, options('exec sleep 60', 20))).rejects.toThrow('ran past LO_JOB_MINUTES');
});

test('copied files are there and are never committed; one that cannot be copied safely is refused', async () => {
  const worktree = await (await fixture()).open();
  const [checkout, elsewhere] = [scratch(), scratch()];
  write(checkout, { '.env': 'KEY=1', 'my certs/[dev].pem': 'pem', 'a.txt': 'mine', 'out/key': 'x' });
  await copyIn(worktree, checkout, ['.env', './my certs/[dev].pem']);
  expect([read(worktree, '.env'), read(worktree, 'my certs/[dev].pem')]).toEqual(['KEY=1', 'pem']);
  expect(await worktree.uncommitted()).toEqual([]);

  symlinkSync(elsewhere, join(worktree.dir, 'out'));
  await expect(copyIn(worktree, checkout, ['missing'])).rejects.toThrow('which is not in');
  await expect(copyIn(worktree, checkout, ['a.txt'])).rejects.toThrow('which git tracks');
  await expect(copyIn(worktree, checkout, ['out/key'])).rejects.toThrow('a symlink points outside');
});

test("an edit of a dependency that was linked from a shared store stays in the ticket's own tree", async () => {
  const worktree = await (await fixture()).open();
  const store = scratch();
  write(store, { 'index.js': 'as published' });
  await setUp(worktree, options(`mkdir -p node_modules/a && ln '${store}/index.js' node_modules/a/`));
  expect(read(worktree, 'node_modules/a/index.js')).toBe('as published');
  write(worktree.dir, { 'node_modules/a/index.js': 'patched' });
  expect(read({ dir: store } as any, 'index.js')).toBe('as published');
});
