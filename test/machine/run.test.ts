import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { isAlive } from '../../lib/machine/identity.ts';
import { NOT_FOUND, run, runScript, runSync } from '../../lib/machine/run.ts';
import { scratch } from '../support/scratch.ts';
import { adopt } from './children.ts';

const env = { PATH: '/usr/bin:/bin' };

it('passes arguments as text', async () => {
  const args = ['', 'a b', "it's", '$(echo no)', '*', 'two\nlines', '\\n', '🌙'];
  const expected = args.map((arg) => `[${arg}]`).join('');
  expect((await run(['printf', '[%s]', ...args], { env })).stdout).toBe(expected);
  expect(runSync(['printf', '[%s]', ...args], { env }).stdout).toBe(expected);
});

it('returns a failure, a missing program and a missing folder as results', async () => {
  expect(await run(['sh', '-c', 'echo why >&2; exit 3'])).toMatchObject({ ok: false, exitCode: 3, stderr: 'why\n' });
  expect(await run(['no-such-program'])).toMatchObject({ ok: false, exitCode: NOT_FOUND });
  const nowhere = await run(['true'], { cwd: join(scratch(), 'gone') });
  expect(nowhere).toMatchObject({ ok: false, exitCode: null, stderr: expect.stringContaining('ENOENT') });
});

it("does not run the user's .bashrc for a command that has input", async () => {
  const HOME = scratch();
  writeFileSync(join(HOME, '.bashrc'), 'echo welcome');
  expect((await run(['cat'], { env: { ...env, HOME }, input: 'text' })).stdout).toBe('text');
});

it('lets a command leave its input unread', async () => {
  expect((await run(['true'], { input: 'x'.repeat(5_000_000) })).ok).toBe(true);
});

it('ends a command at its timeout', async () => {
  expect(await run(['sleep', '600'], { timeoutMs: 20 })).toMatchObject({ ok: false, timedOut: true });
});

it('ends a cancelled script, even one that ignores SIGTERM', async () => {
  const [cwd, job] = [scratch(), new AbortController()];
  const result = runScript(`trap '' TERM; touch started; exec sleep 600`, { cwd, env, signal: job.signal });
  await expect.poll(() => existsSync(join(cwd, 'started')), { timeout: 10_000 }).toBe(true);
  job.abort();
  expect(await result).toMatchObject({ ok: false, timedOut: false });
});

it("keeps only the end of a script's output, and does not wait for what it left running", async () => {
  const { ok, stdout } = await runScript('seq 1000000; sleep 600 & echo $!', { env });
  const leftover = adopt(stdout.trim().split('\n').at(-1)!);
  expect([ok, isAlive(leftover)]).toEqual([true, true]);
  expect(stdout).toMatch(/^.{1000,10000}\n1000000\n\d+\n$/s);
});
