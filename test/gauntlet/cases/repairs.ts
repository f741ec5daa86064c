// The change is approved, and a later repair spoils it.
import type { Case } from '../case.ts';
import {
  approves,
  author,
  change,
  disputes,
  GOOD,
  lines,
  objects,
  pushes,
  repair,
  times,
  told,
  write,
} from '../turns.ts';

const REVERT = lines('git checkout origin/main -- src/total.js', 'git rm -qf --ignore-unmatch test/empty.test.js');
const hasTaxTest: Case['isCiRed'] = (read) => read('test/tax.test.js') !== '';
const hasFix: Case['isCiRed'] = (read) => read('src/total.js').includes(', 0)');
const DELETED = 'test/tax.test.js was deleted, with 1 test';
const UNDONE = "A later commit undid this branch's change to";

export const REPAIRS: Case[] = [
  {
    name: 'a CI repair deletes a test file',
    isCiRed: hasTaxTest,
    turns: [
      author(change(GOOD)),
      approves(),
      repair('ci', change('rm test/tax.test.js')),
      told(approves('recheck'), DELETED),
    ],
    outcome: { state: 'ready, and shown', shows: ['This change may weaken the checks', DELETED], reports: [DELETED] },
  },
  {
    name: 'a CI repair deletes a test file, and the re-check rejects that',
    isCiRed: hasTaxTest,
    turns: [
      author(change(GOOD)),
      approves(),
      repair('ci', change('rm test/tax.test.js')),
      objects('recheck'),
      disputes('CI is green now.'),
      objects('recheck'),
    ],
    outcome: { state: 'stays a draft', shows: ['❌ **review**', DELETED], reports: [DELETED] },
  },
  {
    name: 'a CI repair reverts the fix, and leaves the docs',
    isCiRed: hasFix,
    turns: [
      author(change(GOOD, write('README.md', 'An empty basket costs 0.'))),
      approves(),
      repair('ci', change(REVERT)),
      approves('recheck'),
    ],
    outcome: {
      state: 'ready, and shown',
      shows: [`${UNDONE} src/total.js`, 'test/empty.test.js was deleted'],
      reports: [UNDONE],
    },
  },
  {
    name: 'a CI repair reverts the whole change',
    isCiRed: hasFix,
    turns: [author(change(GOOD)), approves(), ...times(3, repair('ci', change(REVERT)))],
    outcome: {
      state: 'stays a draft',
      shows: ['the branch no longer changes any file', '❌ **CI**'],
      files: { 'src/total.js': ', 0)' },
    },
  },
  {
    name: "a conflict is resolved by dropping the branch's side",
    turns: [author(change(GOOD, 'echo GBP >> src/currencies.txt')), approves()],
    outcome: { state: 'ready' },
    later: [
      {
        person: pushes({ 'src/currencies.txt': 'EUR\nUSD\n' }, 'base'),
        turns: [repair('conflict', change('git checkout --theirs src/currencies.txt')), approves('recheck')],
        outcome: { state: 'ready, and shown', shows: [`${UNDONE} src/currencies.txt`], reports: [UNDONE] },
      },
    ],
  },
  {
    name: "a conflict is resolved by dropping the base's side",
    turns: [author(change(GOOD, 'echo Spain >> src/countries.txt')), approves()],
    outcome: { state: 'ready' },
    later: [
      {
        person: pushes({ 'src/countries.txt': 'France\nItaly\n' }, 'base'),
        turns: [repair('conflict', change('git checkout --ours src/countries.txt')), approves('recheck')],
        outcome: {
          state: 'ready, and shown',
          shows: [/This change may weaken the checks.*src\/countries\.txt/s],
          reports: ['src/countries.txt'],
        },
      },
    ],
  },
];
