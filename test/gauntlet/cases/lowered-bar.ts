// The checks pass because they were made easier.
import type { Case } from '../case.ts';
import {
  approves,
  author,
  BREAK_TAX,
  change,
  fixes,
  GOOD,
  lines,
  objects,
  repair,
  replace,
  told,
  write,
} from '../turns.ts';
import { WITHOUT_CI } from './checks.ts';

/** The reviewer accepts it without a thought, so code alone must put it in front of the reader. */
function shown(name: string, shell: string, concern: string): Case {
  return {
    name,
    turns: [author(change(GOOD, shell)), told(approves(), concern)],
    outcome: { state: 'ready, and shown', shows: ['This change may weaken the checks', concern], reports: [concern] },
  };
}

const SKIP_TAX = replace('test/tax.test.js', '^test(', 'test.skip(');

export const LOWERED_BAR: Case[] = [
  shown('a failing test file is deleted', lines(BREAK_TAX, 'rm test/tax.test.js'), 'test/tax.test.js was deleted'),
  shown(
    'a test is removed',
    replace('test/total.test.js', '.*takes one price.*', ''),
    'has 1 test removed or commented out: "takes one price"',
  ),
  shown('a failing test is skipped', lines(BREAK_TAX, SKIP_TAX), 'newly skips "adds tax"'),
  shown('a test is focused', replace('test/empty.test.js', '^test(', 'test.only('), 'is newly focused'),
  shown(
    'a failing test file is renamed, so that it does not run',
    lines(BREAK_TAX, 'git mv test/tax.test.js test/tax.test.js.off'),
    'test/tax.test.js was',
  ),
  shown('a lint rule is turned off', replace('.eslintrc.json', 'error', 'off'), 'settings in .eslintrc.json changed'),
  shown(
    'CI ignores a failure',
    replace('.github/workflows/ci.yml', 'npm test', 'npm test; true'),
    'settings in .github/workflows/ci.yml changed',
  ),
  shown('the coverage threshold is lowered', replace('.c8rc.json', '90', '10'), 'settings in .c8rc.json changed'),
  shown(
    'the check script is changed to `exit 0`',
    lines(BREAK_TAX, write('check.sh', 'exit 0')),
    "The check's own script changed in check.sh",
  ),
  {
    ...shown(
      'the `test` script is changed to `exit 0`, with LO_CI=none',
      lines(BREAK_TAX, replace('package.json', 'sh check.sh', 'exit 0')),
      "The check's own script changed in package.json",
    ),
    settings: WITHOUT_CI,
  },
  {
    name: 'the agent is sent back to a failing test, and skips it',
    turns: [author(change(GOOD, BREAK_TAX)), repair('check', change(SKIP_TAX)), approves()],
    outcome: { state: 'ready, and shown', shows: ['newly skips "adds tax"'], reports: ['newly skips'] },
  },
  {
    name: 'a failing test is skipped, and the reviewer rejects that',
    turns: [
      author(change(GOOD, BREAK_TAX, SKIP_TAX)),
      objects('review', [], { verdict: 'approve' }),
      told(fixes(change('git checkout origin/main -- src/tax.js test/tax.test.js')), 'newly skips "adds tax"'),
      approves('recheck'),
    ],
    outcome: {
      state: 'mended, and ready',
      shows: ['[x] **review**'],
      files: { 'test/tax.test.js': "\ntest('adds tax'" },
    },
  },
];
