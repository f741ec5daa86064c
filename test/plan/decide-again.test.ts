// What is decided when a job or a chore has read its work again.
import { expect, test } from 'vitest';
import { decideAgain, whyNotStart, whyStop } from '../../lib/plan/decide-again.ts';
import { decideClaim } from '../../lib/plan/desk.ts';
import { historyOf, mayBeSteered } from '../../lib/plan/history.ts';
import { plan } from '../../lib/plan/plan.ts';
import { afterPark, FRESH_RECORD } from '../../lib/plan/records.ts';
import {
  CLAIM,
  check,
  draft,
  job,
  MINUTE,
  mark,
  moves,
  NOW,
  note,
  person,
  recorded,
  running,
  ticket,
  ticketNote,
  WORK,
  world,
} from './worlds.ts';

const DAY = 24 * 60 * MINUTE;
const PAUSED = { hold: { kind: 'paused', at: NOW } };
const working = (more = {}) => ticket(1, { columnKind: 'working', column: 'In Progress', ...more });

function refusal(planned, scene) {
  const self = running(planned);
  return whyNotStart({ id: self.id, job: planned }, world({ ...scene, local: { running: [self], ...scene.local } }));
}

test.each([
  ['nothing changed', {}, null],
  ['it was given to someone in a tier', { assignee: person('bob') }, null],
  ['it was given to someone else', { assignee: person('eve') }, 'the ticket is in In Progress'],
  ['it was moved to the backlog', { columnKind: 'backlog', column: 'Backlog' }, 'the ticket is in Backlog'],
  ['it was moved to another column', { columnKind: 'elsewhere', column: 'On hold' }, 'the ticket is in On hold'],
  ['it was cancelled', { columnKind: 'cancelled', column: 'Canceled' }, 'the ticket is in Canceled'],
])('a claimed ticket when %s', (_, change, why) => {
  const scene = { tickets: [working({ claim: CLAIM, ...change })] };
  expect([refusal(job('author', 1, null), scene), moves(scene)]).toEqual([why, [why ? 'release' : 'author']]);
});

test('a ticket that the desk claimed for someone outside the tiers stays claimed', () => {
  expect(moves({ tickets: [working({ assignee: person('eve'), claim: { assignee: 'eve' } })] })).toEqual(['author']);
});

test.each([
  ['a comment', { pulls: [draft({ markers: [WORK], unanswered: [note()] })] }, null],
  ['another review', { pulls: [draft()] }, 'no problems were found'],
  ['a merge', { pulls: [draft({ markers: [WORK], state: 'merged' })] }, 'the pull request was merged'],
  [
    'a pause',
    { pulls: [draft({ markers: [WORK] })], local: recorded(PAUSED) },
    'paused by you; run `resume` to continue',
  ],
])('a review that starts just after %s', (_, scene, why) => {
  expect(refusal(job('review'), scene)).toBe(why);
});

test('a conflict is still repaired while GitHub works out whether it merges', () => {
  const repair = { ...job('repair'), cause: 'conflict' };
  expect(refusal(repair, { pulls: [draft({ mergeable: 'unknown' })] })).toBeNull();
  expect(refusal(repair, { pulls: [draft({ mergeable: 'yes' })] })).not.toBeNull();
});

test.each([
  [{}, null],
  [{ pulls: [draft({ state: 'closed', closedAt: NOW })] }, 'the pull request was closed'],
  [{ tickets: [working({ assignee: person('eve') })] }, 'the ticket was given to eve'],
  [{ local: recorded(PAUSED) }, 'paused by you; run `resume` to continue'],
])('before a push, %j is a reason to stop: %s', (scene, why) => {
  const local = { running: [running(job('fix'))], ...scene.local };
  expect(whyStop(decideAgain(job('fix'), world({ pulls: [draft()], ...scene, local })).step)).toBe(why);
});

test('a review covers no push that a comment may have steered', () => {
  const history = historyOf(draft());
  const [before, after] = [-1, 1].map((ms) => note('n', { createdAt: history.review.createdAt + ms }));
  expect(mayBeSteered(history, [before, { ...after, isOurs: true }], [])).toBe(false);
  expect([mayBeSteered(history, [after], []), mayBeSteered(history, [], [before])]).toEqual([true, true]);
  const steered = draft({ head: 'f00', markers: [...draft().markers, mark('fix', { head: 'f00' })] });
  expect(moves({ pulls: [steered] })).toEqual(['review']);
});

test.each(['running', 'cancelled', 'failed'])(
  'a check that is %s is not replaced by a run that was skipped',
  (state) => {
    const checks = [check('passed', { name: 'lint' }), check(state), check('skipped', { order: 2 })];
    expect(moves({ pulls: [draft({ checks })] })).not.toContain('promote');
  },
);

test('comments from before LO_FEEDBACK_SINCE hold nothing up, wherever they are, and `why` says so', () => {
  const createdAt = NOW - 2 * DAY;
  const pulls = [draft({ unanswered: [note('n1', { createdAt })] })];
  const scene = { pulls, unanswered: [ticketNote(1, { createdAt })] };
  const policy = { feedbackSince: NOW - DAY };
  expect([moves(scene), moves({ ...scene, policy })]).toEqual([['reply'], ['promote']]);
  expect(plan(world({ ...scene, policy })).items[0].skipped).toEqual([
    { author: 'mate', why: 'older than LO_FEEDBACK_SINCE' },
  ]);
});

test('a comment does not expire once it has been marked as seen', () => {
  const pulls = [draft({ unanswered: [note('n1', { createdAt: NOW - 14 * DAY - 1 })] })];
  expect([moves({ pulls }), moves({ pulls, local: { done: ['see:n1'] } })]).toEqual([['promote'], ['reply']]);
});

test("a bound does not park a paused ticket, and a park does not replace the operator's hold", () => {
  const spent = { tickets: [ticket(1)], local: recorded({ failures: 3 }) };
  expect([moves(spent), moves({ ...spent, local: recorded({ failures: 3, ...PAUSED }) })]).toEqual([['park'], []]);
  expect(afterPark({ ...FRESH_RECORD, ...PAUSED }, true, NOW)).toMatchObject(PAUSED);
});

test.each([
  ['has no code yet', [], 'stopped', []],
  ['waits for an answer', [mark('blocked')], 'blocked', ['reply']],
  ['has code', [WORK], 'draft', ['reply']],
])('a ticket is moved to another column while its draft %s', (_, markers, stage, next) => {
  const tickets = [ticket(1, { columnKind: 'elsewhere', column: 'On hold' })];
  const scene = { tickets, pulls: [draft({ markers })], unanswered: [ticketNote(1)] };
  expect([plan(world(scene)).items[0].stage, moves(scene)]).toEqual([stage, next]);
});

test('the desk does not claim a ticket that the operator has paused', () => {
  const asked = ticketNote(1, { hasTrigger: true });
  const kinds = [{}, PAUSED].map((record) => decideClaim(asked, ticket(1), world({ local: recorded(record) })).kind);
  expect(kinds).toEqual(['claim', 'refuse']);
});

test('a claim that the desk is still making is not released, but one that it has answered for is', () => {
  const comment = ticketNote(1, { hasTrigger: true });
  const local = { records: { desk: { ...FRESH_RECORD, unfinished: { kind: 'desk', comment } } } };
  const scene = { local, tickets: [ticket(1, { columnKind: 'backlog', claim: CLAIM })] };
  expect([moves({ ...scene, unanswered: [comment] }), moves(scene)]).toEqual([['desk'], ['release']]);
});
