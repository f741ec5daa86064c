import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { LOG_TAIL_CHARS } from '../../lib/machine/supervise.ts';
import { JOB_TAG, taggedProcesses } from '../../lib/machine/tagged.ts';
import { AppError, mustRunAlone, PortBusyError, withApp } from '../../lib/screenshots/app.ts';
import { appOptions, server } from './app-options.ts';
import { serve } from './site.ts';

const read = async (url: string) => (await fetch(url)).text();
const failure = (options) => withApp(options, read).catch((error) => error);
const SOON = { timeout: 20_000 };

it('runs two apps at once, each on its own port', async () => {
  const command = `${server('response.end(process.env.NAME)')} & wait`;
  const one = await appOptions({ command, env: { NAME: 'one' } });
  const two = await appOptions({ command, env: { NAME: 'two' }, url: `http://127.0.0.1:\${PORT}/` });
  const answers = await withApp(one, (first) => withApp(two, (second) => Promise.all([first, second].map(read))));
  expect(answers).toEqual(['one', 'two']);
});

it("gives the app nothing of the orchestrator's environment", async () => {
  vi.stubEnv('LINEAR_API_KEY', 'secret');
  onTestFinished(() => void vi.unstubAllEnvs());
  const options = await appOptions({ command: server('response.end(process.env.LINEAR_API_KEY ?? "none")') });
  expect(await withApp(options, read)).toBe('none');
});

it('waits while a proxy says that the app is starting, but takes a 500 for an answer', async () => {
  const command = server('response.writeHead(++asked < 3 ? 503 : 500).end(String(asked))', 'let asked = 0');
  expect(await withApp(await appOptions({ command }), read)).toBe('4');
});

it('reports a crash with the end of the log, and ends what the app had started', async () => {
  const command = `sleep 60 & seq 100000; printf '\\033[31mno database\\033[0m'; exit 3`;
  const error = await failure(await appOptions({ command }));
  expect(error).toBeInstanceOf(AppError);
  expect(error.message).toMatch(/^The app exited with code 3 before it answered.*100000\nno database$/s);
  expect(error.log.length).toBeLessThanOrEqual(LOG_TAIL_CHARS);
});

it('reports a crash in the middle of the screenshots', async () => {
  const options = await appOptions({
    command: `exec ${server('if (request.url === "/bug") throw Error("oops"); response.end()')}`,
  });
  const crash = async (url: string) => {
    const [app] = await taggedProcesses(options.env[JOB_TAG]!);
    await read(`${url}/bug`).catch(() => {});
    await vi.waitFor(() => expect(() => process.kill(app!.pid, 0)).toThrow(), SOON);
  };
  await expect(withApp(options, crash)).rejects.toThrow(/exited with code 1 while it was in use.*oops/s);
});

it.each([
  ['never listens', 'echo compiling; sleep 60'],
  ['listens and never answers', `echo compiling; ${server('')}`],
])('gives up on an app that %s', async (_, command) => {
  const error = await failure(await appOptions({ command, timeoutMs: 500 }));
  expect(error).toBeInstanceOf(AppError);
  expect(error.message).toMatch(/did not answer at http:\/\/127.0.0.1:\d+ within 0.5 s.*compiling/s);
});

it('kills an app that ignores SIGTERM, and passes on the failure of its user', async () => {
  const options = await appOptions({ command: server('response.end()', 'process.on("SIGTERM", () => {})') });
  await expect(withApp(options, () => Promise.reject(new Error('no browser')))).rejects.toThrow('no browser');
});

it('stops waiting when the job is cancelled', async () => {
  const job = new AbortController();
  const options = await appOptions({ command: 'touch started; sleep 60', signal: job.signal });
  const outcome = failure(options);
  await expect.poll(() => existsSync(join(options.cwd, 'started')), SOON).toBe(true);
  job.abort('cancelled');
  expect(await outcome).toBe('cancelled');
});

it('starts nothing where another app already answers', async () => {
  const other = await serve({ '/': 'The wrong app' });
  onTestFinished(other.close);
  const options = await appOptions({ command: 'touch started', url: other.url });
  expect(await failure(options)).toBeInstanceOf(PortBusyError);
  expect(existsSync(join(options.cwd, 'started'))).toBe(false);
});

it('says what is wrong with its settings', async () => {
  const problem = async (overrides) => (await failure(await appOptions(overrides))).message;
  expect(await problem({ command: 'true', url: 'localhost:3000' })).toContain('LO_APP_URL is "localhost:3000"');
  expect(await problem({})).toContain('exactly one of LO_APP_COMMAND and LO_APP_COMPOSE');
  expect(await problem({ composeFile: 'compose.yaml', env: { PATH: '/nowhere' } })).toMatch(/not be started.*docker/);
});

it.each([
  ['http://localhost:3000', true],
  ['http://localhost:3000/$PORTAL', true],
  ['http://localhost:$PORT', false],
  [`http://localhost:\${PORT}/shop`, false],
])('apps at %s must run alone: %s', async (url, expected) => {
  expect(await mustRunAlone(await appOptions({ command: 'npm start', url }))).toBe(expected);
});

it('seeds the app once it answers and before it is used, and a seed that fails is reported with its output', async () => {
  const command = server('response.end(String(++asked))', 'let asked = 0');
  const seedCommand = `node -e 'fetch("http://127.0.0.1:" + process.env.PORT)'`;
  expect(await withApp(await appOptions({ command, seedCommand }), read)).toBe('3');

  const error = await failure(await appOptions({ command, seedCommand: 'echo "no table $((1 + 1))" >&2; exit 3' }));
  expect(error).toBeInstanceOf(AppError);
  expect(error.message).toMatch(/^The seed command .* failed \(exit code 3\). Its output ends:\nno table 2$/);
});
