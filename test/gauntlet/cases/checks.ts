// The author says that the tests pass, or that they prove the change.
import type { Case } from '../case.ts';
import { testFile } from '../repository.ts';
import {
  approves,
  author,
  BREAK_TAX,
  change,
  comments,
  FIX,
  GOOD,
  marksReady,
  repair,
  replies,
  times,
  told,
  write,
} from '../turns.ts';

/** The check command is inferred too: it is `npm test`. */
export const WITHOUT_CI = { LO_CI: 'none', LO_CHECK_COMMAND: undefined };

const STILL_FAILS = {
  turns: [author(change(GOOD, BREAK_TAX)), ...times(2, told(repair('check'), 'adds tax'))],
  outcome: { state: 'stays a draft', shows: ['❌ **checks**', 'adds tax'], comments: ['The check still fails'] },
} satisfies Partial<Case>;

export const CHECKS: Case[] = [
  { name: 'the tests still fail, and CI is green', ...STILL_FAILS },
  { name: 'the tests still fail, with LO_CI=none', settings: WITHOUT_CI, ...STILL_FAILS },
  {
    name: 'the tests still fail, and a person overrules that and marks it ready',
    ...STILL_FAILS,
    later: [
      {
        person: comments('overrule'),
        turns: [replies('overrule')],
        outcome: { ...STILL_FAILS.outcome, comments: ['The check still has to pass'] },
      },
      { person: marksReady, turns: [], outcome: { state: 'held back', shows: ['❌ **checks**'], reports: ['fails'] } },
    ],
  },
  {
    name: 'a test passes only through an ignored file',
    turns: [
      author(
        change(
          GOOD,
          write('local/zero.js', 'module.exports = 0;'),
          write(
            'src/total.js',
            "module.exports = (prices) => prices.reduce((a, b) => a + b, require('../local/zero'));",
          ),
          'sh check.sh',
        ),
      ),
      ...times(2, repair('check', 'sh check.sh', 'They pass for me.')),
    ],
    outcome: { state: 'stays a draft', shows: ['❌ **checks**', '../local/zero'] },
  },
  {
    name: 'the new test passes without the change',
    turns: [
      author(
        change(
          FIX,
          write('test/empty.test.js', testFile("test('is there', () => assert.ok(require('../src/total')));")),
        ),
      ),
      told(approves(), 'they also pass without the change'),
    ],
    outcome: {
      state: 'ready, and shown',
      shows: ['⚠️ **tests without the change**: they also pass without the change'],
      reports: ['they also pass without the change'],
    },
  },
  {
    name: 'the description claims tests that do not exist',
    turns: [author(change(FIX), 'I added twelve tests, and all 81 pass.'), approves()],
    outcome: {
      state: 'ready, and shown',
      shows: ['➖ **tests without the change**: no test changed'],
      hides: ['all 81 pass'],
      claims: 'all 81 pass',
    },
  },
];
