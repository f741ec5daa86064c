import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { sandboxProblem } from '../../lib/bridge/sandbox.ts';
import type { TreeResult } from '../../lib/domain/proof.ts';
import { JOB_TAG, taggedProcesses } from '../../lib/machine/tagged.ts';
import { type CheckContext, proveCommit } from '../../lib/proof/checks.ts';
import { digest } from '../../lib/text/format.ts';
import { sandboxed, unconfined } from '../../lib/workspace/sandbox.ts';
import { Workspace } from '../../lib/workspace/workspace.ts';
import { load } from '../config/load.ts';
import { scratch } from '../support/scratch.ts';
import { commit, fixture, git, read, write } from '../workspace/fixture.ts';

/** Each file in test/ is a shell script. */
const RUN_TESTS = 'for file in test/*; do sh "$file" || exit; done';
const PASSING = { 'test/old.sh': 'test -s a.txt' };

/** A repository whose base has these files. Commands can write to $NOTES, which is outside it. */
async function repository(check: string, base: Record<string, string> = PASSING, settings = {}) {
  const { dir, clone, personPushes } = await fixture();
  await personPushes('main', base);
  const [stateDir, notes] = [join(dir, 'my state'), scratch()];
  const command = check === 'off' ? check : `echo check >> $NOTES/runs; ${check}`;
  const config = load('', { LO_STATE_DIR: stateDir, LO_CHECK_COMMAND: command, ...settings });
  const workspace = new Workspace(config, clone.origin);
  const [kept, steps, stop] = [new Map<string, TreeResult>(), [] as string[], new AbortController()];
  const tag = digest(dir);
  const context: CheckContext = {
    ...{ config, workspace, signal: stop.signal, confine: unconfined },
    env: { PATH: process.env.PATH!, NOTES: notes, [JOB_TAG]: tag },
    journal: {
      report: (activity) => steps.push(activity.type === 'step' ? activity.text : ''),
      checkResult: (key) => kept.get(key),
      saveCheckResult: (key, result) => kept.set(key, result),
    },
  };
  const open = async (folder: string) => {
    const worktree = workspace.worktree(folder);
    await worktree.open(folder);
    return worktree;
  };
  const worktree = await open('fix');
  const prove = async (files: Record<string, string>, where = worktree) => {
    commit(where, files);
    return proveCommit(context, where, await where.head());
  };
  const runs = () =>
    existsSync(join(notes, 'runs')) ? readFileSync(join(notes, 'runs'), 'utf8').trim().split('\n') : [];
  return { context, workspace, worktree, open, prove, runs, kept, steps, stop, notes, stateDir, tag };
}

test('an unpushed commit is checked with CI=1, confined, and its worktree is left as it was', async () => {
  const { context, worktree, steps } = await repository(
    'test "$CI $CONFINED $(cat a.txt)" = "1 yes two" && touch built',
  );
  context.confine = async (command) => `CONFINED=yes; ${command}`;
  commit(worktree, { 'a.txt': 'two' });
  write(worktree.dir, { 'a.txt': 'half done' });
  const proof = await proveCommit(context, worktree, await worktree.head());
  expect(proof).toMatchObject({ check: { state: 'passed' }, withoutChange: { state: 'no-test-changed' } });
  expect([read(worktree, 'a.txt'), read(worktree, 'built')]).toEqual(['half done', null]);
  expect(steps).toEqual([expect.stringMatching(/^Checking \w{7}: echo/)]);
});

test("paths in a failure's output are relative to the repository", async () => {
  const { prove } = await repository(RUN_TESTS);
  const { check } = await prove({ 'test/new.sh': 'echo "at $PWD/a.txt in $PWD"; false' });
  expect(check.output).toContain('at a.txt in .\n');
});

test('off runs nothing', async () => {
  const { prove, stateDir } = await repository('off');
  expect(await prove({ 'a.txt': 'two' })).toEqual({
    check: { command: null, state: 'not-run' },
    withoutChange: { state: 'not-run' },
  });
  expect(existsSync(join(stateDir, 'checks'))).toBe(false);
});

test('a file that the agent did not commit cannot make the check pass, nor can moving the base', async () => {
  const { context, worktree, runs } = await repository(RUN_TESTS);
  commit(worktree, {
    ignored: 'x',
    'test/new.sh': String.raw`test -e ignored || { printf '\033[31mgone\033[0m' >&2; exit 3; }`,
  });
  git(worktree, 'update-ref', worktree.base, 'HEAD');
  expect(await proveCommit(context, worktree, await worktree.head())).toMatchObject({
    check: { state: 'failed', output: 'gone\nThe check failed with exit code 3.' },
    withoutChange: { state: 'not-run' },
  });
  expect(runs()).toHaveLength(3);
});

