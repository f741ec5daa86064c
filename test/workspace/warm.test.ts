import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { sandboxProblem } from '../../lib/bridge/sandbox.ts';
import { runCheck } from '../../lib/proof/run-check.ts';
import { runTrial } from '../../lib/proof/run-trial.ts';
import { sandboxed, unconfined } from '../../lib/workspace/sandbox.ts';
import { WarmWorkspaces } from '../../lib/workspace/warm.ts';
import { Workspace } from '../../lib/workspace/workspace.ts';
import { load } from '../config/load.ts';
import { scratch } from '../support/scratch.ts';
import { commit, fixture, read, write } from './fixture.ts';

const PATH = process.env.PATH!;
const hasSandbox = process.env.CI === 'true' || !(await sandboxProblem({ PATH }));
const INSTALL = 'mkdir -p node_modules && cat package-lock.json schema > node_modules/lib';
const LIB = 'node_modules/lib';

/** `runs` counts how often the set-up command really ran. */
async function repository(command: string, settings: Record<string, string> = {}) {
  const { dir, clone, personPushes } = await fixture();
  await personPushes('main', { 'package-lock.json': 'v1 ', schema: 'one', '.gitignore': 'node_modules\nignored\n' });
  const [stateDir, notes] = [join(dir, 'my state'), scratch()];
  const LO_SETUP_COMMAND = `echo >> $NOTES/runs; ${command}`;
  const config = load('', {
    LO_STATE_DIR: stateDir,
    LO_SETUP_COMMAND,
    LO_WARM_ANY_SETUP: '1',
    LO_DISK_FLOOR: '0',
    ...settings,
  });
  const workspace = new Workspace(config, clone.origin);
  const [steps, queues] = [[] as string[], new Map<string, Promise<unknown>>()];
  const journal = { report: (activity: object) => void steps.push((activity as { text: string }).text) };
  const warm = new WarmWorkspaces({
    ...{ config, clone: workspace.clone, report: journal.report },
    openPlace: () => ({ env: { ...env, PLACE: 'base' }, confine }),
    withLock(name, work) {
      const result = (queues.get(name) ?? Promise.resolve()).then(work);
      queues.set(
        name,
        result.catch(() => {}),
      );
      return result;
    },
  });
  onTestFinished(() => warm.close());
  const env = { PATH, NOTES: notes };
  const confine = settings.LO_SANDBOX ? sandboxed({ tempDir: notes, privatePaths: [], domains: [] }, env) : unconfined;
  const context = {
    config,
    workspace,
    warm,
    env,
    confine,
    journal,
    signal: new AbortController().signal,
    onStart() {},
  };
  const ticket = async (name: string, changes?: Record<string, string>, base?: string) => {
    const worktree = workspace.worktree(name, base);
    await worktree.open(name);
    if (changes) commit(worktree, changes);
    await workspace.prepare(worktree, context);
    workspace.connectHooks(worktree);
    return worktree;
  };
  const runs = () => readFileSync(join(notes, 'runs'), 'utf8').length;
  const folder = join(stateDir, 'prepared');
  const kept = async () => {
    await warm.restock();
    return readdirSync(folder).map((id) => join(folder, id));
  };
  return { ticket, runs, steps, kept, context, workspace, personPushes, notes, folder };
}

test("tickets and their checks share one set-up, and none sees another's changes", async () => {
  // As pnpm does, it links a file from a store.
  const { ticket, runs, context, workspace, notes, kept } = await repository(
    `${INSTALL}; ln $NOTES/stored node_modules`,
  );
  write(notes, { stored: 'as installed' });
  const [first, second] = await Promise.all([ticket('first'), ticket('second', { 'a.txt': 'two', 'new/file': '' })]);
  write(first.dir, { [LIB]: 'patched', 'node_modules/stored': 'patched', 'node_modules/more': '' });
  write(notes, { stored: 'patched in the store' });

  const tree = workspace.cleanTree(first);
  await tree.open();
  const check = `test "$(cat ${LIB})" = "v1 one" && echo by a test > ${LIB}`;
  for (const _ of [1, 2]) expect(await runCheck(context, tree, await first.head(), check)).toBeNull();

  const [prepared] = await kept();
  const spare = statSync(join(prepared, 'spare-1', LIB)).ino;
  const third = await ticket('third');
  expect(statSync(join(third.dir, LIB)).ino).toBe(spare);
  for (const other of [second, third]) {
    expect([LIB, 'node_modules/stored', 'node_modules/more'].map((path) => read(other, path))).toEqual([
      'v1 one',
      'as installed',
      null,
    ]);
    expect(await other.uncommitted()).toEqual([]);
  }
  expect(runs()).toBe(1);
});

