import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sandboxProblem } from '../../lib/bridge/sandbox.ts';
import { runScript } from '../../lib/machine/run.ts';
import { withApp } from '../../lib/screenshots/app.ts';
import { connectHooks } from '../../lib/workspace/hooks.ts';
import { sandboxed } from '../../lib/workspace/sandbox.ts';
import { setUp } from '../../lib/workspace/set-up.ts';
import { appOptions, server } from '../screenshots/app-options.ts';
import { eventually } from '../support/night.ts';
import { scratch } from '../support/scratch.ts';
import { commit, fixture, read, write } from './fixture.ts';
import { options } from './set-up-options.ts';

const PATH = process.env.PATH!;
const hasSandbox = process.env.CI === 'true' || !(await sandboxProblem({ PATH }));
const isLinux = process.platform === 'linux';
/** Unlike 127.0.0.1, it is reached through the sandbox's proxy. Only Linux has it. */
const REGISTRY_HOST = '127.0.0.2';

function job(domains: string[] = []) {
  const [home, tempDir] = [scratch(), scratch()];
  write(home, { "it's [mine]/.env": 'A secret', '.ssh/id': 'A secret', 'open.txt': 'Hello', '.npm/_logs/a': '' });
  const privatePaths = ["it's [mine]/.env", '.ssh', '.netrc'].map((path) => join(home, path));
  const env = { PATH, HOME: home, TMPDIR: tempDir, npm_config_update_notifier: 'false' };
  const confine = sandboxed({ tempDir, privatePaths, domains }, env);
  const run = async (command: string, cwd = scratch(), signal?: AbortSignal) =>
    runScript(await confine(command, cwd), { cwd, env, signal, timeoutMs: 60_000 });
  return { home, tempDir, env, confine, run };
}

async function serve(host: string, body: string | Buffer) {
  const listener = createServer((_request, response) => response.end(body)).listen(0, host);
  await once(listener, 'listening');
  onTestFinished(() => void listener.close());
  return `http://${host}:${(listener.address() as AddressInfo).port}`;
}

