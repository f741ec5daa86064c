import { expect, test } from 'vitest';
import type { Check, Pull } from '../../lib/domain/pull.ts';
import type { Policy } from '../../lib/domain/world.ts';
import { renderChecklist } from '../../lib/github/checklist.ts';
import { plan } from '../../lib/plan/plan.ts';
import { checklistDigest } from '../../lib/plan/summary.ts';
import { check, draft, MINUTE, moves, NOW, ready, reason, world } from './worlds.ts';

const requiring = (...names: string[]) => ({ requiredChecks: names.map((name) => ({ name, appId: null })) });
const named = (name: string, state: Check['state'], more: Partial<Check> = {}) => check(state, { name, ...more });
const run = (id: number, workflow = 1) => ({ run: { id, workflow, file: null } });
const EARLY = { headSeenAt: NOW - MINUTE };

/** The line about CI that the description would be given. */
function ciLine(pull: Pull, policy: Partial<Policy> = {}) {
  const edit = plan(world({ pulls: [pull], policy })).chores.find((chore) => chore.kind === 'describe');
  return renderChecklist(edit!.checklist)
    .checklist.match(/^.*\*\*CI\*\*.*$/m)![0]
    .replaceAll('\\', '');
}

test.each<[string, Check[], string[], string[], string[], string]>([
  ['has not reported', [named('lint', 'passed')], [], ['promote'], ['promote'], 'not reported: test'],
  [
    'is only expected',
    [named('lint', 'passed'), check('expected')],
    [],
    ['promote'],
    ['promote'],
    'not reported: test',
  ],
  ['skips drafts', [named('lint', 'passed'), check('skipped')], [], ['promote'], ['promote'], 'LO_CI=after-ready'],
  ['has gone', [named('lint', 'passed'), check('gone')], [], [], [], 'no longer lists: test'],
  ['runs', [named('lint', 'passed'), check('running')], [], [], [], 'pending'],
  ['fails', [check('failed')], ['repair ci'], ['repair ci'], ['repair ci'], '❌'],
])('a required check that %s, under each LO_CI', (_name, checks, required, afterReady, none, shown) => {
  const pull = draft({ checks, ...requiring('test') });
  const next = (['required', 'after-ready', 'none'] as const).map((ci) => moves({ pulls: [pull], policy: { ci } }));
  expect([next, ciLine(pull)]).toEqual([[required, afterReady, none], expect.stringContaining(shown)]);
});

test('a required check that never reports is named on the pull request, also where it was waived', () => {
  const fields = { checks: [named('lint', 'passed')], ...requiring('test') };
  expect(ciLine(draft(fields))).toMatch(/^- \[ \] .*not reported: test.*set LO_CI=after-ready/);
  expect(ciLine(draft(fields), { ci: 'none' })).toMatch(
    /^- ⚠️ .*waived by LO_CI=none; required, and not reported: test/,
  );
  expect(ciLine(ready(fields), { ci: 'after-ready' })).toMatch(/^- \[ \] .*not reported: test/);
  expect(moves({ pulls: [draft({ ...fields, ...EARLY })], policy: { ci: 'none' } })).toEqual([]);
});

test('a required job that follows others is waited for, but not behind one that hangs', () => {
  const fields = { checks: [named('shard', 'running', run(1))], ...requiring('all green') };
  const after = (minutes: number) => ({
    pulls: [draft({ ...fields, headSeenAt: NOW - minutes * MINUTE })],
    policy: { ci: 'after-ready' as const },
  });
  expect([moves(after(20)), moves(after(61))]).toEqual([[], ['promote']]);
});

test.each(['failed', 'skipped'] as const)(
  'when the required summary has %s, the job behind it is repaired',
  (state) => {
    const checks = [
      named('all green', state, run(1)),
      named('shard', 'failed', run(1)),
      named('docs', 'failed', run(2, 2)),
    ];
    const pull = draft({ checks, ...requiring('all green') });
    expect(ciLine(pull)).toMatch(/CI is red on a1b2c3d \((all green, )?shard\)/);
  },
);

test('a required summary that was skipped because the job behind it was cancelled holds the draft', () => {
  const summed = [named('all green', 'skipped', run(1)), named('shard', 'cancelled', run(1))];
  const pull = draft({ checks: [named('lint', 'passed', run(2, 2)), ...summed], ...requiring('lint', 'all green') });
  expect([moves({ pulls: [pull] }), ciLine(pull)]).toEqual([[], expect.stringContaining('was cancelled')]);
});

test.each(['running', 'cancelled', 'needs-approval', 'gone'] as const)(
  'an optional check that is %s holds no draft',
  (state) => {
    const pull = draft({ checks: [check('passed'), named('e2e', state)], ...requiring('test') });
    expect(moves({ pulls: [pull] })).toEqual(['promote']);
    expect(ciLine(pull)).toMatch(/^- ⚠️ .*optional, and has no result: e2e/);
  },
);

