import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { installedClaude } from '../../demo/model/cli.ts';
import { bash, call } from '../../demo/model/moves.ts';
import { sandboxProblem } from '../../lib/bridge/sandbox.ts';
import { scratch } from '../support/scratch.ts';
import { done, finished, fixture, until } from './fixture.ts';

const problem = await sandboxProblem({ PATH: '/usr/local/bin:/usr/bin:/bin' });
const skipped = problem !== undefined && process.env.CI !== 'true';
if (skipped) console.warn(`Skipping the sandbox tests. ${problem}`);

const isLinux = process.platform === 'linux';
const plain = { denyRead: [], allowRead: [], allowWrite: [], allowedDomains: [] };

describe.skipIf(skipped)('in the sandbox', () => {
  test('secrets cannot be read, while the worktree beside the store can be written and committed', async () => {
    const { run, root, cwd, env, file, play, calls, model } = await fixture([]);
    const sh = (script: string) => execFileSync('sh', ['-ec', script], { cwd: root, env, encoding: 'utf8' });
    file('home/.gitconfig', '[user]\nname = A\nemail = a@example.com\n');
    file('origin/README.md', 'Hello');
    sh(`git -C origin init -q; git -C origin add .; git -C origin commit -qm Begin
        git clone -q --bare origin state/clone.git; git clone -q --shared state/clone.git '${cwd}'`);
    const store = file('state/store.db', 'marmalade');
    const key = file('home/.ssh/id_ed25519', 'marmalade');
    const dotenv = file('config [old]/.env', 'marmalade');
    const cache = join(file('cache/.keep', ''), '..');
    // Through node, so that it is the sandbox that refuses, and not a permission rule that recognises `cat`.
    const show = (path: string) => bash(`node -p "fs.readFileSync('${path}', 'utf8')"`);
    play(
      show(file('open.txt', 'public')),
      bash(`echo new > new.txt && git add -A && git commit -qm Work && touch '${cache}/entry'`),
      ...[store, key, dotenv].map(show),
      bash(`touch '${root}/state/clone.git/escaped'`),
      call('Bash', { command: 'touch ../escaped', dangerouslyDisableSandbox: true }),
      bash(`grep -rh NOTES_TOKEN '${env.TMPDIR}' --include=mcp.json`),
      done,
    );
    const { status } = await run({
      sandbox: { ...plain, denyRead: [store, `${store}-wal`, join(root, 'home/.ssh')], allowWrite: [cache] },
      denyRead: [dotenv],
      mcpServers: { notes: { command: 'false', env: { NOTES_TOKEN: 'marmalade' } } },
    });
    expect(status).toEqual(finished);
    expect(calls().slice(0, 2)).toMatchObject([{ output: 'public' }, { isError: false }]);
    expect(model.turns.at(-1)!.text).not.toContain('marmalade');
    expect(sh(`git -C '${cwd}' log --format=%s --name-only`)).toBe('Work\n\nnew.txt\nBegin\n\nREADME.md\n');
    expect(sh(`git -C '${cwd}' status --porcelain`)).toBe('');
    expect(existsSync(join(cache, 'entry'))).toBe(true);
    expect(existsSync(join(root, 'state/clone.git/escaped'))).toBe(false);
    expect(existsSync(join(cwd, '../escaped'))).toBe(false);
  });

  test.runIf(isLinux)('a CLI that is killed in a command leaves only the work in the worktree', async () => {
    const { run, root, cwd, env, file } = await fixture([bash(`touch work; ${until('released')}`)]);
    const git = (...args: string[]) => execFileSync('git', args, { cwd, env, encoding: 'utf8' });
    git('init', '-q');
    const bin = file('claude', `#!/bin/sh\necho $$ > '${root}/pid'\nexec setsid '${installedClaude()}' "$@"`, 0o755);
    const turn = run({ bin, sandbox: plain });
    await expect.poll(() => existsSync(join(cwd, 'work')), { timeout: 30_000 }).toBe(true);
    // Its whole group, or the sandbox's socat would outlive the test.
    process.kill(-Number(readFileSync(join(root, 'pid'), 'utf8')), 'SIGKILL');
    file('state/worktrees/eng-1/released', '');
    expect((await turn).status).toMatchObject({ kind: 'interrupted' });
    expect(git('status', '--porcelain')).toBe('?? released\n?? work\n');
    expect(existsSync(join(cwd, '.git/config.lock'))).toBe(false);
  });

  test('an inspecting turn still changes nothing', async () => {
    const { run, cwd, calls } = await fixture([bash('touch new.txt'), done]);
    expect((await run({ access: 'inspect', sandbox: plain })).status).toEqual(finished);
    expect(calls()).toMatchObject([{ isError: true }]);
    expect(readdirSync(cwd)).not.toContain('new.txt');
  });
});

describe.runIf(isLinux)('without bubblewrap', () => {
  test('the check says what to install', async () => {
    expect(await sandboxProblem({ PATH: scratch() })).toContain('apt-get install bubblewrap socat');
  });

  test('a turn fails before any model is called', async () => {
    const { run, env, model } = await fixture([done]);
    const { status } = await run({ sandbox: plain, env: { ...env, PATH: scratch() } });
    expect(status).toEqual({ kind: 'failed', message: expect.stringMatching(/sandbox/i) });
    expect(model.turns).toEqual([]);
  });
});
