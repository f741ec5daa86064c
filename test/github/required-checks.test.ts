import { expect, test } from 'vitest';
import { type Rule, ruleset } from '../../demo/github/rules.ts';
import type { Pull } from '../../lib/domain/pull.ts';
import { assess } from '../../lib/plan/evidence.ts';
import { world } from '../plan/worlds.ts';
import { EVERYTHING, fixture, LONG_AGO } from './fixture.ts';

const ACTIONS = 15_368;
/** Long after the commit was first seen. */
const ci = (pull: Pull) => assess({ ...pull, headSeenAt: 0 }, world().policy, Date.now()).evidence.ci;
const showing = (state: string, text: string) => ({ state, text: expect.stringContaining(text) });
const requiring = (context: string, integration_id?: number): Rule => ({
  type: 'required_status_checks',
  parameters: { required_status_checks: [{ context, integration_id }], strict_required_status_checks_policy: false },
});

async function probing() {
  const stage = await fixture();
  let last: Awaited<ReturnType<typeof stage.github.probe>> | undefined;
  async function probe() {
    stage.pull.updatedAt = LONG_AGO;
    stage.site.requests.length = 0;
    last = await stage.github.probe(EVERYTHING, last);
    return { ...last, ci: ci(last.pulls[0]!), requests: stage.site.requests.map(({ name }) => name) };
  }
  return { ...stage, probe };
}

test.each(['write', 'admin'] as const)('with %s access, rulesets and classic protection both count', async (access) => {
  const { site, me, pull, probe } = await probing();
  me.permission = access;
  site.addCheck(pull.head, { name: 'lint' });
  expect((await probe()).ci.state).toBe('passed');

  site.rulesets.push(ruleset([requiring('unit')]), { ...ruleset([requiring('trial')]), enforcement: 'evaluate' });
  site.protections.main = { required_status_checks: { contexts: ['jenkins', 'unit'] } };
  expect((await probe()).ci).toMatchObject(showing('pending', 'not reported: unit, jenkins.'));
  site.addCheck(pull.head, { name: 'unit' });
  expect((await probe()).ci).toMatchObject(showing('pending', 'not reported: jenkins.'));
  site.addStatus(pull.head, { context: 'jenkins', state: 'success' });
  expect((await probe()).ci.state).toBe('passed');
  expect((await probe()).requests).toEqual(['Probe']);
});

test('a required check counts only from its own app, and a status of its name must pass too', async () => {
  const { site, mate, pull, read } = await fixture();
  site.rulesets.push(ruleset([requiring('test', ACTIONS)]));
  site.addCheck(pull.head, { name: 'test', workflow: null });
  site.addStatus(pull.head, { context: 'test', state: 'success', creator: mate });
  expect(ci(await read())).toMatchObject(showing('pending', 'not reported: test'));
  site.addCheck(pull.head, { name: 'test' });
  expect(ci(await read()).state).toBe('passed');
  site.addStatus(pull.head, { context: 'test', state: 'failure', creator: mate });
  expect(ci(await read()).state).toBe('failed');
});

test('a required workflow is known by its file, and all its jobs are required', async () => {
  const { site, pull, read } = await fixture();
  const path = '.github/workflows/audit.yml';
  site.rulesets.push(ruleset([{ type: 'workflows', parameters: { workflows: [{ path, repository_id: 1 }] } }]));
  site.addCheck(pull.head, { name: 'test' });
  expect(ci(await read())).toMatchObject(showing('pending', `not reported: workflow ${path}`));
  site.addCheck(pull.head, { name: 'licences', workflow: 'Audit' });
  expect(ci(await read()).state).toBe('passed');
  site.addCheck(pull.head, { name: 'advisories', workflow: 'Audit', conclusion: 'failure' });
  expect(ci(await read()).state).toBe('failed');
});

test('a check that was seen and has gone is pending, until it is back or there is another commit', async () => {
  const { site, pull, probe } = await probing();
  site.addCheck(pull.head, { name: 'lint' });
  site.addCheck(pull.head, { name: 'test', status: 'in_progress' });
  await probe();
  site.checks.pop();
  for (const _again of [1, 2]) expect((await probe()).ci).toMatchObject(showing('pending', 'no longer lists: test'));
  site.addCheck(pull.head, { name: 'test' });
  expect((await probe()).ci.state).toBe('passed');
  site.addCheck(site.commit({ branch: 'fix', files: { 'b.txt': 'b' }, message: 'More' }), { name: 'lint' });
  expect((await probe()).ci.state).toBe('passed');
});

