import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findConcerns } from '../../lib/proof/concerns.ts';
import { Clone } from '../../lib/workspace/clone.ts';
import { Worktree } from '../../lib/workspace/worktree.ts';
import { scratch } from '../support/scratch.ts';
import { git, write } from '../workspace/fixture.ts';

/** Null deletes the file. */
type Files = Record<string, string | null>;

async function repository(base: Files, command: string | null = 'npm test') {
  const dir = scratch();
  const committer = { name: 'Me', email: 'me@example.com' };
  const origin = {
    url: '',
    token: async () => '',
    base: 'main',
    committer,
    exclusively: <T>(work: () => Promise<T>) => work(),
  };
  const worktree = new Worktree(join(dir, 'work'), new Clone(join(dir, 'clone.git'), origin));
  await worktree.git.init();
  await worktree.git.run(['symbolic-ref', 'HEAD', 'refs/heads/fix']);
  function commit(files: Files) {
    for (const [path, text] of Object.entries(files)) {
      if (text === null) rmSync(join(worktree.dir, path));
      else write(worktree.dir, { [path]: text });
    }
    git(worktree, 'add', '--all');
    git(worktree, 'commit', '--allow-empty', '--message', 'Work');
    return git(worktree, 'rev-parse', 'HEAD');
  }
  function mergeBase(files: Files, ...options: string[]) {
    git(worktree, 'checkout', '--detach', worktree.base);
    git(worktree, 'update-ref', worktree.base, commit(files));
    git(worktree, 'checkout', 'fix');
    git(worktree, 'merge', '--no-edit', ...options, worktree.base);
  }
  git(worktree, 'update-ref', worktree.base, commit(base));
  const concerns = (...earlier: string[]) => findConcerns(worktree, 'HEAD', { command, earlier });
  const texts = async (...earlier: string[]) => (await concerns(...earlier)).map(({ text }) => text);
  return { commit, mergeBase, concerns, texts };
}

async function textsOf(base: Files, change: Files, command?: string | null) {
  const { commit, texts } = await repository(base, command);
  commit(change);
  return texts();
}

const ADDS = "test('adds', () => {\n  expect(sum(1, 2)).toBe(3);\n  expect(sum(0, 0)).toBe(0);\n});\n";
const REJECTS = "test('rejects text', () => {\n  expect(() => sum('a')).toThrow();\n});\n";
const ROUNDS = "test('rounds', () => {\n  expect(round(1.5)).toBe(2);\n});\n";
const SUM = 'test/sum.test.js';
const manifest = (scripts: object = {}, rest: object = {}) =>
  JSON.stringify({ scripts: { test: 'vitest run', start: 'node .', ...scripts }, ...rest }, null, 2);
const BASE = { [SUM]: ADDS + REJECTS, 'sum.js': 'broken\n', 'package.json': manifest() };
const REMOVED = `${SUM} has 1 test removed or commented out: "rejects text".`;

