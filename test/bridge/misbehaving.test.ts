import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { boundedLines, MAX_LINE_CHARS } from '../../lib/bridge/events.ts';
import { GRACE_MS, TICK_MS, Timeouts } from '../../lib/bridge/timeouts.ts';
import { runTurn } from '../../lib/bridge/turn.ts';
import { finished, ordinary } from './fixture.ts';

const emit = (event: object) => `echo '${JSON.stringify(event)}'`;
const INIT = emit({ type: 'system', subtype: 'init', sandbox_enabled: false });
const HEARTBEAT = emit({ type: 'tool_progress', heartbeat: true });
const RESULT = emit({ type: 'result', is_error: false, structured_output: { answer: 'done' } });

// Most of these tests only wait for a limit, so they run at once, and share a folder that outlasts them all.
const root = mkdtempSync(join(tmpdir(), 'lo-'));
afterAll(() => rmSync(root, { recursive: true }));

/** A shell script in place of the CLI, for what the real one cannot be made to do. */
function fake(...lines: string[]) {
  const cwd = mkdtempSync(join(root, 'cli-'));
  writeFileSync(join(cwd, 'claude'), ['#!/bin/sh', ...lines].join('\n'), { mode: 0o755 });
  const request = { ...ordinary, bin: join(cwd, 'claude'), cwd, tempDir: cwd, env: { PATH: '/usr/bin:/bin' } };
  const rest = { session: { id: 'any', resume: false }, signal: new AbortController().signal, onActivity() {} };
  return { cwd, run: (changes = {}) => runTurn({ ...request, ...rest, ...changes }) };
}

test.concurrent('a CLI that sends its result and stays is ended, and the inbox is left alone once its input is closed', async () => {
  const echoPrompt = 'read cost; read -r prompt; printf "%s\\n" "$prompt"';
  const { run, cwd } = fake(echoPrompt, INIT, RESULT, 'cat > /dev/null', 'touch closed', 'exec sleep 600');
  const inbox = () => (existsSync(join(cwd, 'closed')) ? expect.unreachable() : []);
  expect((await run({ inbox, limits: { silenceMs: 1000, totalMs: 600_000 } })).status).toEqual(finished);
  expect(existsSync(join(cwd, 'closed'))).toBe(true);
});

test.concurrent('a CLI that falls silent is ended', async () => {
  const { run } = fake(INIT, 'exec sleep 600');
  const { status } = await run({ limits: { silenceMs: 200, totalMs: 600_000 } });
  expect(status).toEqual({ kind: 'failed', message: 'The agent was silent for 0.2 s' });
});

test.concurrent('a heartbeat is not silence, but the total limit still holds', async () => {
  const { run } = fake(INIT, `while :; do ${HEARTBEAT}; sleep 0.05; done`);
  const { status } = await run({ limits: { silenceMs: 1000, totalMs: 1400 } });
  expect(status).toEqual({ kind: 'failed', message: 'The agent reached its time limit of 1.4 s' });
});

test.concurrent('a CLI that exits while its child holds its output is not waited for', async () => {
  const { run, cwd } = fake(INIT, 'sleep 600 &', 'echo $! > child', RESULT);
  const { status } = await run();
  process.kill(Number(readFileSync(join(cwd, 'child'), 'utf8')));
  expect(status).toEqual(finished);
});

test.concurrent('a CLI that ignores SIGTERM is killed', async () => {
  const { run } = fake(`trap '' TERM`, INIT, 'exec sleep 600');
  const stop = new AbortController();
  expect((await run({ signal: stop.signal, onStart: () => stop.abort() })).status).toEqual({ kind: 'stopped' });
});

test.concurrent('a CLI that ignores the sandbox settings is not left to work', async () => {
  const { run } = fake(INIT, 'exec sleep 600');
  const { status } = await run({ sandbox: { denyRead: [], allowRead: [], allowWrite: [], allowedDomains: [] } });
  expect(status).toEqual({ kind: 'failed', message: expect.stringContaining('without the sandbox') });
});

test('noise between the events is passed over', async () => {
  const { run } = fake('echo hello', 'echo null', INIT, emit({ type: 'assistant' }), RESULT);
  expect((await run()).status).toEqual(finished);
});

test('of a flood on stderr only the end is kept, though the prompt was never read', async () => {
  const { run } = fake('yes | head -c 1000000 >&2', 'echo the reason >&2', 'exit 3');
  const { status } = await run({ prompt: 'x'.repeat(1_000_000) });
  expect(status).toEqual({ kind: 'failed', message: expect.stringMatching(/^.*code 3.{0,4100}the reason$/s) });
});

test('an endless line is cut, and the next one is whole', async () => {
  const chunks = ['x'.repeat(MAX_LINE_CHARS - 1), 'xxx', 'xx\nne', 'xt'].map((text) => Buffer.from(text));
  const lengths = [];
  for await (const line of boundedLines(Readable.from(chunks, { objectMode: false }))) lengths.push(line.length);
  expect(lengths).toEqual([MAX_LINE_CHARS, 'next'.length]);
});

test('after its result, a CLI has only the grace period, however much it prints', () => {
  const timeouts = new Timeouts({ silenceMs: 600_000, totalMs: 600_000 });
  for (let ms = 0; ms < GRACE_MS; ms += TICK_MS) expect(timeouts.tick(false)).toBeUndefined();
  timeouts.resetSilence();
  expect(timeouts.tick(false)).toContain('after its result');
});

test('hours on the clock, as after a sleep, use up no limit', async () => {
  const { run } = fake(INIT, 'grep -q "Good morning"', RESULT);
  vi.useFakeTimers({ toFake: ['Date', 'performance', 'hrtime'] });
  onTestFinished(() => void vi.useRealTimers());
  const onStart = () => vi.advanceTimersByTime(8 * 3600_000);
  expect((await run({ onStart, inbox: () => ['Good morning'] })).status).toEqual(finished);
});