test('an optional check gets the grace period to end in', () => {
  const pull = draft({ checks: [check('passed'), named('e2e', 'running')], ...requiring('test'), ...EARLY });
  expect(reason({ pulls: [pull] })).toBe('waiting: CI pending on a1b2c3d (e2e)');
});

test('an optional check that fails is shown without a tick, and sends nothing back to draft', () => {
  const fields = { checks: [check('passed'), named('e2e', 'failed')], ...requiring('test') };
  expect([moves({ pulls: [draft(fields)] }), moves({ pulls: [ready(fields)] })]).toEqual([['promote'], []]);
  expect(ciLine(ready(fields))).toMatch(/^- ⚠️ .*optional, and failed: e2e/);
  expect(plan(world({ pulls: [ready(fields)] })).items[0]!.caveats.join()).toContain('optional, and failed: e2e');
});

test('a required check that was skipped beside one that passed is shown', () => {
  const pull = draft({ checks: [check('passed'), named('ios', 'skipped')], ...requiring('test', 'ios') });
  expect([moves({ pulls: [pull] }), ciLine(pull)]).toEqual([['promote'], expect.stringMatching(/⚠️.*skipped: ios/)]);
});

test('where only a sign-off is required, the tests still decide', () => {
  const next = (...checks: Check[]) => moves({ pulls: [draft({ checks, ...requiring('DCO') })] });
  const signed = named('DCO', 'passed');
  expect(next(signed, check('failed'))).toEqual(['repair ci']);
  expect([next(signed), next(check('passed')), next(signed, check('passed'))]).toEqual([[], [], ['promote']]);
});

test.each([
  ['deploy_preview', []],
  ['claude_review', []],
  ['build_and_deploy', ['promote']],
])('the words of a job named %s decide whether it is CI', (name, next) => {
  expect(moves({ pulls: [draft({ checks: [named(name, 'passed')] })] })).toEqual(next);
});

test('a slow optional check that every edit starts again comes to rest', () => {
  const e2e = [named('e2e', 'running')];
  let [checklist, edits, probesLeft]: [string | null, number, number] = [null, 0, 3];
  for (let probe = 0; probe < 30; probe++) {
    if (--probesLeft === 0) e2e.at(-1)!.state = 'passed';
    const pulls = [ready({ checklist, checks: [check('passed'), ...e2e], ...requiring('test') })];
    const edit = plan(world({ pulls })).chores.find((chore) => chore.kind === 'describe');
    if (!edit) continue;
    [checklist, edits, probesLeft] = [checklistDigest(edit.checklist), edits + 1, 3];
    e2e.push(named('e2e', 'running', { order: e2e.length + 1 }));
  }
  expect(edits).toBe(2);
});

test.each<[string, Check[], string[]]>([
  ['after a pass', [check('passed'), check('cancelled', { order: 2 })], ['promote']],
  ['after a failure', [check('failed'), check('cancelled', { order: 2 })], ['repair ci']],
  ['beside a green twin', [check('passed', run(1)), check('cancelled', { identity: 'push', ...run(2) })], ['promote']],
  ['beside another workflow', [check('passed', run(1)), check('cancelled', { identity: 'other', ...run(2, 2) })], []],
  ['beside another job', [check('passed', run(1)), named('e2e', 'cancelled', run(2))], []],
  [
    'before its matrix had names',
    [check('passed', run(1)), named(`test ($\{{ matrix.os }})`, 'cancelled', run(2))],
    ['promote'],
  ],
])('a run that was cancelled %s', (_name, checks, next) => {
  expect(moves({ pulls: [draft({ checks })] })).toEqual(next);
});

test.each<[string, Partial<Check>]>([
  ['before their matrices had names', { name: `test ($\{{ matrix.os }})` }],
  ['between two jobs', { name: 'workflow CI', isWholeRun: true }],
])('twins that were both cancelled %s do not excuse each other', (_name, cancelled) => {
  const checks = [1, 2].flatMap((id) => [
    named('lint', 'passed', { identity: `lint ${id}`, ...run(id) }),
    check('cancelled', { ...cancelled, identity: `rest ${id}`, ...run(id) }),
  ]);
  expect(reason({ pulls: [draft({ checks })] })).toContain('CI was cancelled');
});

test("a failure is compared with the pull request's own base", () => {
  const pulls = [draft({ base: 'release', checks: [check('failed')] })];
  const redOn = (branch: string) => [{ repo: 'acme/shop', branch, checks: [check('failed')] }];
  expect([moves({ pulls, bases: redOn('main') }), moves({ pulls, bases: redOn('release') })]).toEqual([
    ['repair ci'],
    [],
  ]);
});
