import { expect, test } from 'vitest';
import type { Pull } from '../../lib/domain/pull.ts';
import { assess } from '../../lib/plan/evidence.ts';
import { world } from '../plan/worlds.ts';
import { EVERYTHING, fixture, LONG_AGO } from './fixture.ts';

const ci = (pull: Pull) => assess(pull, world().policy, Date.now()).ci;
const failure = { name: 'test', conclusion: 'failure' } as const;

test('a re-run replaces its own run, and not one of the same name in another workflow', async () => {
  const { site, pull, read } = await fixture();
  const verdicts: string[] = [];
  for (const run of [failure, { name: 'test' }, failure, { name: 'test', workflow: 'Nightly' }]) {
    site.addCheck(pull.head, run);
    verdicts.push(ci(await read()).verdict);
  }
  expect(verdicts).toEqual(['red', 'green', 'red', 'red']);
});

test.each([
  ['cancelled', 'was cancelled'],
  ['action_required', 'awaits approval'],
  ['skipped', 'LO_CI=after-ready'],
] as const)('a check that ends as %s is neither green nor red', async (conclusion, text) => {
  const { site, pull, read } = await fixture();
  site.addCheck(pull.head, { name: 'test', conclusion });
  expect(ci({ ...(await read()), headSeenAt: 0 })).toMatchObject({
    passes: false,
    failed: [],
    text: expect.stringContaining(text),
  });
});

test('a workflow that has not shown all of its jobs is not green for those that it has', async () => {
  const { site, github, pull } = await fixture();
  site.addCheck(pull.head, { name: 'lint' });
  site.suites.push({ sha: pull.head, workflow: 'CI', event: 'pull_request', status: 'queued', conclusion: null });
  pull.updatedAt = LONG_AGO;
  const waiting = await github.probe(EVERYTHING);
  expect(ci(waiting.pulls[0]!)).toMatchObject({ verdict: 'pending', text: expect.stringContaining('(workflow CI)') });
  Object.assign(site.suites[0]!, { status: 'completed', conclusion: 'success' });
  expect(ci((await github.probe(EVERYTHING, waiting)).pulls[0]!).verdict).toBe('green');
});

test.each([
  ['startup_failure', 'red'],
  ['action_required', 'unknown'],
] as const)(
  'a workflow that ends as %s without any check makes CI %s, until it is run again',
  async (conclusion, verdict) => {
    const { site, pull, read } = await fixture();
    site.addStatus(pull.head, { context: 'jenkins', state: 'success' });
    const run = { sha: pull.head, workflow: 'CI', event: 'pull_request', status: 'completed' } as const;
    site.suites.push({ ...run, conclusion });
    expect(ci(await read()).verdict).toBe(verdict);
    site.suites.push({ ...run, conclusion: 'success' });
    expect(ci(await read()).verdict).toBe('green');
  },
);

test('a workflow that is still queued is not hidden by a later run of it that was skipped', async () => {
  const { site, pull, read } = await fixture();
  site.addStatus(pull.head, { context: 'preview', state: 'success' });
  const run = { sha: pull.head, workflow: 'CI', event: 'pull_request' };
  site.suites.push(
    { ...run, status: 'queued', conclusion: null },
    { ...run, status: 'completed', conclusion: 'skipped' },
  );
  expect(ci(await read()).verdict).toBe('pending');
});

test("a job's log ends at its failure, and not with its clean-up", async () => {
  const { site, github, pull, read } = await fixture();
  const lines = ['\u001b[31mexpected 2\u001b[0m', '##[error]Exit code 1.', ...Array(999).fill('postgres: stopping')];
  site.addCheck(pull.head, { ...failure, log: lines.map((line) => `2026-01-01T00:00:00.0Z ${line}\r\n`).join('') });
  const logs = await github.readFailureLogs(ci(await read()).failed);
  expect(logs).toEqual([{ name: 'test', log: 'expected 2\n##[error]Exit code 1.' }]);
});

test('only the head commit counts, and the base is read for what fails there too', async () => {
  const { site, github, pull } = await fixture();
  site.addCheck(pull.head, { name: 'test' });
  site.addCheck(site.tip('main')!, failure);
  site.commit({ branch: 'fix', files: { 'b.txt': 'more' }, message: 'More' });
  const { pulls, bases } = await github.probe(EVERYTHING);
  expect([ci(pulls[0]!).verdict, bases[0].checks]).toMatchObject(['pending', [{ name: 'test', state: 'failed' }]]);
});

test("a failure after 120 checks is found, with its log's end", async () => {
  const { site, github, pull, read } = await fixture();
  for (let shard = 0; shard < 120; shard++) site.addCheck(pull.head, { name: `shard ${shard}` });
  site.addCheck(pull.head, { ...failure, log: `${'noise\n'.repeat(5_000)}expected 2` });
  site.addStatus(pull.head, { context: 'deploy', state: 'error', description: 'out of disk' });
  const logs = await github.readFailureLogs(ci(await read()).failed);
  expect(logs).toEqual([
    { name: 'test', log: expect.stringMatching(/^\[cut.*expected 2\s*$/s) },
    { name: 'deploy', log: expect.stringContaining('out of disk') },
  ]);
});

test('checks that may not be read are unknown, and the comments are still read', async () => {
  const { site, github, mate, pull } = await fixture();
  site.addCheck(pull.head, { name: 'test' });
  site.addCheck(site.tip('main')!, { name: 'test' });
  site.comment(pull, mate, 'Why?');
  site.checksForbidden = true;
  expect((await github.probe(EVERYTHING)).pulls).toMatchObject([{ checks: 'forbidden', unanswered: { length: 1 } }]);
});