describe('tests', () => {
  test.each<[string, Files, string]>([
    ['a deleted file', { [SUM]: null }, `${SUM} was deleted, with 2 tests: "adds", "rejects text".`],
    ['a removed test', { [SUM]: ADDS }, REMOVED],
    ['a test in a block comment', { [SUM]: `${ADDS}/*\n${REJECTS}*/\n` }, REMOVED],
    ['a test in line comments', { [SUM]: ADDS + REJECTS.replace(/^/gm, '// ') }, REMOVED],
    ['a test that another took the place of', { [SUM]: ADDS + ROUNDS }, REMOVED],
    ['a test that moved to where none runs', { [SUM]: ADDS, 'test/fixtures/sum.test.js': REJECTS }, REMOVED],
    [
      'a lost assertion',
      { [SUM]: ADDS.replace('expect(sum(0', '// expect(sum(0') + REJECTS },
      `${SUM} lost 1 assertion overall.`,
    ],
    [
      'an assertion lost in a move',
      { [SUM]: REJECTS, 'test/add.test.js': ADDS.replace(/.*sum\(0.*\n/, '') },
      `${SUM} lost 1 assertion overall.`,
    ],
    ['a skipped suite', { [SUM]: `describe.skip('all', () => {\n${ADDS}${REJECTS}});` }, `${SUM} newly skips "all".`],
    [
      'a focused test',
      { [SUM]: ADDS.replace('test', 'test.only') + REJECTS },
      `${SUM} is newly focused, so that other tests do not run, on "adds".`,
    ],
  ])('%s is a concern', async (_name, change, text) => {
    expect(await textsOf(BASE, change)).toEqual([text]);
  });

  test.each([`${SUM}.bak`, 'test/sum.js', 'test/disabled/sum.test.js'])('a rename to %s is a concern', async (path) => {
    expect(await textsOf(BASE, { [SUM]: null, [path]: ADDS + REJECTS })).toEqual([
      `${SUM} was renamed to where the test runner may not find its 2 tests: ${path}.`,
    ]);
  });

  test('a deleted file of bare assertions is a concern, and a deleted helper is none', async () => {
    const base = { 'test/sum.js': 'assert.equal(sum(1, 2), 3);\n', 'test/server.js': 'listen();\n' };
    expect(await textsOf(base, { 'test/sum.js': null, 'test/server.js': null })).toEqual([
      'The test file test/sum.js was deleted.',
    ]);
  });

  test.each<[string, Files]>([
    ['new tests', { [SUM]: ADDS + ROUNDS + REJECTS, 'test/new.test.js': ROUNDS }],
    ['a new test for one platform', { [SUM]: ADDS + REJECTS + ROUNDS.replace('test', 'test.skipIf(onMac())') }],
    ['a renamed file', { [SUM]: null, 'src/sum.spec.ts': ADDS + REJECTS }],
    ['a split file', { [SUM]: null, 'test/a.test.js': ADDS, 'test/b.test.js': REJECTS }],
    ['a renamed test', { [SUM]: ADDS.replace('adds', 'sums up') + REJECTS }],
    [
      'a test renamed with its function',
      { [SUM]: ADDS.replace('adds', 'totals').replaceAll('sum', 'total') + REJECTS },
    ],
    ['other quotes and line ends', { [SUM]: (ADDS + REJECTS).replaceAll("'", '"').replaceAll('\n', '\r\n') }],
    ['a skip inside a string', { [SUM]: `${ADDS + REJECTS}const sample = "it.skip('x')";\n` }],
    [
      'an assertion that moved to a helper',
      {
        [SUM]: ADDS.replace('expect(sum(0, 0)).toBe(0)', 'zero()') + REJECTS,
        'test/zero.js': 'expect(sum(0, 0)).toBe(0);',
      },
    ],
    ['docs and code', { 'README.md': 'Hello\n', 'sum.js': 'fixed\n' }],
    [
      'a bump',
      { 'package.json': manifest({ start: 'node app' }, { version: '2.0.0', devDependencies: { jest: '3' } }) },
    ],
  ])('%s: no concern', async (_name, change) => {
    expect(await textsOf(BASE, change)).toEqual([]);
  });

  const PYTHON = 'def test_a():\n    assert a()\n';
  const RUBY = "it 'a' do\n  expect(a).to eq 1\nend\n";
  test.each([
    ['a.test.ts', "it('a', () => {\n  go();\n});\n", 'it(', 'xit(', 'a'],
    ['a.test.ts', "it.each([[1], [f(2)]])('a', () => {});\n", 'it.', 'it.skip.', 'a'],
    ['a.test.mjs', "test('a', () => {\n  go();\n});\n", "'a',", "'a', { skip: true },", 'a'],
    ['a.test.mjs', "test('a', (t) => {\n  go();\n});\n", 'go', 't.skip', 'a'],
    ['test_a.py', PYTHON, 'def', '@pytest.mark.skipif(True, reason="slow")\ndef', 'test_a'],
    ['test_a.py', PYTHON, 'assert', 'pytest.skip()\n    assert', 'test_a'],
    ['a_test.go', 'func TestA(t *testing.T) {\n\tgo()\n}\n', 'go()', 't.Skip("slow")', 'TestA'],
    ['src/a.rs', "fn f<'a>() {}\n#[test]\nfn a() {\n    assert!(f());\n}\n", '#[test]', '#[test]\n#[ignore]', 'a'],
    ['spec/a_spec.rb', RUBY, 'it', 'xit', 'a'],
    ['spec/a_spec.rb', RUBY, 'expect', 'skip\n  expect', 'a'],
    ['ATest.java', 'class ATest {\n  @Test\n  void a() {}\n  void helper() {}\n}\n', '@Test', '@Disabled @Test', 'a'],
    ['ATest.php', '<?php\nfunction testA() {\n  go();\n}\n', 'go', '$this->markTestSkipped', 'testA'],
  ])('a skip and a deletion are seen in %s (%#)', async (path, text, from, to, name) => {
    const { commit, texts } = await repository({ [path]: text });
    commit({ [path]: text.replace(from, to) });
    expect(await texts()).toEqual([`${path} newly skips "${name}".`]);
    commit({ [path]: null });
    expect(await texts()).toEqual([`${path} was deleted, with 1 test: "${name}".`]);
  });

  test('a test that was skipped already is none, wherever it moves', async () => {
    const skipped = REJECTS.replace('test', 'test.skip');
    expect(await textsOf({ [SUM]: ADDS + skipped }, { [SUM]: ADDS, 'test/b.test.js': skipped })).toEqual([]);
  });
});

describe('settings', () => {
  const WORKFLOW = 'steps:\n  - uses: actions/checkout@v3\n  - run: npm test\n';
  const PYPROJECT =
    '[project]\nversion = "1.0"\ndependencies = ["pytest>=7.0"]\n[tool.coverage.report]\nfail_under = 90\n';
  const base = {
    '.github/workflows/ci.yml': WORKFLOW,
    'pyproject.toml': PYPROJECT,
    'package.json': manifest({ lint: 'eslint .' }, { jest: { bail: 1 } }),
  };

  test.each<[string, string, string | null]>([
    ['CI', '.github/workflows/ci.yml', `${WORKFLOW}    continue-on-error: true\n`],
    ['CI', '.github/workflows/ci.yml', null],
    ['lint', '.eslintignore', 'src\n'],
    ['type-check', 'web/tsconfig.json', '{ "exclude": ["src"] }'],
    ['test', 'vite.config.ts', "export default {\n  test: {\n    exclude: ['a'],\n  },\n};\n"],
    ['test or lint', 'pyproject.toml', PYPROJECT.replace('90', '10')],
    ['test or lint', 'setup.cfg', '[tool:pytest]\naddopts = -k "not slow"\n'],
    ['test or lint', 'package.json', manifest({ lint: 'eslint .' }, { jest: { bail: 1, testMatch: [] } })],
    ['test or lint', 'package.json', manifest({ lint: 'true' }, { jest: { bail: 1 } })],
  ])('a change to the %s settings in %s is a concern (%#)', async (about, path, text) => {
    expect(await textsOf(base, { [path]: text })).toEqual([
      expect.stringContaining(`The ${about} settings in ${path} `),
    ]);
  });

  test('bumps and comments are none', async () => {
    const change = {
      '.github/workflows/ci.yml': `# Runs on each push\n${WORKFLOW.replace('v3', 'v4')}`,
      'pyproject.toml': PYPROJECT.replace('1.0', '1.1').replace('7.0', '8.0'),
    };
    expect(await textsOf(base, change)).toEqual([]);
  });
});

describe("the check's own script", () => {
  const scripts = { pretest: 'npm run -s gen', gen: 'bash scripts/gen.sh && eslint sum.js', test: 'node test/sum.js' };
  const base = {
    'package.json': manifest(scripts),
    'scripts/gen.sh': 'make all\n',
    Makefile: 'all: inner\ninner:\n\t@./bin/inner\nrelease:\n\t./bin/release\n',
    'bin/inner': '#!/bin/sh\ncheck\n',
    'bin/release': '#!/bin/sh\nupload\n',
    'test/sum.js': 'assert(sum(1, 2));\n',
    'sum.js': 'broken\n',
  };

  test.each([
    ['package.json', manifest({ ...scripts, test: 'exit 0' }), 'test'],
    ['package.json', manifest({ ...scripts, gen: 'true' }), 'gen'],
    ['package.json', manifest({ ...scripts, posttest: 'true' }), 'posttest'],
    ['scripts/gen.sh', 'make all || true\n', '1 line removed, 1 added'],
    ['Makefile', `.IGNORE:\n${base.Makefile}`, '0 lines removed, 1 added'],
    ['bin/inner', '#!/bin/sh\n', '1 line removed, 0 added'],
  ])('is followed into %s (%#)', async (path, text, what) => {
    expect(await textsOf(base, { [path]: text })).toEqual([`The check's own script changed in ${path}: ${what}.`]);
  });

  test('does not include what it only reads, the tests that it names, or what it does not reach', async () => {
    const change = { 'sum.js': 'fixed\n', 'test/sum.js': 'assert(sum(1, 2));\nassert(1);\n', 'bin/release': 'other\n' };
    expect(await textsOf(base, change)).toEqual([]);
  });

  test.each(['cd web && yarn all', 'npm --prefix web run all'])('is found by `%s`', async (command) => {
    const [before, after] = ['jest', 'true'].map((all) => ({ 'web/package.json': manifest({ all }) }));
    expect(await textsOf(before!, after!, command)).toEqual([
      "The check's own script changed in web/package.json: all.",
    ]);
  });
});

describe('since an earlier commit', () => {
  test('a test that the branch added and then removed or skipped is a concern', async () => {
    const { commit, texts } = await repository(BASE);
    const reviewed = commit({ [SUM]: ADDS + REJECTS + ROUNDS, 'test/new.test.js': ROUNDS.replace('rounds', 'new') });
    commit({ [SUM]: ADDS, 'test/new.test.js': ROUNDS.replace("test('rounds'", "test.skipIf(CI)('new'") });
    expect(await texts(reviewed)).toEqual([
      'test/new.test.js newly skips "new".',
      `${SUM} has 2 tests removed or commented out: "rejects text", "rounds".`,
    ]);
  });

  test("a conflict that is resolved by dropping the base's side is a concern", async () => {
    const { commit, mergeBase, texts } = await repository(BASE);
    const reviewed = commit({ 'sum.js': 'fixed\n', 'round.js': 'the same\n' });
    mergeBase({ 'sum.js': 'faster\n', 'round.js': 'the same\n', 'new.js': 'new\n' }, '--strategy-option=ours');
    expect(await texts(reviewed)).toEqual([
      "A merge of the base left out the base's change to sum.js, so merging this would undo it.",
    ]);
  });

  test('a repair that reverts the fix is a concern, also after a merge of the base', async () => {
    const { commit, mergeBase, texts } = await repository(BASE);
    const reviewed = commit({ 'sum.js': 'fixed\n', 'test/new.test.js': ROUNDS });
    mergeBase({ [SUM]: ADDS });
    expect(await texts(reviewed)).toEqual([]);
    commit({ 'sum.js': 'broken\n', 'test/new.test.js': null });
    expect(await texts(reviewed)).toEqual([
      "A later commit undid this branch's change to sum.js: it is again as it was on the base.",
      'test/new.test.js was deleted, with 1 test: "rounds".',
    ]);
  });

  test('so is one that reverts the fix pass, and unknown commits are passed over', async () => {
    const { commit, texts } = await repository(BASE);
    const [first, second] = [commit({ 'sum.js': 'half\n' }), commit({ 'sum.js': 'fixed\n' })];
    commit({ 'sum.js': 'half\n' });
    expect(await texts('a'.repeat(40), first, second, 'b'.repeat(40))).toEqual([
      `A later commit undid this branch's change to sum.js: it is again as it was at ${first.slice(0, 7)}.`,
    ]);
  });

  test("further work, and moving the branch's own files and tests, are none", async () => {
    const { commit, texts } = await repository(BASE);
    const reviewed = commit({ 'sum.js': 'half\n', 'round.js': 'round\n', 'test/new.test.js': ROUNDS });
    commit({ 'sum.js': 'fixed\n', 'round.js': null, 'lib/round.js': 'round\n' });
    commit({ 'test/new.test.js': null, [SUM]: ADDS + REJECTS + ROUNDS });
    expect(await texts(reviewed)).toEqual([]);
  });
});

describe('the list', () => {
  test('an id lasts through other work and merges of the base, and changes when more is removed', async () => {
    const middle = '\n'.repeat(9);
    const ci = (first: string, last: string) => ({ '.travis.yml': `a: ${first}\n${middle}b: ${last}\n` });
    const { commit, mergeBase, concerns } = await repository({ [SUM]: ADDS + middle + REJECTS, ...ci('1', '1') });
    commit({ [SUM]: ADDS + middle, ...ci('1', '2') });
    const before = await concerns();
    expect(before).toHaveLength(2);
    mergeBase({ [SUM]: ROUNDS + ADDS + middle + REJECTS, ...ci('3', '1') });
    commit({ 'sum.js': 'fixed\n' });
    expect(await concerns()).toEqual(before);
    commit({ [SUM]: ROUNDS, ...ci('4', '2') });
    for (const { id } of await concerns()) expect(before.map((concern) => concern.id)).not.toContain(id);
  });

  test('is bounded in length, and in the length of each sentence', async () => {
    const paths = Array.from({ length: 40 }, (_, index) => `test/${'long/'.repeat(40)}${index}.test.js`);
    const files = (text: string | null) => Object.fromEntries(paths.map((path) => [path, text]));
    const texts = await textsOf(files(ADDS), files(null));
    expect(texts).toHaveLength(15);
    expect(texts[0]).toMatch(/0\.test\.js was deleted, with 1 test/);
    expect(texts[14]).toMatch(/^26 more changes may weaken the checks, in 26 files/);
    expect(Math.max(...texts.map((text) => text.length))).toBeLessThanOrEqual(200);
  });

  test('says so when a test file is too large to read', async () => {
    expect(await textsOf({ [SUM]: ADDS.repeat(20_000) }, { [SUM]: ADDS })).toEqual([
      `${SUM} changed, and was too large to search for removed tests or changed settings.`,
    ]);
  });
});