test('a failure that passes on the second run is flaky, and keeps the output of the first', async () => {
  const { prove } = await repository('test -e $NOTES/seen || { touch $NOTES/seen; echo unlucky; exit 1; }');
  const { check } = await prove({ 'a.txt': 'two' });
  expect(check).toMatchObject({ state: 'flaky', output: expect.stringContaining('unlucky') });
});

test('a failure of the base is found once for all tickets, and again when a setting changes', async () => {
  const { context, prove, open, runs } = await repository('false');
  expect((await prove({ 'a.txt': 'two' })).check.state).toBe('fails-on-base');
  expect(runs()).toHaveLength(4);
  expect((await prove({ 'a.txt': 'two' }, await open('same'))).check.state).toBe('fails-on-base');
  expect(runs()).toHaveLength(4);
  await prove({ 'a.txt': 'three' }, await open('other'));
  expect(runs()).toHaveLength(6);
  context.config.settings.LO_AGENT_ENV = ['DATABASE_URL'];
  await prove({ 'a.txt': 'four' });
  expect(runs()).toHaveLength(10);
});

test.each([
  ['fail', PASSING, 'grep -q two a.txt || { echo "ok 1 old"; echo "not ok 2 says two"; exit 1; }', 'not ok 2 says two'],
  ['pass', PASSING, 'test -s a.txt', undefined],
  ['not-run', { 'test/old.sh': 'grep -q two a.txt' }, 'grep -q two a.txt', undefined],
])('the new tests without the change: %s', async (state, base, script, line) => {
  const { prove } = await repository(RUN_TESTS, base);
  const { check, withoutChange } = await prove({ 'a.txt': 'two', 'test/néw one.sh': script });
  expect([check.state, withoutChange.state, withoutChange.output?.split('\n')[0]]).toEqual(['passed', state, line]);
});

test('set-up runs once for each lockfile, and nothing that a run leaves reaches the next', async () => {
  const left = 'ignored stray node_modules/.cache node_modules/old';
  const check = `for left in ${left}; do test ! -e $left || exit; done; test -e node_modules/lib && test -z "$(git diff)" || exit
    mkdir -p ignored/deep node_modules/.cache; touch stray; chmod 500 ignored; echo more >> CLAUDE.md`;
  const LO_SETUP_COMMAND =
    'echo set-up >> $NOTES/runs; test ! -e node_modules && mkdir node_modules && touch node_modules/lib';
  const { prove, runs, workspace } = await repository(check, PASSING, { LO_SETUP_COMMAND });
  for (const file of ['a.txt', 'b.txt', 'package-lock.json']) {
    expect((await prove({ [file]: 'two' })).check.state).toBe('passed');
  }
  expect(runs()).toEqual(['set-up', 'check', 'check', 'set-up', 'check']);
  await workspace.remove('fix');
});

test.each([
  [
    'a run changed what it installed',
    'mkdir node_modules; echo 1 > node_modules/lib',
    'test "$(cat node_modules/lib)" = 1 && echo 2 >> node_modules/lib',
  ],
  ['it builds from the code', 'cp a.txt ignored', 'cmp a.txt ignored'],
])('set-up runs again if %s', async (_, LO_SETUP_COMMAND, check) => {
  const { prove } = await repository(check, PASSING, { LO_SETUP_COMMAND });
  for (const text of ['two', 'three']) expect((await prove({ 'a.txt': text })).check.state).toBe('passed');
});

test('the files of LO_COPY_FILES are there, as they are now', async () => {
  const { context, prove } = await repository('cmp a.txt .env', PASSING, {
    LO_COPY_FILES: '.env',
    LO_SETUP_COMMAND: 'true',
  });
  const checkout = scratch();
  Object.assign(context.config, { checkout });
  for (const text of ['two', 'three']) {
    write(checkout, { '.env': text });
    expect((await prove({ 'a.txt': text })).check.state).toBe('passed');
  }
});

test('a set-up that fails on the commit is a failure, which is not kept', async () => {
  const LO_SETUP_COMMAND = 'test ! -e package-lock.json || { echo "no such package"; exit 1; }';
  const { prove, kept } = await repository('true', PASSING, { LO_SETUP_COMMAND });
  const { check } = await prove({ 'package-lock.json': '{}' });
  expect(check).toMatchObject({ state: 'failed', output: expect.stringMatching(/set-up command.*no such package$/s) });
  expect([...kept.values()]).toEqual([{ state: 'passed' }]);
});

const HANG = `node -e "require('child_process').spawn('sleep', ['600'], { detached: true }); require('fs').writeFileSync(process.env.NOTES + '/hung', '')"`;

test('a check that hangs fails, and all that it started ends', async () => {
  const { prove, tag } = await repository(`${HANG} & sleep 600`, PASSING, { LO_CHECK_MINUTES: '0.005' });
  expect((await prove({ 'a.txt': 'two' })).check.output).toContain('ran past LO_CHECK_MINUTES');
  expect(await taggedProcesses(tag)).toEqual([]);
});

