import { expect, test } from 'vitest';
import type { Trial } from '../../lib/domain/trial.ts';
import { plan } from '../../lib/plan/plan.ts';
import { trialStatus } from '../../lib/plan/trials.ts';
import { describeTrial } from '../../lib/report/trial-wording.ts';
import {
  draft,
  HEAD,
  MINUTE,
  mark,
  moves,
  NOW,
  note,
  PROMOTED,
  ready,
  running,
  type Scene,
  ticket,
  world,
} from './worlds.ts';

const proof = { check: { command: 'make', state: 'passed' }, withoutChange: { state: 'fail' } };
const markers = [mark('check', { details: { proof } }), ...PROMOTED];
const pull = (number: number, more = {}) => ready({ number, markers, ...more });
const morning = (more: Scene = {}): Scene => ({
  pulls: [pull(1), pull(2)],
  ownBase: { branch: 'main', head: 'base1' },
  ...more,
  policy: { runsChecks: true, reviewers: 'off', ...more.policy },
});
const trialOf = (scene: Scene) => plan(world(scene)).jobs.find((job) => job.kind === 'trial');
const said = (scene: Scene) => {
  const together = trialStatus(plan(world(scene)).items, world(scene));
  return describeTrial({ together } as never).map(({ sentence }) => sentence);
};
const latest: Trial = {
  ...{ base: 'base1', pulls: [1, 2].map((pr) => ({ pr, head: HEAD })), command: 'make' },
  ...{ conflicts: [], merged: [1, 2], check: { state: 'passed' } },
};
const tried = { local: { trials: { latest } } };
const pause = { cause: 'usage', since: 0, until: NOW + MINUTE } as const;

test.each<[string, Scene, boolean]>([
  ['two are ready', {}, true],
  ['one is ready', { pulls: [pull(1), draft({ number: 2 })] }, false],
  ['checks are off', { policy: { runsChecks: false } }, false],
  ['a new ticket takes the only slot', { tickets: [ticket(3)], policy: { maxAgents: 1 } }, false],
  ['a new ticket leaves a slot', { tickets: [ticket(3)], policy: { maxAgents: 2 } }, true],
  ['all other work waits for Claude', { tickets: [ticket(3)], local: { pause } }, true],
  ['GitHub has not said whether one merges', { pulls: [pull(1), pull(2, { mergeable: 'unknown' })] }, false],
  ['the loop is paused', { local: { paused: true } }, false],
  ['GitHub cannot be read', { unreadable: 'HTTP 502' }, false],
  ['nothing has moved', tried, false],
  ['a comment holds one back', { ...tried, pulls: [pull(1), pull(2, { unanswered: [note()] })] }, false],
  ['the base has moved', { ...tried, ownBase: { branch: 'main', head: 'base2' } }, true],
  [
    'a head has moved',
    { local: { trials: { latest: { ...latest, pulls: [latest.pulls[0], { pr: 2, head: 'old' }] } } } },
    true,
  ],
  ['another is ready', { ...tried, pulls: [pull(1), pull(2), pull(3)] }, true],
])('whether a trial starts when %s', (_, scene, starts) => {
  expect(trialOf(morning(scene)) !== undefined).toBe(starts);
});

test.each<[string, Scene, boolean]>([
  ['a ticket needs its slot', { tickets: [ticket(3)], policy: { maxAgents: 1 } }, true],
  ['a ticket has another slot', { tickets: [ticket(3)], policy: { maxAgents: 2 } }, false],
  ['the base has moved', { ownBase: { branch: 'main', head: 'base2' } }, true],
  ['another is ready', { pulls: [pull(1), pull(2), pull(3)] }, false],
])('whether a trial is stopped when %s', (_, scene, stops) => {
  const planned = moves(morning({ ...scene, local: { running: [running(trialOf(morning())!)] } }));
  expect([planned.includes('stop'), planned.includes('trial')]).toEqual([stops, false]);
});

test('a trial that cannot be made has three attempts for the same commits', () => {
  const failures = (count: number, ago: number, digest = trialOf(morning())!.digest) =>
    morning({ local: { trials: { failures: { digest, count, lastAt: NOW - ago * MINUTE, error: 'no git' } } } });
  const scenes = [failures(1, 0), failures(2, 1), failures(2, 11), failures(3, 999), failures(3, 0, 'other')];
  expect(scenes.map((scene) => trialOf(scene) !== undefined)).toEqual([true, false, true, false, true]);
  expect(said(failures(3, 999))).toEqual(['Not tried yet: #1 and #2 (3 attempts failed, the last with: no git).']);
});

test('it takes a layer only with all below it, and nothing that aims elsewhere', () => {
  const on = (number: number) => ({ base: `ada/eng-${number}` });
  const pulls = [
    pull(1),
    pull(2, on(1)),
    draft({ number: 3 }),
    pull(4, on(3)),
    pull(5, on(4)),
    pull(6, { base: 'v2' }),
    pull(7, on(6)),
    pull(8, on(8)),
  ];
  expect(trialOf(morning({ pulls }))?.pulls).toMatchObject([
    { pr: 1, below: null },
    { pr: 2, below: 1 },
  ]);
  expect(said(morning({ pulls })).slice(1)).toEqual([
    '#4 is left out: #3, below it, is not ready.',
    '#5 is left out: #3, below it, is not ready.',
    '#6 is left out: it targets v2.',
    '#7 is left out: its stack targets v2.',
    '#8 is left out: it targets ada/eng-8.',
  ]);
});

test('the report claims nothing for commits that were not tried', () => {
  const passed = 'These 2 merge and pass together on base1: #1 and #2.';
  const waits = (prs: string) => `Not tried yet: ${prs} (the trial waits for an idle slot).`;
  expect(said(morning(tried))).toEqual([passed]);
  expect(said(morning({ ...tried, pulls: [pull(1), pull(2), pull(3)] }))).toEqual([passed, waits('#3')]);
  expect(said(morning({ ...tried, ownBase: { branch: 'main', head: 'base2' } }))).toEqual([waits('#1 and #2')]);
});
