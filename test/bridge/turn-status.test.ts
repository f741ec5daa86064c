import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import {
  accessWithdrawn,
  bash,
  loginExpired,
  noCredit,
  organisationDisabled,
  promptTooLong,
  say,
  serverError,
  spendLimit,
  tierCap,
  together,
  unknownModel,
  usageLimit,
  withQuota,
  withTokens,
} from '../../demo/model/moves.ts';
import { done, finished, fixture, subscription } from './fixture.ts';

const inAnHour = Math.floor(Date.now() / 1000 + 3600) * 1000;
const unpaid = { status: 402, error: { type: 'billing_error', message: 'There is an issue with your billing.' } };

test('a resumed session has its history, the current rules, a cumulative cost and its own tokens', async () => {
  const { run, model, activity, tempDir } = await fixture([
    withTokens(together(say('Looking.'), bash('echo hello')), { input: 2000, output: 50 }),
    withTokens(done, { input: 3000, output: 20 }),
  ]);
  const first = await run({ prompt: 'First job', rules: 'Old rules' });
  const spend = { tokens: { input: 5000, output: 70 }, contextTokens: 3000 };
  expect(first).toMatchObject({ status: finished, ...spend });
  expect(first.sessionCostUsd).toBeGreaterThan(0);
  expect(activity.slice(0, 3)).toMatchObject([
    { type: 'message', text: 'Looking.' },
    { type: 'tool', name: 'Bash', summary: 'echo hello' },
    { type: 'tool-result', text: 'hello', isError: false },
  ]);

  const second = await run({ prompt: 'Second job', rules: 'New rules' });
  expect(second).toMatchObject({ status: finished, ...spend });
  expect(second.sessionCostUsd).toBeCloseTo(first.sessionCostUsd! * 2, 6);
  const last = model.turns.at(-1)!;
  expect(last).toMatchObject({ prompt: 'Second job', calls: [{ name: 'Bash', output: 'hello' }] });
  expect(last.text).toContain('First job');
  expect(last.system).toContain('New rules');
  expect(last.system).not.toContain('Old rules');
  expect(last.text).not.toContain('Co-Authored-By');
  expect(readdirSync(tempDir).filter((name) => name.startsWith('turn-'))).toEqual([]);
});

test('an agent that says "done" without a result has failed, also after the reminder', async () => {
  const { run, model } = await fixture([say('All done!')]);
  expect((await run()).status).toEqual({ kind: 'failed', message: 'The agent ended without a result' });
  expect(model.turns.map(({ prompt }) => prompt)).toEqual(['Do the work.', 'Do the work.']);
});

test('a result that breaks a rule which JSON Schema cannot express has failed', async () => {
  const { run } = await fixture([done]);
  const result = z.object({ answer: z.string().refine((answer) => answer !== 'done', 'say more') });
  expect((await run({ result })).status).toEqual({ kind: 'failed', message: expect.stringContaining('say more') });
});

test('the usage limit pauses until its reset, and the same session then goes on and reports its quota', async () => {
  const { run, play, model } = await fixture([usageLimit({ resetsAt: inAnHour })], subscription);
  expect((await run({ prompt: 'First try' })).status).toMatchObject({
    kind: 'paused',
    cause: 'usage',
    until: inAnHour,
  });

  const [onQuota, onExtraUsage] = [vi.fn(), vi.fn()];
  play(withQuota(done, { weeklyUsed: 0.42, resetsAt: inAnHour }));
  expect((await run({ onQuota, onExtraUsage })).status).toEqual(finished);
  expect(model.turns.at(-1)!.text).toContain('First try');
  expect(onQuota).toHaveBeenCalledWith({ weeklyUsed: 0.42, resetsAt: inAnHour });
  expect(onExtraUsage).not.toHaveBeenCalled();
});

test('a usage limit that names no reset still pauses', async () => {
  const { run } = await fixture([usageLimit()], subscription);
  expect((await run()).status).toMatchObject({ kind: 'paused', cause: 'usage', until: undefined });
});

test('one refusal of a login, as when another agent has just renewed it, pauses nothing', async () => {
  const { run, model } = await fixture(() => (model.turns.length > 1 ? done : loginExpired()));
  expect((await run()).status).toEqual(finished);
});

test('an expired login pauses without the ten retries, and the session resumes', async () => {
  const { run, play, model } = await fixture([loginExpired()]);
  expect((await run()).status).toMatchObject({ kind: 'paused', cause: 'login' });
  expect(model.turns.length).toBeLessThan(4);
  play(done);
  expect((await run()).status).toEqual(finished);
});

