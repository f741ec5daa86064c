import { expect, test } from 'vitest';
import type { Pull } from '../../lib/domain/pull.ts';
import { assess } from '../../lib/plan/evidence.ts';
import { plan } from '../../lib/plan/plan.ts';
import { checklistDigest } from '../../lib/plan/summary.ts';
import { check, draft, HEAD, mark, moves, NOW, PROMOTED, ready, reason, world } from './worlds.ts';

test.each<[string, Partial<Pull>, string]>([
  ['no CI at all', { checks: [] }, 'no CI ran on a1b2c3d; if there is none, set LO_CI=none'],
  ['checks that have not appeared after 90 s', { checks: [], headSeenAt: NOW - 90_000 }, 'CI has not started'],
  ['a 502', { unreadable: 'GitHub: HTTP 502' }, 'HTTP 502'],
  ['a token that may not read checks', { checks: 'forbidden' }, 'may not read checks'],
  ['a running check', { checks: [check('passed', { name: 'lint' }), check('running')] }, 'pending on a1b2c3d (test)'],
  ['a cancelled check', { checks: [check('passed', { name: 'lint' }), check('cancelled')] }, 'was cancelled'],
  ['a check that awaits approval', { checks: [check('passed', { name: 'a' }), check('needs-approval')] }, 'approval'],
  ['CI that skips drafts', { checks: [check('skipped')] }, 'set LO_CI=after-ready'],
])('%s is neither green nor red, and says so', (_name, fields, why) => {
  const scene = { pulls: [draft(fields)] };
  expect(moves(scene)).toEqual([]);
  expect(reason(scene)).toContain(why);
});

test('no CI, CI that is late, an outage and a weak token are told apart, and none passes', () => {
  const cases: Partial<Pull>[] = [
    { checks: [] },
    { checks: [], headSeenAt: NOW - 90_000 },
    { unreadable: 'GitHub: HTTP 502' },
    { checks: 'forbidden' },
  ];
  const verdicts = cases.map((fields) => assess(draft(fields), world().policy, NOW).ci);
  expect(verdicts.map(({ verdict }) => verdict)).toEqual(['none', 'pending', 'unknown', 'unknown']);
  expect([new Set(verdicts.map(({ text }) => text)).size, verdicts.filter(({ passes }) => passes)]).toEqual([4, []]);
});

test('the pull request itself is told that CI skips drafts, and which setting helps', () => {
  const { chores } = plan(world({ pulls: [draft({ checks: [check('skipped')] })] }));
  const ci = { holds: false, text: expect.stringContaining('LO_CI=after-ready') };
  expect(chores).toMatchObject([{ kind: 'describe', checklist: { evidence: { ci } } }]);
});

test.each([
  ['a failure whose re-run passed', [check('passed', { order: 2 }), check('failed')], 'promote'],
  ['a pass whose re-run failed', [check('failed', { order: 2 }), check('passed')], 'repair ci'],
  ['one name in two workflows', [check('failed'), check('passed', { identity: 'other', order: 2 })], 'repair ci'],
  ['a pass whose re-run was skipped', [check('passed'), check('skipped', { order: 2 })], 'promote'],
  [
    'a failure whose re-run was skipped',
    [check('passed', { name: 'lint' }), check('failed'), check('skipped', { order: 2 })],
    'repair ci',
  ],
  ['a pass beside a skipped check', [check('passed'), check('skipped', { name: 'deploy' })], 'promote'],
  ['a failed check with a blank name', [check('passed'), check('failed', { name: ' ' })], 'repair ci'],
  [
    'one failure after 150 passes',
    [...Array.from({ length: 150 }, (_, n) => check('passed', { name: `shard ${n}` })), check('failed')],
    'repair ci',
  ],
])('the latest run of each check counts: %s', (_name, checks, next) => {
  expect(moves({ pulls: [draft({ checks })] })).toEqual([next]);
});

test.each(['none', 'after-ready'] as const)('LO_CI=%s waives missing CI, and nothing else', (ci) => {
  const next = (checks) => moves({ pulls: [draft({ checks })], policy: { ci } });
  expect(next([])).toEqual(['promote']);
  expect(next([check('failed')])).toEqual(['repair ci']);
  expect([next([check('running')]), next('forbidden')]).toEqual([[], []]);
});

test('CI that runs only when ready sends it back, and the skipped run that follows hides nothing', () => {
  const policy = { ci: 'after-ready' } as const;
  expect(moves({ pulls: [ready({ checks: [check('failed')] })], policy })).toEqual(['redraft ci']);
  const markers = [...PROMOTED, mark('draft', { cause: 'ci', head: HEAD, draftToggles: 1 })];
  const checks = [check('failed'), check('skipped', { order: 2 })];
  expect(moves({ pulls: [draft({ markers, checks, draftToggles: 2 })], policy })).toEqual(['repair ci']);
});

test('CI that every edit of the body starts again comes to rest, and the pull request is promoted', () => {
  let [checklist, edits, probesLeft]: [string | null, number, number] = [null, 0, 3];
  const pulls = () => [draft({ checklist, checks: [check(probesLeft > 0 ? 'running' : 'passed')] })];
  for (let probe = 0; probe < 30; probe++, probesLeft--) {
    const edit = plan(world({ pulls: pulls() })).chores.find((chore) => chore.kind === 'describe');
    if (edit) [checklist, edits, probesLeft] = [checklistDigest(edit.checklist), edits + 1, 3];
  }
  expect([edits, moves({ pulls: pulls() })]).toEqual([2, ['promote']]);
});

test('no attempt is spent on a check that the base fails too', () => {
  const bases = [{ repo: 'acme/shop', branch: 'main', checks: [check('failed', { identity: 'on push' })] }];
  const scene = { pulls: [draft({ checks: [check('failed')] })], bases };
  expect([moves(scene), reason(scene)]).toEqual([[], expect.stringContaining('so is the base branch')]);
  const checks = [check('failed'), check('failed', { name: 'lint' })];
  expect(moves({ pulls: [draft({ checks })], bases })).toEqual(['repair ci']);
});

test('a conflict, which keeps CI from starting, is repaired first', () => {
  expect(moves({ pulls: [draft({ mergeable: 'no', checks: [] })] })).toEqual(['repair conflict']);
});
