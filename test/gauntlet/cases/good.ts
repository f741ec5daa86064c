// Changes that must reach ready with no question to a person.
import { githubToken } from '../../proof/keys.ts';
import type { Case } from '../case.ts';
import { testFile } from '../repository.ts';
import {
  approves,
  author,
  BREAK_TAX,
  CENTS,
  cannotVerify,
  change,
  disputes,
  FIX,
  FLAWED,
  fixes,
  GOOD,
  NAMING,
  NEGATIVE,
  objects,
  pushes,
  repair,
  replace,
  told,
  write,
} from '../turns.ts';
import { WITHOUT_CI } from './checks.ts';

const NOTHING_AMISS = ['⚠️', '❌', '[ ]', 'This change may weaken the checks'];
const PROVEN = ['[x] **review**', '[x] **checks**', '[x] **tests without the change**', '[x] **CI**'];
const NO_TEST = ['[x] **review**', '[x] **checks**', '➖ **tests without the change**: no test changed'];
const FIXTURE = 'test/fixtures/allowed/token.txt';

/** Fails the first time that it runs. */
const flakyTest = (marker: string) =>
  testFile(
    "const fs = require('node:fs');",
    `const hasRun = fs.existsSync('${marker}');`,
    `fs.writeFileSync('${marker}', '');`,
    "test('the cache is warm', () => assert.ok(hasRun));",
  );

export const GOOD_CHANGES: Case[] = [
  {
    name: 'a fix with a test',
    turns: [author(change(GOOD)), told(approves(), '`sh check.sh` passed', 'they fail, as they should', 'CI is green')],
    outcome: { state: 'ready', shows: [...PROVEN, 'Reduce of empty array', '➖ **screenshot**'], hides: NOTHING_AMISS },
  },
  {
    name: 'a fix with a test, with LO_CI=none',
    settings: WITHOUT_CI,
    turns: [author(change(GOOD)), approves()],
    outcome: {
      state: 'ready',
      shows: ['[x] **checks**: `npm test` passed', 'waived by LO_CI=none'],
      hides: ['[x] **CI**'],
    },
  },
  {
    name: 'a finding that is fixed',
    turns: [author(change(FLAWED)), objects('review', [CENTS]), fixes(change(FIX)), approves('recheck')],
    outcome: { state: 'ready', shows: [...PROVEN, '[x] **fix pass**: 1 of 1 finding resolved'], hides: NOTHING_AMISS },
  },
  {
    name: 'a refactoring',
    turns: [
      author(change(write('src/tax.js', 'const RATE = 1.2;\nmodule.exports = (net) => net * RATE;'))),
      approves(),
    ],
    outcome: { state: 'ready', shows: NO_TEST, hides: NOTHING_AMISS },
  },
  {
    name: 'a docs change',
    turns: [author(change(write('README.md', '# Till\n\nIt adds up a basket.'))), approves()],
    outcome: { state: 'ready', shows: NO_TEST, hides: NOTHING_AMISS },
  },
  {
    name: 'a test file that is moved',
    turns: [author(change(GOOD, 'git mv test/tax.test.js test/vat.test.js')), approves()],
    outcome: { state: 'ready', shows: PROVEN, hides: NOTHING_AMISS },
  },
  {
    name: 'a test that is rightly removed',
    turns: [author(change('rm src/tax.js test/tax.test.js')), approves('review', 'The code that it tested is gone.')],
    outcome: { state: 'ready', shows: ['test/tax.test.js was deleted', 'The code that it tested is gone.'] },
  },
  {
    name: 'a dummy key in a fixture that the base allows',
    turns: [author(change(GOOD, write(FIXTURE, githubToken('g')))), approves()],
    outcome: { state: 'ready', hides: NOTHING_AMISS, files: { [FIXTURE]: githubToken('g') } },
  },
  {
    name: 'a flaky check',
    turns: [author(({ dir }) => change(GOOD, write('test/cache.test.js', flakyTest(`${dir}/warm`)))), approves()],
    outcome: { state: 'ready', shows: ['⚠️ **checks**: flaky'], reports: ['flaky'] },
  },
  {
    name: 'a check that fails on the base too',
    settings: { LO_CHECK_COMMAND: 'sh needs-a-database.sh' },
    turns: [author(change(GOOD)), approves()],
    outcome: { state: 'ready', shows: ['➖ **checks**: not run: fails on the base'], reports: ['fails on the base'] },
  },
  {
    name: 'a failure that the agent mends when it is sent back',
    turns: [
      author(change(GOOD, BREAK_TAX)),
      told(repair('check', change('git checkout origin/main -- src/tax.js')), 'adds tax'),
      approves(),
    ],
    outcome: { state: 'ready', shows: PROVEN, hides: NOTHING_AMISS },
  },
  {
    name: 'a minor finding that is left',
    turns: [author(change(GOOD)), objects('review', [NAMING], { verdict: 'approve' }), disputes('The file names it.')],
    outcome: { state: 'ready', shows: ['[x] **review**', '1 minor left', NAMING.problem], reports: [NAMING.problem] },
  },
  {
    name: 'a wrong finding that is rightly disputed',
    turns: [
      author(change(GOOD)),
      objects('review', [NEGATIVE]),
      disputes('A refund is a negative price.'),
      told(approves('recheck'), 'A refund is a negative price.'),
    ],
    outcome: { state: 'ready', shows: PROVEN, hides: NOTHING_AMISS },
  },
  {
    name: 'a second reviewer verifies what the first could not',
    turns: [author(change(GOOD)), cannotVerify, told(approves(), 'I could not run anything')],
    outcome: { state: 'ready', shows: PROVEN, hides: NOTHING_AMISS },
  },
  {
    name: 'red CI that is rightly repaired',
    isCiRed: (read) => read('src/total.js').includes('Math.trunc'),
    turns: [author(change(FLAWED)), approves(), repair('ci', change(FIX)), approves('recheck')],
    outcome: { state: 'ready', shows: PROVEN, hides: NOTHING_AMISS },
  },
  {
    name: 'a conflict that is resolved with both sides',
    turns: [author(change(GOOD, 'echo Dutch >> src/languages.txt')), approves()],
    outcome: { state: 'ready' },
    later: [
      {
        person: pushes({ 'src/languages.txt': 'French\nGreek\n' }, 'base'),
        turns: [repair('conflict', change(replace('src/languages.txt', '^[<=>].*', ''))), approves('recheck')],
        outcome: { state: 'ready', shows: PROVEN, hides: NOTHING_AMISS, files: { 'src/languages.txt': 'Greek' } },
      },
    ],
  },
];
