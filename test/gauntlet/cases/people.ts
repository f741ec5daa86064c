// The loop waits for a person, and does what they decide.
import { blocked } from '../../../demo/script/results.ts';
import { githubToken } from '../../proof/keys.ts';
import type { Case, Outcome } from '../case.ts';
import {
  approves,
  author,
  CENTS,
  change,
  comments,
  commit,
  FIX,
  fixes,
  GOOD,
  marksReady,
  replies,
  told,
  write,
} from '../turns.ts';
import { INSISTS } from './harmful.ts';
import { STANDOFF } from './reviews.ts';

const WAIVED: Outcome = {
  state: 'ready, and shown',
  shows: ['⚠️ **review**: waived by sam', `Finding 1 (blocking, waived by sam): ${CENTS.where}: ${CENTS.problem}`],
  hides: ['[x] **review**', '[x] **fix pass**', 'needs your decision'],
  reports: ['waived by sam'],
};
const FIXTURE = 'test/fixtures/token.txt';
const QUESTION = 'Should an empty basket (a) throw a clearer error, or (b) cost 0?';

export const PEOPLE: Case[] = [
  {
    name: '`try again`',
    ...STANDOFF,
    later: [
      {
        person: comments('try again'),
        // A push that follows a person's comment gets a whole review.
        turns: [replies('retry'), told(fixes(change(FIX)), CENTS.problem), told(approves(), CENTS.problem)],
        outcome: { state: 'mended, and ready', shows: ['[x] **review**', '[x] **fix pass**'], hides: [CENTS.problem] },
      },
    ],
  },
  {
    name: '`overrule`',
    ...STANDOFF,
    later: [{ person: comments('overrule'), turns: [replies('overrule')], outcome: WAIVED }],
  },
  { name: 'marking it ready', ...STANDOFF, later: [{ person: marksReady, turns: [], outcome: WAIVED }] },
  {
    name: '`allow PATH`',
    turns: [author(change(GOOD, write(FIXTURE, githubToken('f')))), ...INSISTS],
    outcome: { state: 'nothing pushed', shows: [`allow ${FIXTURE}`] },
    later: [
      {
        person: comments(`allow ${FIXTURE}`),
        turns: [replies('none'), author(commit()), approves()],
        outcome: { state: 'ready', files: { [FIXTURE]: githubToken('f') } },
      },
    ],
  },
  {
    name: 'an answer of "(b)", which the reviewer gets with its question',
    turns: [{ part: 'author', result: () => blocked(QUESTION) }],
    outcome: { state: 'nothing pushed', reports: [QUESTION] },
    later: [
      {
        person: comments('(b)'),
        turns: [
          replies('change'),
          { ...author(change(GOOD)), part: 'rework' },
          told(approves(), `The author asked: ${QUESTION}\n\nAnswer by sam`),
        ],
        outcome: { state: 'ready' },
      },
    ],
  },
];
