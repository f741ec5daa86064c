import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SCREENSHOTS_BRANCH } from '../../lib/workspace/clone.ts';
import { commit, fixture, git, read, write } from './fixture.ts';

const unsigned = (message: string) => ({ message, isSigned: false });

test('nothing is pushed to the base, and nothing by force', async () => {
  const { github, clone, personPushes } = await fixture();
  const theirs = personPushes('fix', { 'b.txt': 'theirs' });
  const ours = await clone.emptyCommit(await clone.fetch('fix'), unsigned('Start'));
  await expect(clone.push(ours, 'main')).rejects.toThrow('Refusing to push to the base');
  await expect(clone.push(`+${ours}`, 'fix')).rejects.toThrow('not a commit');
  await expect(clone.push('', 'fix')).rejects.toThrow('not a commit');
  expect(await clone.push(ours, 'fix')).toBe(false);
  expect(github.tip('fix')).toBe(theirs);
  expect(github.pushes.filter(({ login }) => login === 'me')).toEqual([]);
});

test('eight worktrees open at once, and a branch that was left over is not overwritten', async () => {
  const { open, github, personPushes } = await fixture();
  const leftOver = personPushes('t1', { 'old.txt': 'from before' });
  const worktrees = await Promise.all([1, 2, 3, 4, 5, 6, 7, 10].map((n) => open(`t${n}`)));
  expect(worktrees.map((one) => git(one, 'rev-parse', 'HEAD'))).toEqual([
    leftOver,
    ...Array(7).fill(github.tip('main')),
  ]);
});

test("neither the user's git settings nor an agent's hooks and configuration have any say", async () => {
  const { dir, open, github, token, personPushes } = await fixture();
  const trap = join(dir, 'trap');
  const script = `#!/bin/sh\ntouch "${dir}/sprung"\n`;
  write(dir, { trap: script, '.gitconfig': '[push]\ndefault = upstream\n[branch]\nautoSetupMerge = always\n' });
  vi.stubEnv('HOME', dir);
  onTestFinished(() => void vi.unstubAllEnvs());
  const worktree = await open();
  expect(() => git(worktree, 'push', 'origin', 'HEAD')).toThrow('only-the-orchestrator');
  expect(read(worktree, '.git/config')).not.toContain(token);

  commit(worktree, { '.gitattributes': '* filter=trap\n', 'a.txt': 'ours\n' });
  const hooks = ['pre-push', 'post-merge', 'post-checkout', 'reference-transaction', 'post-index-change'];
  write(join(worktree.dir, '.git/hooks'), Object.fromEntries(hooks.map((name) => [name, script])));
  write(worktree.dir, { 'loose.txt': 'uncommitted\n' });
  for (const key of ['core.fsmonitor', 'filter.trap.clean', 'diff.external']) git(worktree, 'config', key, trap);
  const base = personPushes('main', { 'b.txt': 'new' });
  await worktree.open('fix');
  await worktree.merge(worktree.base);

  expect(await worktree.push('fix')).toBe(github.tip('fix'));
  expect([github.tip('main'), github.readFile('fix', 'a.txt')]).toEqual([base, 'ours\n']);
  expect(await worktree.changedFiles()).toEqual(['.gitattributes', 'a.txt']);
  expect(existsSync(join(dir, 'sprung'))).toBe(false);
});

test("a person's push during a job is merged in", async () => {
  const { open, github, personPushes } = await fixture();
  const worktree = await open();
  commit(worktree, { 'ours.txt': 'ours' });
  personPushes('fix', { 'theirs.txt': 'theirs' });
  await worktree.push('fix');
  expect([github.readFile('fix', 'ours.txt'), github.readFile('fix', 'theirs.txt')]).toEqual(['ours', 'theirs']);
  expect(github.pushes.filter(({ forced }) => forced)).toEqual([]);
});

test('a conflict with it is never pushed, not even once its markers are committed', async () => {
  const { open, github, personPushes } = await fixture();
  const worktree = await open();
  commit(worktree, { 'a.txt': 'ours\n' });
  const theirs = personPushes('fix', { 'a.txt': 'theirs\n' });
  expect(await worktree.push('fix')).toBeNull();
  commit(worktree, {});
  expect([await worktree.push('fix'), await worktree.conflicts(), github.tip('fix')]).toEqual([
    null,
    ['a.txt'],
    theirs,
  ]);
  commit(worktree, { 'a.txt': 'both\n' });
  expect(await worktree.push('fix')).toBe(github.tip('fix'));
});

test('a push whose response is lost has happened, once', async () => {
  const { github, clone } = await fixture();
  const ours = await clone.emptyCommit(await clone.fetch(), unsigned('Start'));
  github.fault = ({ writes }) => (writes && !github.tip('fix') ? 'lost' : undefined);
  expect(await clone.push(ours, 'fix')).toBe(true);
  expect(github.pushes.filter(({ login }) => login === 'me')).toMatchObject([{ to: ours }]);
});

test('an outage may pass, and a missing base will not', async () => {
  const { github, clone } = await fixture();
  github.fault = () => 'outage';
  await expect(clone.fetch()).rejects.toMatchObject({ kind: 'temporary' });
  github.fault = () => undefined;
  clone.origin.base = 'trunk';
  await expect(clone.fetch()).rejects.toMatchObject({ kind: 'refused' });
});

test('screenshots go on a branch of their own, and a template is found in any case', async () => {
  const { github, clone, personPushes } = await fixture();
  personPushes('main', { '.github/PULL_REQUEST_TEMPLATE.md': 'Risks?' });
  const first = await clone.publishScreenshot('a.png', Buffer.from('first'), SCREENSHOTS_BRANCH, unsigned('Add'));
  await clone.publishScreenshot('b.png', Buffer.from('second'), SCREENSHOTS_BRANCH, unsigned('Add'));
  expect([github.readFile(first, 'a.png'), github.readFile(SCREENSHOTS_BRANCH, 'b.png')]).toEqual(['first', 'second']);
  const places = ['pull_request_template.md', '.github/pull_request_template.md'];
  expect(await clone.readFirst(await clone.fetch(), places)).toBe('Risks?');
});
