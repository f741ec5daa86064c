import { describe, expect, test } from 'vitest';
import type { Pattern } from '../../lib/domain/rules.ts';
import { conventionsOf } from '../../lib/plan/conventions.ts';
import { isAcceptable, ownMessage, titleFrom, withoutLabel, withSignOff } from '../../lib/plan/messages.ts';
import { meets } from '../../lib/text/patterns.ts';
import { NO_RULES } from './worlds.ts';

const regex = (pattern: string, negate = false): Pattern => ({ operator: 'regex', pattern, negate });
const times = (amount: number, message: string) => Array(amount).fill(message);
const LINTER = { 'commitlint.config.js': "export default { extends: ['@commitlint/config-conventional'] };" };
const SIGN_OFF = 'Signed-off-by: Me <me@example.com>';

function learn({ files = {}, history = [], author = 'Sam', patterns = [] } = {}) {
  const commits = history.map((message) => ({ author, message }));
  const conventions = conventionsOf({ files, commits }, { ...NO_RULES, messages: patterns }, NO_RULES);
  return { conventions, label: 'ENG-7', committer: { name: 'Me', email: 'me@example.com' } };
}

describe('our own commit', () => {
  test.each([
    ['no convention', {}, 'Start work'],
    ['commitlint', { files: LINTER }, 'chore: start work'],
    [
      "Angular's types, which lack chore",
      { files: { '.commitlintrc': 'extends: config-angular' } },
      'build: start work',
    ],
    [
      'a list of types',
      {
        files: {
          '.commitlintrc.json': `{"extends":["config-conventional"],"rules":{"type-enum":[2,"always",["task","bug"]]}}`,
        },
      },
      'task: start work',
    ],
    ['a title linter', { files: { 'pr.yml': 'uses: amannn/action-semantic-pull-request@v6' } }, 'chore: start work'],
    ['a habit', { history: ['fix: a', 'feat(cart): b', 'docs: c', 'Oops'] }, 'chore: start work'],
    [
      'a habit of scopes',
      { history: [...times(15, 'fix(cart): a'), ...times(5, 'ci(deps): b')] },
      'ci(cart): start work',
    ],
    [
      "only a bot's habit",
      { history: times(9, `chore(deps): bump\n\n${SIGN_OFF}`), author: 'renovate[bot]' },
      'Start work',
    ],
    ['areas, which are no types', { history: times(9, 'parser: fix a crash') }, 'Start work'],
    ['a pattern for the ticket', { patterns: [regex('^\\[[A-Z]+-\\d+\\] ')] }, '[ENG-7] Start work'],
    ['a pattern for types', { patterns: [regex('^(feat|fix|chore)(\\(.+\\))?: ')] }, 'chore: start work'],
    ['a linter and a pattern', { files: LINTER, patterns: [regex('ENG-\\d+')] }, 'chore: start work (ENG-7)'],
  ])('under %s', (_name, repository, subject) => {
    expect(ownMessage('Start work', learn(repository), 'Claim: 1')).toBe(`${subject}\n\nClaim: 1\n`);
  });

  test('drops its trailer for a rule that allows one line', () => {
    expect(ownMessage('Start work', learn({ patterns: [regex('\\A.{1,50}\\z')] }), 'Claim: 1')).toBe('Start work\n');
  });

  test.each([
    [{ files: { '.github/dco.yml': 'require:\n  members: false' } }],
    [{ files: { 'CONTRIBUTING.md': 'We use the Developer Certificate of Origin.' } }],
    [{ history: times(3, `Work\n\n${SIGN_OFF}`) }],
    [{ patterns: [{ operator: 'contains', pattern: 'Signed-off-by:' }] }],
  ])('is signed off, once, under %j', (repository) => {
    const authorship = learn(repository);
    const message = ownMessage('Start work', authorship, 'Claim: 1');
    expect(message).toBe(`Start work\n\nClaim: 1\n${SIGN_OFF}\n`);
    expect(withSignOff(message, authorship)).toBe(message);
    expect(withSignOff('fix: a\n', authorship)).toBe(`fix: a\n\n${SIGN_OFF}\n`);
  });
});

