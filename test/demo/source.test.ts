import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readOwnSettings } from '../../demo/rehearsal/settings.ts';
import { readSource } from '../../demo/rehearsal/source.ts';
import { scratch } from '../support/scratch.ts';
import { cloneOf, commit, git, repository } from './repositories.ts';

function onFeatureBranch(dir: string) {
  git(dir, 'checkout', '-b', 'feature');
  commit(dir, { 'feature.txt': 'unfinished\n' });
  return dir;
}

describe('the default branch', () => {
  test("is origin's, whatever is checked out and even with no local branch of that name", () => {
    const origin = repository('release/2.x');
    git(origin, 'branch', 'main');
    const clone = onFeatureBranch(cloneOf(origin));
    git(clone, 'branch', '-D', 'release/2.x');
    expect(readSource(clone, undefined)).toMatchObject({ base: 'release/2.x', commit: git(origin, 'rev-parse', '@') });
  });

  test('includes commits that are not pushed yet', () => {
    const clone = cloneOf(repository());
    const local = commit(clone, { 'CLAUDE.md': 'Run make.\n' });
    expect(readSource(clone, undefined).commit).toBe(local);
  });

  test('with no origin is one with a usual name, or else the current one', () => {
    expect(readSource(onFeatureBranch(repository('trunk')), undefined).base).toBe('trunk');
    expect(readSource(repository('stable'), undefined).base).toBe('stable');
  });

  test('is found from a detached HEAD, which stands in for it when there is no branch', () => {
    const dir = repository('stable');
    const tip = git(dir, 'rev-parse', 'HEAD');
    git(dir, 'checkout', '--detach');
    const detached = commit(dir, { 'b.txt': 'two\n' });
    expect(readSource(dir, undefined)).toMatchObject({ base: 'stable', commit: tip });
    git(dir, 'branch', '-D', 'stable');
    expect(readSource(dir, undefined)).toMatchObject({ base: 'main', commit: detached });
  });

  test('gives way to LO_BASE, which must exist', () => {
    const dir = onFeatureBranch(repository());
    expect(readSource(dir, 'feature').commit).toBe(git(dir, 'rev-parse', 'feature'));
    expect(() => readSource(dir, 'other')).toThrow(/no branch "other". Correct LO_BASE/);
  });
});

test('the path may be a subfolder, a linked worktree or a bare repository', () => {
  const dir = repository('stable');
  const shared = { base: 'stable', commit: git(dir, 'rev-parse', 'HEAD') };
  expect(readSource(join(dir, 'src'), undefined)).toMatchObject({ ...shared, checkout: dir, name: 'my-project' });
  const linked = join(scratch(), 'linked');
  git(dir, 'worktree', 'add', '--detach', linked);
  expect(readSource(linked, undefined)).toMatchObject({ ...shared, checkout: linked });
  git(dir, 'branch', 'master');
  expect(readSource(cloneOf(dir, '--bare'), undefined)).toMatchObject({ ...shared, checkout: null });
});

test('a path that cannot be rehearsed gets a sentence that says what to do', () => {
  const read = (path: string) => () => readSource(path, undefined);
  const empty = scratch();
  expect(read(join(empty, 'missing'))).toThrow(/is not a folder.*clone it first/);
  expect(read(empty)).toThrow(/is not a git repository.*git init/);
  git(empty, 'init');
  expect(read(empty)).toThrow(/has no commit yet. Commit/);

  const dir = repository();
  commit(dir, { 'b.txt': 'two\n' });
  expect(read(cloneOf(dir, '--depth=1'))).toThrow(/shallow clone.*git fetch --unshallow/);
  git(dir, 'config', 'uploadpack.allowFilter', 'true');
  expect(read(cloneOf(dir, '--filter=blob:none'))).toThrow(/partial clone.*without --filter/);
});

test("of the user's settings, none is taken that names a service, a credential or the state folder", () => {
  const file = join(scratch(), '.env');
  const lines = ['GITHUB_TOKEN=real', 'LO_GITHUB_REPO=acme/shop', 'LO_STATE_DIR=state', 'ANTHROPIC_API_KEY=key'];
  writeFileSync(file, [...lines, 'LO_SETUP_COMMAND=make', 'LO_AGENT_ENV=REGISTRY', 'REGISTRY=ours'].join('\n'));
  const shell = { HOME: '/home/kim', LO_SETUP_COMMAND: 'make all', LINEAR_API_KEY: 'real', NO_PROXY: 'intranet' };
  const { given, env, claudeEnv } = readOwnSettings(file, shell);
  expect(given).toEqual({ LO_SETUP_COMMAND: 'make all', LO_AGENT_ENV: 'REGISTRY' });
  const noProxy = 'intranet,127.0.0.1';
  expect(env).toEqual({ HOME: '/home/kim', REGISTRY: 'ours', NO_PROXY: noProxy, no_proxy: noProxy });
  expect(claudeEnv).toEqual({ ANTHROPIC_API_KEY: 'key' });
});
