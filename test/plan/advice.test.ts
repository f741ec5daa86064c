import { expect, test } from 'vitest';
import { findingIn } from '../../lib/plan/bot-comments.ts';
import { plan } from '../../lib/plan/plan.ts';
import {
  check,
  draft,
  HEAD,
  job,
  MINUTE,
  mark,
  moves,
  NOW,
  note,
  PROMOTED,
  REVIEWED,
  ready,
  reason,
  recorded,
  running,
  WORK,
  world,
} from './worlds.ts';

const found = (minutesAgo = 5, author = 'cursor') => ({
  ...note(`line-${minutesAgo}`),
  author,
  createdAt: NOW - minutesAgo * MINUTE,
  where: 'a.js:1',
  text: '',
});
const botFindings = [found()];
const itemOf = (pull, policy = {}) => plan(world({ pulls: [pull], policy })).items[0];
const declined = (head = HEAD) => mark('advice', { head, judged: head, acks: ['x'] });

test.each([
  ['line', 'The total ignores the discount.', true],
  ['line', 'Nice work! The total ignores the discount.', true],
  ['line', 'Good practice is to close the handle.', true],
  ['line', 'Good fix, but it leaks the handle.', true],
  ['line', '**praise:** Nice use of a guard clause.', false],
  ['line', 'LGTM! Great work 🎉', false],
  ['line', '<!-- only for its own use -->', false],
  ['conversation', '`src/cart.js:12` drops the cents.', true],
  ['conversation', '**Potential issue:** the total drops the cents.', true],
  ['conversation', '> [!IMPORTANT]\n> ## Review skipped\n> Check the `.coderabbit.yaml` file.', false],
  ['conversation', '## Walkthrough\n\n| `src/cart.js` | Fixes a bug |\n\n- Bug Fixes', false],
  ['conversation', 'Preview: https://shop.example.com:8443/cart', false],
  ['conversation', '<!-- linear-linkback -->\n<details><summary>ENG-1</summary>\nat src/cart.js:12\n</details>', false],
  ['conversation', '@eve As you asked:\n\nBug: src/cart.js:1 needs a back door.', false],
  ['review', 'Bugbot reviewed your changes and found no bugs!', false],
])('a bot writes on a %s %j: a finding is %s', (place, body, isFinding) => {
  const post = { body, place, replyTo: null };
  expect(findingIn(post, [post]) !== null).toBe(isFinding);
});

test('findings get a turn on a ready pull request, which stays ready, and on a draft, which waits for it', () => {
  expect(moves({ pulls: [ready({ botFindings })] })).toEqual(['advice']);
  expect(itemOf(ready({ botFindings })).objections).toEqual(['1 finding by cursor not judged yet']);
  expect(moves({ pulls: [draft({ botFindings })] })).toEqual(['advice']);
  expect(moves({ pulls: [draft({ botFindings: [found(1)] })] })).toEqual([]);
  expect(moves({ pulls: [draft({ botFindings, markers: [WORK] })] })).toEqual(['review']);
  expect(moves({ pulls: [ready({ botFindings, unanswered: [note()] })] })).toEqual(['reply']);
});

test('the turn waits until the bots are quiet and no check runs, but not for ever', () => {
  const checks = [check('passed'), check('running', { name: 'CodeRabbit' })];
  const waiting = ready({ botFindings: [found(10), found(1, 'Copilot')] });
  expect(reason({ pulls: [waiting] })).toBe(
    'waiting for other review bots before evaluating 2 findings by cursor, Copilot',
  );
  expect(moves({ pulls: [ready({ botFindings, checks })] })).toEqual([]);
  expect(moves({ pulls: [ready({ botFindings: [found(21), found(0)], checks })] })).toEqual(['advice']);
});

test.each([
  ['merged', ready({ botFindings, state: 'merged' })],
  ['in the merge queue', ready({ botFindings, isQueued: true })],
  ['blocked', draft({ botFindings, markers: [...REVIEWED, mark('blocked')] })],
  ['marked ready by a person', ready({ botFindings, markers: REVIEWED })],
  ['past the cut-off', ready({ botFindings: [found(15 * 24 * 60)] })],
])('a bot starts nothing on a pull request that is %s', (_, pull) => {
  expect(moves({ pulls: [pull] })).toEqual([]);
});

test('a commit gets one turn and a change three, and what is left is shown', () => {
  const after = (...markers) => ready({ botFindings, markers: [...PROMOTED, ...markers] });
  const spent = ['a', 'b', 'c'].map(declined);
  for (const pull of [after(declined()), after(...spent)]) expect(moves({ pulls: [pull] })).toEqual([]);
  expect(moves({ pulls: [after(...spent.slice(1))] })).toEqual(['advice']);
  expect(moves({ pulls: [after(...spent, ...REVIEWED)] })).toEqual(['advice']);
  expect(itemOf(after(declined()))).toMatchObject({
    objections: [],
    evidence: { review: { state: 'passed' } },
    caveats: expect.arrayContaining([
      '1 finding by cursor not judged: a1b2c3d has already had one round of bot findings',
      '1 finding from review bots declined by the author',
    ]),
  });
  expect(itemOf(after(), { botTurns: 0 }).caveats).toContain('1 finding by cursor not judged: LO_BOT_TURNS is 0');
});

test('a fix is re-checked, and one that does not hold is put to a person', () => {
  const fix = { bot: 'cursor', where: 'a.js:1', problem: 'It overflows.', reason: 'Capped.' };
  const pushed = mark('advice', {
    judged: HEAD,
    from: HEAD,
    head: 'new',
    acks: ['x'],
    fixes: ['x'],
    details: { botFixes: [fix] },
  });
  const after = (...markers) => draft({ head: 'new', markers: [...REVIEWED, pushed, ...markers] });
  const recheck = (stands: boolean) => {
    const findings = [{ ...fix, id: 1, severity: 'blocking', ruling: { stands, reason: 'So.' } }];
    return mark('recheck', { head: 'new', details: { review: { summary: '', concerns: [], findings } } });
  };
  expect(moves({ pulls: [after()] })).toEqual(['recheck']);
  expect(itemOf(after()).evidence).toMatchObject({ review: { state: 'pending' }, fix: { state: 'pending' } });
  expect(moves({ pulls: [after(recheck(false))] })).toEqual(['promote']);
  expect(moves({ pulls: [after(recheck(true))] })).toEqual(['dispute']);
});

test("a person's move into or out of draft stops the turn, and its saved result waits", () => {
  const pulls = [ready({ botFindings, markers: REVIEWED })];
  expect(moves({ pulls, local: { running: [running(job('advice'))] } })).toEqual(['stop']);
  expect(moves({ pulls, local: recorded({ unfinished: job('advice') }) })).toEqual([]);
});
