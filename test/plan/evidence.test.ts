import { describe, expect, test } from 'vitest';
import type { Pull } from '../../lib/domain/pull.ts';
import { plan } from '../../lib/plan/plan.ts';
import { HOME_VIEW, viewsToTake } from '../../lib/plan/views.ts';
import { check, draft, HEAD, mark, moves, note, PROMOTED, REVIEWED, ready, reason, WORK, world } from './worlds.ts';

const visible = [...REVIEWED, mark('work', { visible: true }), REVIEWED[1]!];
const found = [WORK, mark('review', { head: 'old', findings: 2 })];

test('a draft with nothing against it is promoted', () => {
  expect(moves({ pulls: [draft()] })).toEqual(['promote']);
});

test.each<[string[], Partial<Pull>, string[]]>([
  [['review', 'screenshot'], { head: 'someone-elses' }, ['review']],
  [['review', 'fix'], { markers: [WORK, mark('review', { head: HEAD, findings: 1 })] }, ['fix']],
  [['screenshot'], { markers: visible }, ['screenshot']],
  [['conflict'], { mergeable: 'no' }, ['repair conflict']],
  [['conflict'], { mergeable: 'unknown' }, []],
  [['ci'], { checks: [check('running')] }, []],
])('the lack of %s holds a draft (case %#)', (pieces, fields, next) => {
  const scene = { pulls: [draft(fields)] };
  const evidence = Object.entries(plan(world(scene)).items[0]!.evidence!);
  expect(evidence.filter(([, { holds }]) => !holds).map(([name]) => name)).toEqual(pieces);
  expect(moves(scene)).toEqual(next);
});

test.each([
  ['nothing pushed yet', [], 'author'],
  ['our fix on the reviewed commit', [...found, mark('fix', { from: 'old', head: HEAD })], 'recheck'],
  ["our fix on top of a person's push", [...found, mark('fix', { from: 'theirs', head: HEAD })], 'review'],
  [
    'our fix and then our repair',
    [...found, mark('fix', { from: 'old', head: 'mid' }), mark('repair', { cause: 'ci', from: 'mid', head: HEAD })],
    'recheck',
  ],
  ['a promised change', [...REVIEWED, mark('answer', { owes: true }), mark('answer')], 'author'],
  ['a rework', [...REVIEWED, mark('answer', { owes: true }), WORK], 'review'],
  ['pictures', [...visible, mark('screenshot', { head: HEAD })], 'promote'],
  [
    'outdated screenshots',
    [...visible, mark('screenshot', { head: 'old' }), mark('fix', { reshoot: true })],
    'screenshot',
  ],
  ['a page that would not show', [...visible, mark('screenshot', { head: HEAD, failed: true })], 'repair screenshot'],
])('after %s comes: %#', (_name, markers, next) => {
  expect(moves({ pulls: [draft({ markers })] })).toEqual([next]);
});

test('a visible change with no way to take screenshots waits and says why, unless they are waived', () => {
  const scene = { pulls: [draft({ markers: visible })], policy: { screenshotBlocker: 'LO_APP_COMMAND is not set' } };
  expect([moves(scene), reason(scene)]).toEqual([[], 'waiting: the change is visible, but LO_APP_COMMAND is not set']);
  expect(moves({ ...scene, policy: { ...scene.policy, screenshots: 'off' } })).toEqual(['promote']);
});

test('requests to an API are sent even with no browser, and hold nothing up where they cannot be', () => {
  const views = [{ path: '/api', caption: 'The API', request: { method: 'GET', status: 200 } }];
  const pulls = [draft({ markers: [...REVIEWED, mark('work', { views }), REVIEWED[1]!] })];
  expect(moves({ pulls, policy: { screenshotBlocker: 'no browser' } })).toEqual(['screenshot']);
  expect(moves({ pulls, policy: { screenshotBlocker: 'no app', hasApp: false } })).toEqual(['promote']);
  expect(moves({ pulls, policy: { screenshots: 'off' } })).toEqual(['promote']);

  expect(viewsToTake({ visible: true, views }, false)).toEqual(views);
  expect(viewsToTake({ visible: true, views }, true)).toEqual([...views, HOME_VIEW]);
  expect(viewsToTake({ visible: false, views: [HOME_VIEW, ...views] }, false)).toEqual(views);
});

test('nothing is promoted with a comment unanswered', () => {
  expect(moves({ pulls: [draft({ unanswered: [note()] })] })).toEqual(['reply']);
});

describe('a ready pull request', () => {
  test.each<[string, Partial<Pull>, string[]]>([
    ['a conflict', { mergeable: 'no' }, ['redraft conflict']],
    ['red CI', { checks: [check('failed')] }, ['redraft ci']],
    ['a requested change', { markers: [...PROMOTED, mark('answer', { owes: true })] }, ['redraft change']],
    ['an answered question', { markers: [...PROMOTED, mark('answer')] }, []],
    ["a person's push", { head: 'theirs', checks: [check('running')] }, []],
    ['unknown mergeability', { mergeable: 'unknown' }, []],
    ['checks that cannot be read', { checks: 'forbidden' }, []],
  ])('after %s', (_name, fields, next) => {
    expect(moves({ pulls: [ready(fields)] })).toEqual(next);
  });
});

describe("a person's own move", () => {
  test.each([
    ['marked ready, with red CI', ready({ markers: REVIEWED, checks: [check('failed')] }), 'redraft ci'],
    ['turned back into a draft', draft({ markers: PROMOTED, draftToggles: 2 }), 'promote'],
  ])('%s, stands until they comment', (_name, pull, afterwards) => {
    expect(moves({ pulls: [pull] })).toEqual([]);
    const markers = [...pull.markers, mark('answer', { draftToggles: pull.draftToggles })];
    expect(moves({ pulls: [{ ...pull, markers }] })).toEqual([afterwards]);
  });

  test('a promotion that was announced and cut short is not mistaken for one', () => {
    expect(moves({ pulls: [draft({ markers: PROMOTED })] })).toEqual(['promote']);
  });
});