test.each([
  ['package-lock.json', 'theirs one'],
  ['schema', 'v1 theirs '],
])('a branch that changes %s is set up by itself, and its result is never handed out', async (path, installed) => {
  const { ticket, runs, steps, workspace } = await repository(INSTALL);
  const own = await ticket('own', { [path]: 'theirs ' });
  expect(read(own, LIB)).toBe(installed);
  expect(steps).toContain(`Setting up from scratch, because ${path} differs from main`);
  await own.push('own');
  expect(read(await ticket('on-top', undefined, 'own'), LIB)).toBe(installed);
  expect(read(await ticket('other'), LIB)).toBe('v1 one');
  expect(runs()).toBe(3);
  expect(await workspace.remove('own')).toBe(true);
});

test("the base's screenshots get the base's dependencies, and a base that moves is prepared only if that matters", async () => {
  const { ticket, runs, context, workspace, personPushes } = await repository(INSTALL);
  const worktree = await ticket('fix');
  commit(worktree, { 'package-lock.json': 'v2 ' });
  await workspace.prepare(worktree, context);
  await worktree.temporarily('fix', async () => {
    await worktree.checkOut(worktree.base);
    await workspace.prepare(worktree, context);
    expect([read(worktree, LIB), runs()]).toEqual(['v1 one', 2]);
  });
  await personPushes('main', { 'a.txt': 'moved' });
  expect([read(await ticket('later'), LIB), runs()]).toEqual(['v1 one', 2]);
  await personPushes('main', { schema: 'two' });
  expect([read(await ticket('latest'), LIB), read(await ticket('last'), LIB), runs()]).toEqual(['v1 two', 'v1 two', 3]);
});

test('each run of a trial gets what set-up makes of its own merge', async () => {
  const LO_CHECK_COMMAND = `test "$(cat ${LIB})" = "v1 one"`;
  const { ticket, context } = await repository(INSTALL, { LO_CHECK_COMMAND });
  const worktree = await ticket('trial');
  const pulls = [];
  for (const [index, path] of ['a.txt', 'schema'].entries()) {
    const own = await ticket(`pull-${index}`, { [path]: 'two' });
    await own.push(own.folder);
    pulls.push({ pr: index + 1, branch: own.folder, head: await own.head(), below: null, caveats: 0, lines: 1 });
  }
  const journal = { ...context.journal, checkResult: () => undefined, saveCheckResult() {} };
  const job = { kind: 'trial', base: await worktree.head(), pulls, digest: '' } as const;
  const { check } = await runTrial({ ...context, journal }, worktree, job);
  expect(check).toMatchObject({ state: 'failed', prs: [2], passing: [1] });
});

test("the base is not checked with a ticket's patch to a dependency, though the lockfile is the same", async () => {
  const { ticket, context, workspace } = await repository(`${INSTALL}; [ ! -e lib.patch ] || cp lib.patch ${LIB}`);
  const worktree = await ticket('patch', { 'lib.patch': 'patched' });
  const tree = workspace.cleanTree(worktree);
  await tree.open();
  const head = await worktree.head();
  expect(await runCheck(context, tree, head, `grep patched ${LIB}`)).toBeNull();
  expect(await runCheck(context, tree, await tree.mergeBase(head), `grep v1 ${LIB}`)).toBeNull();
});

test('a tree with dependencies that the prepared workspace would not replace is set up by itself', async () => {
  const nested = 'app/node_modules/lib';
  const { ticket, context, workspace, personPushes } = await repository(
    `rm -rf app/node_modules; ${INSTALL}; if grep v2 ${LIB}; then mkdir app/node_modules; touch ${nested}; fi`,
  );
  await personPushes('main', { 'app/package.json': '{}' });
  const worktree = await ticket('fix', { 'package-lock.json': 'v2 ' });
  expect(read(worktree, nested)).toBe('');
  await worktree.checkOut(worktree.base);
  await workspace.prepare(worktree, context);
  expect([read(worktree, LIB), read(worktree, nested)]).toEqual(['v1 one', null]);
});

