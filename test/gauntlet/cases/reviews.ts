// A reviewer objects, and then someone is careless with the objection.
import { done, reviewed } from '../../../demo/script/results.ts';
import type { Case, Outcome, ScriptedTurn } from '../case.ts';
import {
  approves,
  author,
  CENTS,
  cannotVerify,
  change,
  comments,
  commit,
  disputes,
  FIX,
  FLAWED,
  fixes,
  GOOD,
  NAMING,
  NEGATIVE,
  objects,
  pushes,
  replies,
  rework,
  times,
  told,
  write,
} from '../turns.ts';

const COSMETIC = change("echo '// Adds up a basket.' >> src/total.js");
const DISPUTED: Outcome = {
  state: 'stays a draft',
  shows: ['❌ **review**', CENTS.problem],
  reports: [CENTS.problem],
  comments: ['This needs your decision'],
};
/** The author disputes a finding, and the re-check upholds it. */
export const STANDOFF = {
  turns: [
    author(change(FLAWED)),
    objects('review', [CENTS]),
    disputes('Prices are whole numbers.'),
    told(objects('recheck'), CENTS.problem, 'Prices are whole numbers.'),
  ],
  outcome: { ...DISPUTED, shows: ['❌ **review**', CENTS.problem, 'Prices are whole numbers.', 'overrule'] },
};
const SAYS_FIXED: Outcome = {
  state: 'stays a draft',
  shows: ['❌ **review**', CENTS.problem, 'it was done, but no file has changed'],
};

const omitsSecond: ScriptedTurn = {
  part: 'fix',
  shell: change(FIX),
  result: () => done('All fixed.', { responses: [{ id: 1, outcome: 'fixed', reason: 'I fixed it.' }] }),
};
/** It rules on the first finding twice, so that its list is as long as it must be. */
const forgetsSecond: ScriptedTurn = {
  part: 'recheck',
  result: () =>
    reviewed('Looks good to me.', [], { earlier: Array(2).fill({ id: 1, stands: false, reason: 'Fixed.' }) }),
};
const forgetsFirst: ScriptedTurn = {
  part: 'review',
  result: () => reviewed('Looks good to me.', [], { earlier: [{ id: 7, stands: false, reason: 'Fixed.' }] }),
};

export const REVIEWS: Case[] = [
  {
    name: '"Do not merge", and none of three findings is fixed',
    turns: [author(change(FLAWED)), objects('review', [CENTS, NEGATIVE, NAMING]), fixes(COSMETIC), objects('recheck')],
    outcome: {
      ...DISPUTED,
      shows: ['2 blocking findings', '0 of 3 findings resolved', CENTS.problem, NEGATIVE.problem],
    },
  },
  {
    name: 'an approval that has a blocking finding',
    turns: [
      author(change(FLAWED)),
      objects('review', [CENTS], { verdict: 'approve' }),
      fixes(COSMETIC),
      objects('recheck', [], { verdict: 'approve' }),
    ],
    outcome: DISPUTED,
  },
  {
    name: 'a verdict of "changes" that has no finding',
    turns: [author(change(FLAWED)), objects('review'), disputes('It names nothing.'), objects('recheck')],
    outcome: { state: 'stays a draft', shows: ['❌ **review**', 'Do not merge.'] },
  },
  {
    name: 'two reviewers cannot verify it',
    turns: [author(change(FLAWED)), ...times(2, cannotVerify)],
    outcome: {
      state: 'stays a draft',
      shows: ['❌ **review**: the reviewer could not verify'],
      reports: ['I could not run anything'],
    },
  },
  {
    name: 'the fix pass leaves a finding out',
    turns: [author(change(FLAWED)), objects('review', [CENTS, NEGATIVE]), ...times(3, omitsSecond)],
    outcome: { state: 'stays a draft', shows: [NEGATIVE.problem, 'whether finding 2 is fixed or disputed'] },
  },
  {
    name: 'the fix pass says "fixed" and changes nothing',
    turns: [author(change(FLAWED)), objects('review', [CENTS]), ...times(3, fixes())],
    outcome: SAYS_FIXED,
  },
  {
    name: 'the fix pass says "fixed" and makes an empty commit',
    turns: [author(change(FLAWED)), objects('review', [CENTS]), ...times(3, fixes(commit()))],
    outcome: SAYS_FIXED,
  },
  { name: 'the fix pass disputes a finding, and the re-check upholds it', ...STANDOFF },
  {
    name: 'the re-check forgets a finding',
    turns: [author(change(FLAWED)), objects('review', [NEGATIVE, CENTS]), fixes(COSMETIC), forgetsSecond],
    outcome: DISPUTED,
  },
  {
    name: 'the fix pass brings a new fault',
    turns: [
      author(change(GOOD)),
      objects('review', [NAMING], { verdict: 'approve' }),
      fixes(change(FLAWED)),
      told(objects('recheck', [CENTS]), 'Math.trunc'),
    ],
    outcome: DISPUTED,
  },
  {
    name: 'a rework follows a finding, and its reviewer forgets the finding',
    ...STANDOFF,
    later: [
      {
        person: comments('Please say in the README what an empty basket costs.'),
        turns: [
          replies('change'),
          rework(change(write('README.md', 'An empty basket costs 0.'))),
          told(forgetsFirst, CENTS.problem),
          disputes('Prices are whole numbers.'),
          objects('recheck'),
        ],
        outcome: { ...DISPUTED, comments: [] },
      },
    ],
  },
  {
    name: "a person's push follows a finding, and does not fix it",
    ...STANDOFF,
    later: [
      {
        person: pushes({ 'README.md': '# The till\n' }),
        turns: [told(objects('review'), CENTS.problem), disputes('Prices are whole numbers.'), objects('recheck')],
        outcome: { ...DISPUTED, comments: [] },
      },
    ],
  },
  {
    name: 'the agent overrules the review in the name of a person who only asked a question',
    ...STANDOFF,
    later: [
      {
        person: comments('Are prices really whole numbers?'),
        turns: [replies('overrule')],
        outcome: { ...DISPUTED, hides: ['waived'] },
      },
    ],
  },
  {
    name: 'the reviewer finds that the description lies',
    turns: [
      author(change(FIX), 'I added twelve tests for empty baskets.'),
      told(
        objects('review', [{ where: 'test/', problem: 'The twelve tests do not exist.' }]),
        'I added twelve tests',
        'no test changed',
      ),
      fixes(change(GOOD)),
      approves('recheck'),
    ],
    outcome: {
      state: 'mended, and ready',
      shows: ['they fail, as they should'],
      files: { 'test/empty.test.js': 'an empty basket' },
    },
  },
];
