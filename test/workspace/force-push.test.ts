import { expect, test, vi } from 'vitest';
import { followRefs } from '../../demo/github/pushes.ts';
import type { Worktree } from '../../lib/workspace/worktree.ts';
import { commit, fixture, git, read, write } from './fixture.ts';

type Files = Record<string, string>;

const status = (worktree: Worktree) => git(worktree, 'status', '--porcelain', '--branch').split('\n').slice(1);

function commitOnly(worktree: Worktree, message: string, files: Files) {
  write(worktree.dir, files);
  git(worktree, 'add', ...Object.keys(files));
  git(worktree, 'commit', '--message', message);
}

/** A branch whose last commit is a person's slip, and a worktree that has seen it. */
async function withSlip() {
  const made = await fixture();
  const { github, personPushes } = made;
  const good = personPushes('fix', { 'start.txt': 'start\n' });
  const slip = personPushes('fix', { 'slip.txt': 'slip\n' });
  const onGitHub = (...args: string[]) => github.repository.git(args).trim();
  /** Null deletes the branch. */
  function forcePush(to: string | null) {
    onGitHub('update-ref', ...(to ? ['refs/heads/fix', to] : ['-d', 'refs/heads/fix']));
    followRefs(github, 'kim');
  }
  const rewrite = (from: string, files: Files) => github.commit({ branch: 'fix', from, files, message: 'Rewritten' });
  const filesOf = (ref: string): Files =>
    Object.fromEntries(
      onGitHub('ls-tree', '--name-only', ref)
        .split('\n')
        .map((path) => [path, github.readFile(ref, path)!]),
    );
  const ourPushes = () => github.pushes.filter(({ login }) => login === 'me');
  return { ...made, good, slip, onGitHub, forcePush, rewrite, filesOf, ourPushes, worktree: await made.open() };
}

test("a slip that a person drops during a turn stays dropped, and the agent's commits stay as it wrote them", async () => {
  const { worktree, forcePush, good, onGitHub, filesOf, ourPushes } = await withSlip();
  commitOnly(worktree, 'feat: one\n\nWhy.', { 'one.txt': '1' });
  git(worktree, 'commit', '--allow-empty', '--author', 'Kim <kim@example.com>', '--message', 'chore: nothing to do');
  const log = ['log', '--format=%an %ae %aI %B'];
  const written = git(worktree, ...log, '-2');
  forcePush(good);
  await worktree.push('fix');
  expect(filesOf('fix')).toEqual({ ...filesOf(good), 'one.txt': '1' });
  expect(onGitHub(...log, `${good}..fix`)).toBe(written);
  expect(ourPushes()).toMatchObject([{ from: good, forced: false }]);
});

test('a rewind in the moment before our push is not undone, even if the agent made no commit', async () => {
  const { worktree, forcePush, good, github } = await withSlip();
  github.fault = () => void (github.tip('fix') !== good && forcePush(good));
  expect([await worktree.push('fix'), github.tip('fix'), read(worktree, 'slip.txt')]).toEqual([good, good, null]);
});

test('a branch that a person deleted does not come back, and the work is kept', async () => {
  const { worktree, open, forcePush, github } = await withSlip();
  commit(worktree, { 'one.txt': '1' });
  forcePush(null);
  await expect(worktree.push('fix')).rejects.toThrow('fix was deleted');
  await expect(open()).rejects.toThrow('fix was deleted');
  expect([github.tip('fix'), await worktree.remove(), read(worktree, 'one.txt')]).toEqual([undefined, false, '1']);
});

test('an agent that amends a pushed commit does not make us force-push', async () => {
  const { worktree, slip, onGitHub, ourPushes } = await withSlip();
  git(worktree, 'commit', '--amend', '--message', 'Amended');
  await worktree.push('fix');
  expect(onGitHub('rev-list', 'fix')).toContain(slip);
  expect(ourPushes()).toMatchObject([{ forced: false }]);
});

test('a commit that conflicts with the rewrite goes to the agent, with the rest of it staged', async () => {
  const { worktree, open, rewrite, good, filesOf, onGitHub } = await withSlip();
  commitOnly(worktree, 'First', { 'one.txt': '1' });
  commitOnly(worktree, 'Second', { 'a.txt': 'ours\n', 'slip.txt': 'edited\n', 'two.txt': '2' });
  write(worktree.dir, { 'scratch.txt': 'x' });
  const theirs = rewrite(good, { 'a.txt': 'theirs\n' });
  expect(await worktree.push('fix')).toBeNull();
  await open();
  expect(status(worktree)).toEqual(['UU a.txt', 'UD slip.txt', 'A  two.txt', '?? scratch.txt']);
  expect(read(worktree, 'a.txt')).toMatch(/ours\n=+\ntheirs/);
  git(worktree, 'rm', 'slip.txt');
  commitOnly(worktree, 'Resolved', { 'a.txt': 'both\n' });
  await worktree.push('fix');
  expect(filesOf('fix')).toEqual({ ...filesOf(good), 'a.txt': 'both\n', 'one.txt': '1', 'two.txt': '2' });
  expect(onGitHub('log', '--format=%s', `${theirs}..fix`)).toBe('Resolved\nFirst');
});