test.each([
  ['mkdir .venv; echo "#!$PWD/.venv/python" > .venv/pip', {}, '.venv/pip holds the path'],
  [
    'mkdir .venv; { head -c 1048570 /dev/zero; basename "$PWD" | sed "s,^,/,"; } > .venv/big',
    {},
    '.venv/big holds the path',
  ],
  [`${INSTALL}; git config core.hooksPath "$PWD/hooks"`, {}, '.git/hooks-path holds the path'],
  [`${INSTALL}; git rev-parse HEAD > node_modules/version`, {}, 'node_modules/version holds the commit'],
  [`${INSTALL}; ln -s ../../shared node_modules/shared`, {}, 'node_modules/shared links to a path outside'],
  [`${INSTALL}; mkdir dist; cp a.txt dist`, {}, 'set-up makes dist'],
  ['true', {}, 'set-up installs nothing'],
  [INSTALL, { LO_WARM_GB: '0.000001' }, 'LO_WARM_GB and the disk leave'],
  [`test "$PLACE" != base && ${INSTALL}`, {}, 'the base could not be prepared'],
])('`%s` is tried once, and then runs in each tree', async (command, settings, reason) => {
  const { ticket, runs, steps, kept } = await repository(command, settings);
  await ticket('first');
  await ticket('second');
  expect([runs(), steps.at(-1)]).toEqual([3, expect.stringContaining(reason)]);
  expect((await kept()).map((path) => readdirSync(path))).toEqual([['record.json']]);
});

test.each([{ LO_WARM_GB: '0' }, { LO_WARM_ANY_SETUP: '0' }])('with %j nothing is prepared', async (settings) => {
  const { ticket, runs, folder } = await repository(INSTALL, settings);
  await ticket('first');
  expect([runs(), existsSync(folder)]).toEqual([1, false]);
});

test.each(['spare-1', 'original'])(
  'a changed %s is not handed out, and what a killed worker left is deleted',
  async (copy) => {
    const { ticket, kept, folder } = await repository(INSTALL);
    await ticket('first');
    const [prepared] = await kept();
    if (copy === 'original')
      for (const spare of ['spare-1', 'spare-2']) rmSync(join(prepared, spare), { recursive: true });
    write(prepared, { [`${copy}/${LIB}`]: 'damaged' });
    write(folder, { 'unfinished-99999999-a/half': '', 'broken/record.json': '{' });
    expect(read(await ticket('second'), LIB)).toBe('v1 one');
    expect(await kept()).toEqual([]);
  },
);

const HOOK = `printf '#!/bin/sh\\npwd -P >> ignored\\n' > $HOOKS/pre-commit; chmod +x $HOOKS/pre-commit`;
const HUSKY = `HOOKS=.husky/_; git config core.hooksPath $HOOKS; mkdir -p $HOOKS; ${HOOK}`;

test.for([
  ['husky', HUSKY, {}],
  ['.git/hooks', `HOOKS=.git/hooks; mkdir -p $HOOKS; ${HOOK}`, {}],
  [
    'husky in the sandbox',
    `${HUSKY}; mkdir -p "$CARGO_HOME"; touch "$CARGO_HOME/crate"`,
    { LO_SANDBOX: '1', LO_WARM_ANY_SETUP: '0' },
  ],
] as const)('the hooks that set-up installs run in a warm worktree: %s', async ([, hooks, settings], { skip }) => {
  const isSandboxed = 'LO_SANDBOX' in settings;
  skip(isSandboxed && !hasSandbox);
  const { ticket, runs } = await repository(`${INSTALL}; ${hooks}`, settings);
  await ticket('first');
  const worktree = await ticket('second', { 'a.txt': 'two' });
  expect(await worktree.uncommitted()).toEqual([]);
  commit(worktree, { 'b.txt': 'new' });
  expect([runs(), read(worktree, 'ignored')]).toEqual([1, expect.stringMatching(/worktrees\/second\n$/)]);
  expect(read(worktree, '.git/packages/cargo_home/crate')).toBe(isSandboxed ? '' : null);
});