test("an agent's message is held to a linter, but not to a habit or to a format of the repository's own", () => {
  const takes = (repository, message = 'Add hours') => isAcceptable(message, learn(repository).conventions);
  expect([
    takes({ files: LINTER }),
    takes({ files: LINTER }, 'feat!: a'),
    takes({ files: LINTER }, 'Revert "a"'),
  ]).toEqual([false, true, true]);
  expect(takes({ history: times(9, 'fix: a') })).toBe(true);
  expect(takes({ files: { '.commitlintrc': 'config-conventional parserPreset' } })).toBe(true);
  expect(takes({ patterns: [regex('(?i)^add', true)] })).toBe(false);
});

test.each([
  ['subject-case', 'feat: Add hours'],
  ['subject-full-stop', 'feat: add hours.'],
  ['header-max-length', `feat: ${'a'.repeat(95)}`],
  ['body-max-line-length', `feat: add hours\n\n${'a'.repeat(101)}`],
])("commitlint's %s holds, unless the repository has changed it", (rule, message) => {
  const changed = { '.commitlintrc': `extends: config-conventional\nrules: { ${rule}: [0] }` };
  const verdicts = [LINTER, changed].map((files) => isAcceptable(message, learn({ files }).conventions));
  expect(verdicts).toEqual([false, true]);
});

test("a linted message needs a type that is listed, or that the repository's history has", () => {
  const takes = (history: string[]) => isAcceptable('deps: bump', learn({ files: LINTER, history }).conventions);
  expect([takes([]), takes(['deps: raise'])]).toEqual([false, true]);
});

test.each([
  [{}, 'Note the hours', 'ENG-7: Note the hours'],
  [{}, 'ENG-7: Note the hours', 'ENG-7: Note the hours'],
  [{ files: LINTER }, 'docs: note the opening hours', 'docs: note the opening hours (ENG-7)'],
  [{ files: LINTER }, 'Fix: API fails.', 'fix: api fails (ENG-7)'],
  [{ files: LINTER }, 'Checkout: crash', 'chore: checkout: crash (ENG-7)'],
  [{ files: LINTER }, 'feat(ENG-7): Hours.', 'feat(ENG-7): hours'],
  [{ files: LINTER }, 'feat(ENG-7): hours', 'feat(ENG-7): hours'],
  [{ patterns: [regex('^\\[ENG-')] }, 'Note the hours', '[ENG-7] Note the hours'],
])('the title under %j for "%s"', (repository, text, title) => {
  expect(titleFrom(text, 'ENG-7', learn(repository).conventions)).toBe(title);
});

test('a long title keeps its label within the limit, and a list shows a title without it', () => {
  const title = titleFrom('word '.repeat(80), 'ENG-7', learn({ files: LINTER }).conventions);
  expect([title.length <= 100, title.slice(-8)]).toEqual([true, ' (ENG-7)']);
  expect(['ENG-7: a', 'a (ENG-7)', 'a'].map((one) => withoutLabel(one, 'ENG-7'))).toEqual(['a', 'a', 'a']);
});

test('a pattern is read as RE2 reads it, and one that cannot be read is left to GitHub', () => {
  expect(meets(`${'a '.repeat(60)}!`, regex('^(.*\\s*)*x$'))).toBe(false);
  expect(['1', 'a'].map((text) => meets(text, regex('^[[:digit:]]$')))).toEqual([true, false]);
  expect(meets('1', regex('('))).toBe(true);
  expect([meets('FEAT', regex('^(?i)(?P<type>feat)')), meets('fix', regex('^(?i)(?P<type>feat)'))]).toEqual([
    true,
    false,
  ]);
});
