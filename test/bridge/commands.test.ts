import { expect, test } from 'vitest';
import { bash, delegate, serverError, write } from '../../demo/model/moves.ts';
import { done, finished, fixture } from './fixture.ts';

test('denied calls are listed, and a protected path is told from a rule', async () => {
  const { run } = await fixture([
    write('.husky/pre-commit', 'npm test'),
    bash('terraform apply'),
    write('.github/CODEOWNERS', '* @ada'),
    done,
  ]);
  const tools = { allowed: [], disallowed: ['Bash(terraform *)'], permissionMode: 'dontAsk' };
  const { status, denials } = await run({ tools });
  expect(status).toEqual(finished);
  expect(denials).toEqual([
    { tool: 'Write', target: '.husky/pre-commit', isProtected: true },
    { tool: 'Bash', target: 'terraform apply', isProtected: false },
  ]);
});

test('a denial is not blamed for a turn that the API ended', async () => {
  const { run, env } = await fixture([write('.npmrc', ''), serverError()]);
  const outcome = await run({ env: { ...env, CLAUDE_CODE_MAX_RETRIES: '0' } });
  expect(outcome).toMatchObject({ status: { kind: 'interrupted' }, denials: [] });
});

test("a command has our time limit, not the CLI's two minutes", async () => {
  const { run, calls } = await fixture([bash('sleep 30'), done]);
  const { status } = await run({ limits: { silenceMs: 60_000, totalMs: 3_600_000, commandMs: 500 } });
  expect(status).toEqual(finished);
  expect(calls()[0]).toMatchObject({ isError: true, output: expect.stringContaining('timed out') });
});

test("a subagent's long, quiet command is not silence, but a model that does not answer is", async () => {
  const { run, activity } = await fixture(({ prompt, calls }) => {
    if (prompt !== 'Run the tests.') return delegate('tester', 'Run the tests.');
    return calls.length === 0 ? bash('sleep 6; echo passed') : new Promise(() => {});
  });
  const subagents = { tester: { description: 'Tests', prompt: 'You test.' } };
  const { status } = await run({ subagents, limits: { silenceMs: 5_000, totalMs: 90_000, commandMs: 60_000 } });
  expect(activity).toContainEqual(expect.objectContaining({ type: 'tool-result', text: 'passed' }));
  expect(status).toEqual({ kind: 'failed', message: 'The agent was silent for 5 s' });
});
