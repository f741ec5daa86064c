// What "ready" takes, and what the reader is told.
import { describe, expect, test } from 'vitest';
import { renderChecklist } from '../../lib/github/checklist.ts';
import { allowedFiles, effectOfAnswer } from '../../lib/plan/answers.ts';
import { historyOf } from '../../lib/plan/history.ts';
import { plan } from '../../lib/plan/plan.ts';
import { check, draft, HEAD, mark, moves, NOW, note, ready, ticket, WORK, world } from './worlds.ts';

const finding = (severity, more = {}) => ({ id: 1, severity, where: 'a.js:1', problem: 'Carts are lost.', ...more });
const SETTLED = { ruling: { stands: false, reason: 'Gone.' } };
function look(kind, head, verdict, findings = []) {
  return mark(kind, {
    head,
    verdict,
    findings: findings.length,
    details: { review: { summary: 'So.', findings, concerns: [] } },
  });
}
const FOUND = [mark('work', { head: 'old' }), look('review', 'old', 'changes', [finding('blocking')])];
const FIXED = [...FOUND, mark('fix', { from: 'old' })];
const STANDS = [...FIXED, look('recheck', HEAD, 'changes', [finding('blocking')])];
const DISPUTED = [...STANDS, mark('disputed', { details: { question: 'Well?' } })];
const APPROVED_OLD = [mark('work', { head: 'old' }), look('review', 'old', 'approve')];
const UNVERIFIED = [WORK, look('review', HEAD, 'unverified')];
const TWICE = [...UNVERIFIED, look('recheck', HEAD, 'unverified')];
const NO_TESTS = { summary: '', findings: [], concerns: [], denied: 'Bash: npm test' };
const DENIED = [WORK, { ...UNVERIFIED[1], details: { review: NO_TESTS } }];
const WAIVER = mark('answer', { details: { waivedBy: 'sam' } });

const itemOf = (scene) => plan(world(scene)).items[0];
const statesOf = (scene) =>
  Object.fromEntries(Object.entries(itemOf(scene).evidence).map(([name, { state }]) => [name, state]));
const shown = (scene) =>
  renderChecklist(plan(world(scene)).chores.find(({ kind }) => kind === 'describe').checklist).checklist;

test.each([
  ['a fix pass', FIXED, ['recheck']],
  [
    'a re-check that settles the finding',
    [...FIXED, look('recheck', HEAD, 'approve', [finding('blocking', SETTLED)])],
    ['promote'],
  ],
  ['a re-check that leaves a minor one', [...FIXED, look('recheck', HEAD, 'approve', [finding('minor')])], ['promote']],
  ['a re-check that upholds it', STANDS, ['dispute']],
  ['the comment that says so', DISPUTED, []],
  ['a question about the dispute', [...DISPUTED, mark('answer')], []],
  ['"try again"', [...DISPUTED, mark('answer', { retries: true })], ['fix']],
  ['a requested change', [...DISPUTED, mark('answer', { owes: true })], ['author']],
  ['"overrule"', [...DISPUTED, WAIVER], ['promote']],
  [
    'a blocker that is disputed with no commit',
    [WORK, look('review', HEAD, 'changes', [finding('blocking')]), mark('fix', { from: HEAD })],
    ['recheck'],
  ],
  [
    'a minor finding that is disputed with no commit',
    [WORK, look('review', HEAD, 'approve', [finding('minor')]), mark('fix', { from: HEAD })],
    ['promote'],
  ],
  ['a repair of CI', [...APPROVED_OLD, mark('repair', { cause: 'ci', from: 'old' })], ['recheck']],
  ['a resolved conflict', [...APPROVED_OLD, mark('repair', { cause: 'conflict', from: 'old' })], ['recheck']],
  [
    'a clean merge of the base',
    [...APPROVED_OLD, mark('repair', { cause: 'conflict', from: 'old', clean: true })],
    ['promote'],
  ],
  [
    'a clean merge on top of a fix pass',
    [
      ...FOUND,
      mark('fix', { from: 'old', head: 'mid' }),
      mark('repair', { cause: 'conflict', from: 'mid', clean: true }),
    ],
    ['recheck'],
  ],
  [
    'a first blocker that a re-check finds',
    [...APPROVED_OLD, mark('repair', { cause: 'ci', from: 'old' }), STANDS.at(-1)],
    ['fix'],
  ],
  ['one "unverified"', UNVERIFIED, ['recheck']],
  ['an approval after it', [...UNVERIFIED, look('recheck', HEAD, 'approve')], ['promote']],
  ['one "unverified" for which a permission was denied', DENIED, ['dispute']],
  ['"try again" once it is allowed', [...DENIED, mark('disputed'), mark('answer', { retries: true })], ['recheck']],
  ['a second "unverified"', TWICE, ['dispute']],
  ['"try again" after that', [...TWICE, mark('disputed'), mark('answer', { retries: true })], ['recheck']],
  ['"overrule" after that', [...TWICE, mark('disputed'), WAIVER], ['promote']],
])('after %s', (_, markers, next) => {
  expect(moves({ pulls: [draft({ markers })] })).toEqual(next);
});