describe.skipIf(!hasSandbox)('in the sandbox', () => {
  test('a command reads nothing private, and writes only to its folder and the temp folder', async () => {
    const { run, home, tempDir } = job();
    const cwd = scratch();
    const { stdout } = await run(
      'cat ~/it*/.env ~/.ssh/id ~/open.txt; touch here "$TMPDIR/there" ~/outside ~/.npm/_logs/b',
      cwd,
    );
    expect(stdout).toBe('Hello');
    const written = [join(cwd, 'here'), join(tempDir, 'there'), join(home, 'outside'), join(home, '.npm/_logs/b')];
    expect(written.map(existsSync)).toEqual([true, true, false, false]);
  });

  test("it cannot set hooks for git or Claude Code, and git sees none of the sandbox's placeholders", async () => {
    const worktree = await (await fixture()).open();
    const before = readdirSync(worktree.dir);
    const files = ['.claude/settings.local.json', '.git/hooks/pre-commit', '.git/config'];
    const tries = files.map((file) => `mkdir -p $(dirname ${file}); echo >> ${file} && echo ${file}`);
    const { stdout, ok } = await job().run(`${tries.join('\n')}\ngit status --porcelain`, worktree.dir);
    expect({ stdout, ok }).toEqual({ stdout: '', ok: true });
    expect(readdirSync(worktree.dir)).toEqual(before);
  });

  test('set-up can install commit hooks, and nothing else that it leaves in .git is obeyed', async () => {
    const worktree = await (await fixture()).open();
    const hook = '#!/bin/sh\nbasename $0 >> ignored\n';
    commit(worktree, { 'hooks/pre-commit': hook, 'hooks/post-index-change': hook });
    const command = `set -e; git config core.hooksPath hooks; git config core.fsmonitor hooks/pre-commit
      mkdir -p .git/hooks; cp hooks/* .git/hooks; ! mv .git moved`;
    await setUp(worktree, { ...options(command), ...job() });
    connectHooks(worktree.git, null);
    commit(worktree, { 'b.txt': 'new' });
    expect([read(worktree, 'ignored'), read(worktree, '.git/hooks/post-index-change')]).toEqual(['pre-commit\n', null]);
  });

  test('a failure keeps its exit code, and a command that is stopped does not pass', async () => {
    const { run } = job();
    expect(await run('exit 3')).toMatchObject({ exitCode: 3, stderr: expect.stringContaining('LO_SANDBOX=1') });
    const [cwd, stopping] = [scratch(), new AbortController()];
    const running = run('touch started; sleep 600', cwd, stopping.signal);
    await eventually(() => existsSync(join(cwd, 'started')));
    stopping.abort();
    expect(await running).toMatchObject({ ok: false });
    await expect.poll(() => readdirSync(cwd), { timeout: 20_000 }).toEqual(['started']);
  });

  test.runIf(isLinux)('set-up installs from a listed domain, and otherwise names the setting', async () => {
    const source = scratch();
    write(source, { 'package/package.json': '{"name":"shelf","version":"1.0.0"}' });
    execFileSync('tar', ['czf', 'shelf.tgz', 'package'], { cwd: source });
    const registry = await serve(REGISTRY_HOST, readFileSync(join(source, 'shelf.tgz')));
    const worktree = await (await fixture()).open();
    commit(worktree, { 'package.json': JSON.stringify({ dependencies: { shelf: `${registry}/shelf.tgz` } }) });
    const command = `npm install --no-package-lock --no-audit --registry ${registry}`;

    await expect(setUp(worktree, { ...options(command), ...job() })).rejects.toThrow(
      `refused connections to ${REGISTRY_HOST}. Add what is needed to LO_SANDBOX_DOMAINS`,
    );
    await setUp(worktree, { ...options(command), ...job([REGISTRY_HOST]) });
    expect(read(worktree, 'node_modules/shelf/package.json')).toContain('shelf');
    expect(await worktree.uncommitted()).toEqual([]);
  });

  test('what a package manager would install in the home folder is there for the next job', async () => {
    const worktree = await (await fixture()).open();
    await job().run('mkdir -p "$CARGO_HOME" && echo kept > "$CARGO_HOME/Cargo.lock"', worktree.dir);
    await worktree.recover();
    expect((await job().run('cat "$CARGO_HOME/Cargo.lock"', worktree.dir)).stdout).toBe('kept\n');
    expect(await worktree.uncommitted()).toEqual([]);
  });

  test.runIf(isLinux)('a server on this machine is out of reach', async () => {
    const url = await serve('127.0.0.1', 'Hello');
    const { stdout } = await job().run(`node -e "fetch('${url}').catch((error) => console.log(error.cause.code))"`);
    expect(stdout).toContain('ECONNREFUSED');
  });

  test.each(['localhost', '127.0.0.1'])('the app is confined, and answers at %s', async (host) => {
    const { confine, env } = job();
    const secret = 'require("fs").existsSync(process.env.HOME + "/.ssh/id")';
    const command = server(`response.write(${secret} + " "); request.pipe(response)`);
    const options = await appOptions({ command, confine, env, url: `http://${host}:$PORT` });
    const body = 'x'.repeat(500_000);
    const post = async (url: string) => (await (await fetch(url, { method: 'POST', body })).text()) === `false ${body}`;
    const answers = await withApp(options, (url) => Promise.all(Array(20).fill(url).map(post)));
    expect(answers).toEqual(Array(20).fill(true));
  });

  test('an app that crashes is reported with its output', async () => {
    const { confine, env } = job();
    const options = await appOptions({ command: 'echo no database; exit 3', confine, env });
    await expect(withApp(options, async () => {})).rejects.toThrow(/exited with code 3.*no database.*LO_SANDBOX=1/s);
  });
});