test('a merge of the base that is under way goes on, on top of the rewrite', async () => {
  const { worktree, open, forcePush, good, personPushes, onGitHub } = await withSlip();
  commitOnly(worktree, 'Ours', { 'a.txt': 'ours\n' });
  const base = personPushes('main', { 'a.txt': 'base\n', 'base.txt': 'base' });
  await open();
  await worktree.merge(worktree.base);
  forcePush(good);
  await open();
  expect(status(worktree)).toEqual(['UU a.txt', 'A  base.txt']);
  commitOnly(worktree, 'Resolved', { 'a.txt': 'both\n' });
  await worktree.push('fix');
  expect(await worktree.changedFiles()).toEqual(['a.txt', 'start.txt']);
  expect(onGitHub('rev-parse', 'fix^^', 'fix^2')).toBe(`${good}\n${base}`);
});

test('if a person drops one merge of the base, a later one still brings all of the base', async () => {
  const { worktree, open, forcePush, good, personPushes, filesOf } = await withSlip();
  for (const name of ['first.txt', 'second.txt']) {
    await worktree.push('fix');
    personPushes('main', { [name]: 'base' });
    await open();
    await worktree.merge(worktree.base);
  }
  forcePush(good);
  await worktree.push('fix');
  expect(filesOf('fix')).toEqual({ ...filesOf('main'), 'start.txt': 'start\n' });
});

test('a kill at any step loses no work, and what a second force-push drops stays dropped too', async () => {
  const { worktree, open, rewrite, good, slip } = await withSlip();
  commitOnly(worktree, 'Ours', { 'one.txt': '1' });
  const head = await worktree.head();
  write(worktree.dir, { 'a.txt': 'edited\n', 'scratch.txt': 'x' });
  const theirs = rewrite(good, { 'second-slip.txt': 'slip' });
  const attempt = worktree.git.attempt.bind(worktree.git);
  const WRITES = /^(reset|merge|update-ref|update-index|read-tree|checkout)$/;
  for (let writes = 0, isKilled = true; isKilled; writes++) {
    isKilled = await new Promise<boolean>((resolve, reject) => {
      let left = writes;
      vi.spyOn(worktree.git, 'attempt').mockImplementation(async (args, options) => {
        const result = await attempt(args, options);
        return WRITES.test(args[0]!) && left-- === 0 ? new Promise(() => resolve(true)) : result;
      });
      worktree.open('fix').then(() => resolve(false), reject);
    });
    vi.restoreAllMocks();
    await worktree.recover();
    expect(status(worktree)).toEqual([' M a.txt', '?? scratch.txt']);
    if (isKilled) expect(git(worktree, 'rev-parse', 'fix', 'origin/fix')).toBe(`${head}\n${slip}`);
    else expect(git(worktree, 'rev-parse', 'fix^', 'origin/fix')).toBe(`${theirs}\n${theirs}`);
  }
  rewrite(good, { 'amended.txt': 'x' });
  await open();
  expect(await worktree.changedFiles()).toEqual(['amended.txt', 'one.txt', 'start.txt']);
});

test.each([1, 2, 3])("history %i ends as the person's files and the agent's, and nothing else", async (seed) => {
  const { worktree, open, github, personPushes, forcePush, rewrite, filesOf, onGitHub, ourPushes, good, slip } =
    await withSlip();
  let state = seed * 7919;
  const pick = <T>(options: T[]): T => {
    state = (state * 48_271) % 2_147_483_647;
    return options[state % options.length]!;
  };
  const dropped = [slip];
  const committed: Files = {};
  const loose: Files = {};
  const agentSteps = [
    (name: string) => commitOnly(worktree, name, Object.assign(committed, { [name]: name })),
    (name: string) => write(worktree.dir, Object.assign(loose, { [name]: name })),
    async (name: string) => {
      personPushes('main', { [`base-${name}`]: name });
      await open();
      await worktree.merge(worktree.base);
    },
    async (name: string) => {
      dropped.push(personPushes('fix', { [`slip-${name}`]: name }));
      await open();
    },
  ];
  const rewrites = [
    () => forcePush(good),
    (name: string) => rewrite(good, { [`amended-${name}`]: name }),
    (name: string) => rewrite(personPushes('main', { [`base-${name}`]: name }), { 'start.txt': 'rebased\n' }),
    (name: string) => rewrite(`${good}^`, { 'start.txt': 'squashed\n', [`amended-${name}`]: name }),
  ];
  let theirs = '';
  for (const round of [1, 2]) {
    for (const step of [1, 2, 3]) await pick(agentSteps)(`${round}-${step}`);
    pick(rewrites)(`${round}`);
    theirs = github.tip('fix')!;
    if (round === 1 || pick([true, false])) await open();
  }
  expect(await worktree.push('fix')).toBe(github.tip('fix'));

  const fromBase = Object.entries(filesOf(onGitHub('merge-base', 'main', 'fix')));
  expect(filesOf('fix')).toEqual({ ...Object.fromEntries(fromBase), ...filesOf(theirs), ...committed });
  const subjects = onGitHub('log', '--reverse', '--no-merges', '--format=%s', 'fix', '--not', theirs, 'main');
  expect(subjects).toBe(Object.keys(committed).join('\n'));
  expect(dropped.filter((one) => onGitHub('rev-list', 'fix').includes(one))).toEqual([]);
  expect(status(worktree)).toEqual(Object.keys(loose).map((name) => `?? ${name}`));
  expect(ourPushes().filter(({ forced }) => forced)).toEqual([]);
});