test("a person's push to a disputed draft is reviewed, and the finding is still on the reviewer's list", () => {
  const pull = draft({ markers: DISPUTED, head: 'theirs' });
  expect(moves({ pulls: [pull] })).toEqual(['review']);
  expect(historyOf({ ...pull, markers: [...DISPUTED, WORK] }).findings).toHaveLength(1);
});

describe('overruling', () => {
  test.each([
    ['overrule', 'none', 'yes'],
    ['`Overrule`.', 'none', 'yes'],
    ['The reviewer is wrong.\nI overrule it, as we agreed.', 'none', 'yes'],
    ['Do not overrule this.', 'overrule', 'unclear'],
    ['Overrule, or not?', 'overrule', 'unclear'],
    ['On a.js, line 2:\n+overrule\n overrule\n\nWhy?', 'overrule', 'unclear'],
    ['Should I overrule this?', 'none', 'no'],
    ['Ship it.', 'overrule', 'unclear'],
    ['> reply `overrule` or mark it ready\n\nWhat is wrong?', 'overrule', 'unclear'],
  ])('%j, which the agent reads as "%s": %s', (body, action, overrules) => {
    const pull = draft({ markers: DISPUTED });
    expect(effectOfAnswer(action, note('n', { body }), pull, historyOf(pull)).overrules).toBe(overrules);
    expect(effectOfAnswer(action, note('n', { body, createdAt: 0 }), pull, historyOf(pull)).overrules).toBe('no');
  });

  test('marking it ready waives what the person could see, and not a review that came later', () => {
    const markedAt = (at) => ({ pulls: [ready({ markers: STANDS, markedReady: { by: 'sam', at } })] });
    expect([moves(markedAt(NOW)), moves(markedAt(0))]).toEqual([['waive'], []]);
    expect(itemOf(markedAt(0)).objections).toContainEqual(expect.stringContaining('1 blocking finding'));
  });

  test('twice is no approval', () => {
    expect(statesOf({ pulls: [draft({ markers: [...TWICE, WAIVER, WAIVER] })] }).review).toBe('waived');
  });

  test('is not offered for a blocker that has had no fix pass', () => {
    const markers = [...UNVERIFIED, look('recheck', HEAD, 'unverified', [finding('blocking')])];
    expect(moves({ pulls: [draft({ markers })] })).toEqual(['fix']);
  });

  test('it shows as waived, and by whom, and never as a tick', () => {
    const scene = { pulls: [draft({ markers: [...DISPUTED, WAIVER] })] };
    expect(shown(scene)).toContain('- ⚠️ **review**: waived by sam');
    expect(shown(scene)).toContain('Finding 1 (blocking, waived by sam): a.js:1: Carts are lost.');
    expect(shown(scene).match(/(?<=\[x\] \*\*)[^*]+/g)).toEqual(['no conflict', 'CI']);
  });
});

describe('the checks', () => {
  const policy = { runsChecks: true };
  const proof = (state, without = 'not-run') => ({
    proof: { check: { command: 'npm test', state }, withoutChange: { state: without } },
  });
  const checked = (kind, ...result) => [
    WORK,
    look('review', HEAD, 'approve'),
    mark(kind, { cause: 'ci', from: HEAD, details: proof(...result) }),
  ];

  test.each([
    ['passed', 'passed', 'promote'],
    ['flaky', 'warning', 'promote'],
    ['fails-on-base', 'not-run', 'promote'],
    ['not-run', 'not-run', 'promote'],
    ['failed', 'failed', 'dispute'],
  ])('%s shows as %s, with LO_CI=none too', (result, state, next) => {
    const scene = {
      pulls: [draft({ markers: checked('repair', result), checks: [] })],
      policy: { ...policy, ci: 'none' },
    };
    expect([statesOf(scene).checks, moves(scene)]).toEqual([state, [next]]);
  });

  test("a commit that we did not check is checked, and the agent gets a try at a person's failing one", () => {
    expect(moves({ pulls: [draft()], policy })).toEqual(['check']);
    expect(moves({ pulls: [draft({ markers: checked('check', 'failed') })], policy })).toEqual(['repair check']);
  });

  test('a failure on a ready pull request is not forgotten at the next push', () => {
    const pulls = [ready({ markers: checked('repair', 'failed'), head: 'theirs' })];
    expect(itemOf({ pulls, policy }).objections).toEqual(['checks: failed on a1b2c3d, and not run since']);
  });

  test('a failure cannot be overruled, and can be tried again', () => {
    const markers = [...checked('repair', 'failed'), mark('disputed')];
    expect(moves({ pulls: [draft({ markers: [...markers, WAIVER] })], policy })).toEqual(['dispute']);
    expect(moves({ pulls: [draft({ markers: [...markers, mark('answer', { retries: true })] })], policy })).toEqual([
      'repair check',
    ]);
  });

  test.each([
    ['fail', 'passed'],
    ['pass', 'warning'],
    ['no-test-changed', 'not-needed'],
  ])('tests that %s without the change hold nothing', (without, state) => {
    const scene = { pulls: [draft({ markers: checked('repair', 'passed', without) })], policy };
    expect([statesOf(scene).tests, moves(scene)]).toEqual([state, ['promote']]);
  });

  test("after a person's push to a ready pull request, it stays ready, no tick stays, and their commits are named", () => {
    const markers = [...checked('repair', 'passed', 'fail'), mark('ready')];
    const pushed = { markers, head: 'ccccccc', commits: [HEAD, 'bbbbbbb', 'ccccccc'], checks: [check('running')] };
    const scene = { pulls: [ready({ ...pushed, mergeable: 'unknown' })], policy };
    expect([moves(scene), itemOf(scene).objections]).toEqual([[], []]);
    expect(shown(scene)).not.toContain('[x]');
    for (const what of ['nobody has reviewed', 'not run on', 'no screenshot covers']) {
      expect(shown(scene)).toContain(`${what} bbbbbbb, ccccccc`);
      expect(itemOf(scene).caveats.join()).toContain(`${what} bbbbbbb, ccccccc`);
    }
  });

  test('what was ready before there were verdicts and checks stays ready, and says what it lacks', () => {
    const markers = [
      mark('work', { head: 'old' }),
      mark('review', { head: 'old', findings: 1 }),
      mark('fix', { from: 'old' }),
      mark('ready'),
    ];
    const scene = { pulls: [ready({ markers, markedReady: { by: 'us', at: NOW } })], policy };
    expect([moves(scene), itemOf(scene).objections]).toEqual([[], []]);
    expect(statesOf(scene)).toMatchObject({ review: 'stale', fix: 'stale', checks: 'not-run' });
  });
});