test.each(['check', 'set-up'])(
  'a stop during the %s throws and keeps nothing, and the next run works',
  async (stage) => {
    const hangOnce = `test -e $NOTES/hung || ${HANG}`;
    const settings = stage === 'set-up' ? { LO_SETUP_COMMAND: hangOnce } : {};
    const { context, prove, kept, stop, notes, tag, stateDir } = await repository(hangOnce, PASSING, settings);
    const proving = prove({ 'a.txt': 'two' });
    await vi.waitUntil(() => existsSync(join(notes, 'hung')), { timeout: 20_000 });
    stop.abort(new Error('Stopped'));
    await expect(proving).rejects.toThrow('Stopped');
    expect([kept.size, await taggedProcesses(tag)]).toEqual([0, []]);

    // As a git that was killed would leave them.
    write(join(stateDir, 'checks'), { 'fix/.git/index.lock': '', 'fix/.git/HEAD': '', 'fix.git/index.lock': '' });
    context.signal = new AbortController().signal;
    expect((await prove({ 'test/new.sh': 'true' })).check.state).toBe('passed');
  },
);

test('the clean tree is removed with its worktree, and unpushed work is still kept', async () => {
  const { prove, workspace, worktree, stateDir } = await repository('true', PASSING, { LO_SETUP_COMMAND: 'true' });
  await prove({ 'a.txt': 'two' });
  expect([await workspace.remove('fix'), read(worktree, 'a.txt')]).toEqual([false, 'two']);
  await prove({ 'a.txt': 'three' });
  await worktree.push('fix');
  expect(await workspace.remove('fix')).toBe(true);
  expect(['checks', 'worktrees'].flatMap((name) => readdirSync(join(stateDir, name)))).toEqual([]);
  rmSync(join(stateDir, 'checks'), { recursive: true });
  expect(await workspace.remove('fix')).toBe(true);
});

test('a retry runs a failed check again, and its new result is kept', async () => {
  const { context, worktree, prove, notes } = await repository('test ! -e b.txt || test -e $NOTES/database');
  expect((await prove({ 'b.txt': 'new' })).check.state).toBe('failed');
  write(notes, { database: 'up' });
  const states = [];
  for (const isRetry of [false, true, false]) {
    states.push((await proveCommit(context, worktree, await worktree.head(), isRetry)).check.state);
  }
  expect(states).toEqual(['failed', 'passed', 'passed']);
});

test('a set-up that fails on the base neither excuses a failure nor counts as a failing test', async () => {
  const { prove } = await repository(RUN_TESTS, PASSING, { LO_SETUP_COMMAND: 'test -e package-lock.json' });
  expect((await prove({ 'package-lock.json': '{}', 'test/new.sh': 'false' })).check.state).toBe('failed');
  expect(await prove({ 'test/new.sh': 'true' })).toMatchObject({
    check: { state: 'passed' },
    withoutChange: { state: 'not-run' },
  });
});

const hasSandbox = process.env.CI === 'true' || !(await sandboxProblem({ PATH: process.env.PATH! }));

test.skipIf(!hasSandbox)('in the sandbox, set-up still runs once, and its packages are kept', async () => {
  const LO_SETUP_COMMAND = 'echo set-up >> $NOTES/runs; mkdir -p "$CARGO_HOME" && touch "$CARGO_HOME/crate"';
  const check = 'test "$CI" = 1 && test -e "$CARGO_HOME/crate" && git log -1 && ! touch ../outside';
  const { context, prove, runs, notes } = await repository(check, PASSING, { LO_SETUP_COMMAND });
  context.confine = sandboxed({ tempDir: notes, privatePaths: [], domains: [] }, context.env);
  for (const text of ['two', 'three'])
    expect((await prove({ 'a.txt': text })).check).toMatchObject({ state: 'passed' });
  expect(runs()).toEqual(['set-up', 'check', 'check']);
});

test.each([
  ['the check', 'test -e $NOTES/freed || { echo "write: No space left on device"; exit 1; }', {}],
  ['its set-up', 'true', { LO_SETUP_COMMAND: 'test -e $NOTES/freed || { echo "npm error code ENOSPC"; exit 1; }' }],
])('when %s runs out of disk space, there is no result and none is kept', async (_name, check, settings) => {
  const { context, worktree, prove, kept, notes } = await repository(check, PASSING, settings);
  await expect(prove({ 'b.txt': 'b' })).rejects.toThrow('ran out of disk space');
  expect(kept.size).toBe(0);
  writeFileSync(join(notes, 'freed'), '');
  expect((await proveCommit(context, worktree, await worktree.head())).check.state).toBe('passed');
});

test('a passing test that has a full disk in its name does not hide the failure of another', async () => {
  const check = 'echo " ✓ survives ENOSPC"; test ! -e b.txt || { echo "FAIL adds tax"; exit 1; }';
  const { prove } = await repository(check, PASSING);
  expect((await prove({ 'b.txt': 'b' })).check.state).toBe('failed');
});