test.each([
  ['no login', done, {}, { kind: 'paused', cause: 'login' }],
  ['no credit', noCredit(), undefined, { kind: 'paused', cause: 'credit' }],
  ['an unpaid bill', unpaid, undefined, { kind: 'paused', cause: 'credit' }],
  ['a spend limit', spendLimit(), undefined, { kind: 'paused', cause: 'spend-limit' }],
  ["a workspace's spend limit", spendLimit('workspace'), undefined, { kind: 'paused', cause: 'spend-limit' }],
  ["the tier's cap", tierCap(), undefined, { kind: 'paused', cause: 'spend-limit' }],
  ["a key's disabled organisation", organisationDisabled(), undefined, { kind: 'paused', cause: 'organisation' }],
  ["a login's disabled organisation", organisationDisabled(), subscription, { kind: 'paused', cause: 'organisation' }],
  ['withdrawn access', accessWithdrawn(), subscription, { kind: 'paused', cause: 'access' }],
  ['an unknown model', unknownModel, undefined, { kind: 'paused', cause: 'model' }],
  ['a prompt that is too long', promptTooLong(), undefined, { kind: 'unresumable' }],
  ['an overloaded API', serverError(), undefined, { kind: 'interrupted' }],
])('%s is not the failure of the agent', async (_, move, login, status) => {
  const { run, env } = await fixture(typeof move === 'function' ? move : [move], login);
  expect((await run({ env: { ...env, CLAUDE_CODE_MAX_RETRIES: '0' } })).status).toMatchObject(status);
});

test('an API that drops the connection cuts the turn', async () => {
  const { run, env, model } = await fixture([done]);
  model.fault = () => 'lost';
  expect((await run({ env: { ...env, CLAUDE_CODE_MAX_RETRIES: '0' } })).status).toMatchObject({ kind: 'interrupted' });
});

test('an unknown session is unresumable, and costs nothing', async () => {
  const { run, id } = await fixture([done]);
  const outcome = await run({ session: { id, resume: true } });
  expect(outcome).toMatchObject({ status: { kind: 'unresumable' }, costUsd: 0 });
});

test('a turn ends at its budget, and its id cannot be started again', async () => {
  const { run, id } = await fixture(() => bash('true'));
  const limits = { silenceMs: 60_000, totalMs: 60_000, maxBudgetUsd: 0.01 };
  expect((await run({ limits })).status).toEqual({ kind: 'over-budget' });
  expect((await run({ session: { id, resume: false } })).status).toMatchObject({ kind: 'unresumable' });
});

test('a wrong flag or a missing binary fails with the reason', async () => {
  const { run, root } = await fixture([done]);
  const tools = { allowed: [], disallowed: [], permissionMode: 'reckless' };
  expect((await run({ tools })).status).toEqual({ kind: 'failed', message: expect.stringContaining('reckless') });
  const bin = join(root, 'nothing');
  expect((await run({ bin })).status).toEqual({ kind: 'failed', message: expect.stringContaining(`${bin} ENOENT`) });
});

test('a turn that is stopped, or killed from outside, in the middle of a tool can be resumed', async () => {
  const { run, cwd, play, model } = await fixture([bash('touch started; sleep 60')]);
  const stop = new AbortController();
  const stopped = run({ prompt: 'First try', signal: stop.signal });
  await expect.poll(() => existsSync(join(cwd, 'started')), { timeout: 30_000 }).toBe(true);
  stop.abort();
  expect(await stopped).toMatchObject({ status: { kind: 'stopped' }, tokens: { input: 1000 } });

  play(bash('kill -KILL $CLAUDE_PID'));
  expect((await run()).status).toEqual({ kind: 'interrupted', message: 'Claude Code was killed (SIGKILL)' });

  play(done);
  expect((await run({ prompt: 'Last try' })).status).toEqual(finished);
  expect(model.turns.at(-1)).toMatchObject({ prompt: 'Last try', text: expect.stringContaining('First try') });
});

test('a turn that is stopped before it starts calls no model', async () => {
  const { run, model } = await fixture([done]);
  expect((await run({ signal: AbortSignal.abort() })).status).toEqual({ kind: 'stopped' });
  expect(model.turns).toEqual([]);
});

test('a callback that throws leaves no CLI behind', async () => {
  const { run, cwd } = await fixture(({ calls }) =>
    calls.length ? new Promise(() => {}) : bash('echo $CLAUDE_PID > pid'),
  );
  const turn = run({
    onActivity({ type }) {
      if (type === 'tool-result') throw new Error('disk full');
    },
  });
  await expect(turn).rejects.toThrow('disk full');
  expect(() => process.kill(Number(readFileSync(join(cwd, 'pid'), 'utf8')), 0)).toThrow('ESRCH');
});