describe('an edit of the ticket', () => {
  const markers = [mark('work', { ticket: 'first' }), look('review', HEAD, 'approve')];
  const edited = (textDigest) => [ticket(1, { columnKind: 'review', textDigest })];
  const promoted = (...more) => [ready({ markers: [...markers, mark('ready'), ...more] })];

  test('sends a draft back to its author', () => {
    const next = (text) => moves({ pulls: [draft({ markers })], tickets: edited(text) });
    expect([next('first'), next('third')]).toEqual([['promote'], ['author']]);
  });

  test('answers a dispute', () => {
    const disputed = [markers[0], ...STANDS.slice(1), mark('disputed')];
    expect(moves({ pulls: [draft({ markers: disputed })], tickets: edited('second') })).toEqual(['author']);
  });

  test('gets one note once it is ready, and holds up the merge until someone answers', () => {
    expect(moves({ pulls: promoted(), tickets: edited('second') })).toEqual(['ask-about-edit']);
    const asked = { pulls: promoted(mark('edited')), tickets: edited('third') };
    expect([moves(asked), itemOf(asked).objections.length]).toEqual([[], 1]);
    const chatted = { ...asked, pulls: promoted(mark('edited'), mark('answer', { draftToggles: 1 })) };
    expect(itemOf(chatted).objections).toHaveLength(1);
    const answered = {
      ...asked,
      pulls: promoted(mark('edited'), mark('answer', { ticket: 'third', draftToggles: 1 })),
    };
    expect([moves(answered), itemOf(answered).objections]).toEqual([[], []]);
  });

  test('is at the top of the description once it is ready', () => {
    const bannerOf = (text) =>
      plan(
        world({ pulls: promoted().map((pull) => ({ ...pull, checklist: null })), tickets: edited(text) }),
      ).chores.find(({ kind }) => kind === 'describe').checklist.banner;
    expect(bannerOf('first')).toBeNull();
    expect(bannerOf('second')).toContain('The ticket was edited');
  });
});

test.each([
  ['a comment with no answer', { unanswered: [note()] }],
  ['red CI', { checks: [check('failed')] }],
  ['a question that a person passed over', { markers: [WORK, mark('blocked')] }],
  ["a person's request for changes", { changeRequests: [{ by: 'sam', at: NOW }] }],
  ['a failure to read it', { unreadable: 'HTTP 502' }],
  ['no review at all', { markers: [WORK] }],
])('%s is an objection to merging a ready pull request', (_, fields) => {
  expect([itemOf({ pulls: [ready()] }).objections, itemOf({ pulls: [ready(fields)] }).objections.length > 0]).toEqual([
    [],
    true,
  ]);
});

test('only a line of a person that starts with "allow" allows a file', () => {
  const lines = [
    'allow `test/my key.pem`',
    'Please allow big\\_file.bin.',
    'Do not allow .env',
    '> allow quoted.pem',
    '+allow hunk.pem',
  ];
  const comments = [note('a', { body: lines.join('\n') }), note('b', { body: 'allow ours.pem', isOurs: true })];
  expect(allowedFiles(comments)).toEqual(['test/my key.pem', 'big_file.bin']);
});
