import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { installedClaude } from '../../demo/model/cli.ts';
import { attachSession } from '../../lib/bridge/attach.ts';
import { isAgentConfig } from '../../lib/bridge/guides.ts';
import { checkLogin } from '../../lib/bridge/login.ts';
import { done, fixture, subscription } from './fixture.ts';

test.each([
  [{ ...subscription, ANTHROPIC_API_KEY: 'dummy' }, 'The API key from ANTHROPIC_API_KEY pays, per token.'],
  [subscription, 'The Claude subscription pays.'],
])('the login check says who pays, and calls no model: %o', async (login, pays) => {
  const { env, model } = await fixture([], login);
  expect(await checkLogin(installedClaude()!, env)).toEqual({ ok: true, version: expect.stringMatching(/^2\./), pays });
  expect(model.turns).toEqual([]);
});

test('the login check says how to fix a missing login, a missing binary and an old one', async () => {
  const { env, file } = await fixture([], {});
  const fix = async (bin: string) => ((await checkLogin(bin, env)) as any).fix;
  const version = (number: string) => file(number, `#!/bin/sh\necho '${number} (Claude Code)'`, 0o755);
  expect(await fix(installedClaude()!)).toContain('claude auth login');
  expect(await fix('no-such-claude')).toContain('LO_CLAUDE_BIN');
  expect(await checkLogin(version('2.1.99'), env)).toMatchObject({
    problem: 'Claude Code is 2.1.99, but agents need 2.1.281 or later.',
  });
  expect(await fix(version('2.1.280'))).toContain('claude update');
  expect(await fix(version('2.1.281'))).not.toContain('claude update');
});

test('attaching resumes the session in its folder, with only the given environment', async () => {
  const { cwd, file } = await fixture([]);
  const bin = file('claude', '#!/bin/sh\necho "$@" "$MARK" "$VITEST." > seen\nexit 7', 0o755);
  expect(await attachSession({ bin, cwd, env: { MARK: 'given' }, sessionId: 'abc' })).toBe(7);
  expect(readFileSync(join(cwd, 'seen'), 'utf8')).toBe('--resume abc given .\n');
});

test('files that instruct the CLI are recognised at any depth', () => {
  const config = [
    'CLAUDE.md',
    'a/claude.md',
    'CLAUDE.local.md',
    'a/AGENTS.md',
    '.claude',
    'a/.claude/b/c',
    '.mcp.json',
  ];
  const other = ['README.md', 'NOT-CLAUDE.md', 'CLAUDE.md.ts', '.claude-plugin/plugin.json', 'lib/mcp.json'];
  expect([...config, ...other].filter(isAgentConfig)).toEqual(config);
});

test('a mistake in a script fails the turn at once, with its message', async () => {
  const { run } = await fixture(() => {
    throw new Error('no such step');
  });
  expect((await run()).status).toEqual({ kind: 'failed', message: expect.stringContaining('no such step') });
});

test('a result that is a union at the top is refused, as by the real API', async () => {
  const { run } = await fixture([done]);
  const result = z.union([z.object({ answer: z.string() }), z.object({ question: z.string() })]);
  expect((await run({ result })).status).toMatchObject({ kind: 'failed' });
});