test("a review bot, a preview and a sign-off are not CI, but another app's tests are", async () => {
  const { site, pull, read } = await fixture();
  site.addStatus(pull.head, { context: 'CodeRabbit', state: 'success' });
  site.addStatus(pull.head, { context: 'Shop', state: 'success', creator: { login: 'vercel', bot: true } });
  site.addCheck(pull.head, {
    name: 'Workers Builds',
    workflow: null,
    app: { id: 3, slug: 'cloudflare-workers-and-pages' },
  });
  site.addCheck(pull.head, { name: 'DCO', workflow: null });
  site.addCheck(pull.head, { name: 'claude-review' });
  expect(ci(await read())).toMatchObject(showing('pending', 'no CI ran'));
  site.addStatus(pull.head, { context: 'ci/circleci: build-and-deploy', state: 'success' });
  expect(ci(await read()).state).toBe('passed');
});

test('a broken workflow file is red, beside green required checks and a green workflow of the same name', async () => {
  const { site, pull, read } = await fixture();
  site.rulesets.push(ruleset([requiring('test')]));
  const run = { sha: pull.head, workflow: 'CI', event: 'pull_request', status: 'completed' } as const;
  site.addCheck(pull.head, { name: 'test' });
  site.suites.push({ ...run, workflowFile: 'broken.yml', conclusion: 'failure' }, { ...run, conclusion: 'success' });
  expect(ci(await read())).toMatchObject(showing('failed', 'workflow CI'));
});

test('a job does not replace one in another workflow of the same name', async () => {
  const { site, pull, read } = await fixture();
  site.addCheck(pull.head, { name: 'test', conclusion: 'failure' });
  site.addCheck(pull.head, { name: 'test', workflowFile: 'copy.yml' });
  expect(ci(await read()).state).toBe('failed');
});

test.each([
  ['cancelled', 'passed'],
  ['failure', 'failed'],
] as const)('a twin that ends as %s beside a green run leaves CI %s', async (conclusion, state) => {
  const { site, pull, read } = await fixture();
  site.addCheck(pull.head, { name: 'test' });
  site.addCheck(pull.head, { name: 'test', event: 'push', conclusion });
  site.suites.push({ sha: pull.head, workflow: 'CI', event: 'pull_request_target', status: 'completed', conclusion });
  expect(ci(await read()).state).toBe(state);
});

test("a workflow that was cancelled before it made a job is not excused by another workflow's pass", async () => {
  const { site, pull, read } = await fixture();
  site.addCheck(pull.head, { name: 'lint', workflow: 'Lint' });
  site.suites.push({ sha: pull.head, workflow: 'CI', event: 'push', status: 'completed', conclusion: 'cancelled' });
  expect(ci(await read())).toMatchObject(showing('pending', 'was cancelled'));
});

test("DCO's action_required is a failure, and the agent is told what it says", async () => {
  const { site, github, pull, read } = await fixture();
  const summary = 'The sign-off is missing.';
  site.addCheck(pull.head, { name: 'DCO', workflow: null, conclusion: 'action_required', title: 'DCO', summary });
  const { verdict, failed } = assess(await read(), world().policy, Date.now()).ci;
  expect([verdict, await github.readFailureLogs(failed)]).toMatchObject([
    'red',
    [{ log: expect.stringContaining(summary) }],
  ]);
});

test("on another base, that base's rules and CI are read, and an idle probe is still one request", async () => {
  const { site, mate, pull, probe } = await probing();
  const release = site.commit({ branch: 'release/2', files: { 'r.txt': 'r' }, message: 'Release' });
  site.rulesets.push(ruleset([requiring('unit')]), ruleset([requiring('upgrade')], ['refs/heads/release/*']));
  site.addCheck(pull.head, { name: 'unit', startedAt: LONG_AGO });
  expect((await probe()).ci.state).toBe('passed');

  site.setBase(pull, mate, 'release/2');
  expect((await probe()).ci).toMatchObject(showing('pending', 'not reported: upgrade.'));
  await probe();
  expect((await probe()).requests).toEqual(['Probe']);
  site.addCheck(release, { name: 'upgrade', event: 'push', conclusion: 'failure' });
  const { bases } = await probe();
  expect(bases.find(({ branch }) => branch === 'release/2')).toMatchObject({ checks: [{ state: 'failed' }] });

  site.rulesets.pop();
  expect((await probe()).ci).toMatchObject(showing('warning', 'before its base was changed: unit'));
  expect((await probe()).pulls[0]!.draftToggles).toBe(0);
});

test('entering the merge queue is noticed, though nothing else changes, and so is being thrown out', async () => {
  const { site, pull, probe } = await probing();
  await probe();
  pull.isInMergeQueue = true;
  expect((await probe()).pulls).toMatchObject([{ isQueued: true }]);
  site.ejectFromQueue(pull, 'failed_checks');
  expect((await probe()).pulls).toMatchObject([{ isQueued: false, dequeued: { reason: 'failed_checks' } }]);
});
