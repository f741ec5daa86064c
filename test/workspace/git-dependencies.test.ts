import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandboxProblem } from '../../lib/bridge/sandbox.ts';
import type { Config } from '../../lib/config/config.ts';
import { runScript } from '../../lib/machine/run.ts';
import { jobVariables } from '../../lib/runners/local/job-environment.ts';
import { addressesIn } from '../../lib/workspace/git-dependencies.ts';
import { httpUrlOf } from '../../lib/workspace/repository-url.ts';
import { sandboxed, unconfined } from '../../lib/workspace/sandbox.ts';
import { setUp } from '../../lib/workspace/set-up.ts';
import { scratch } from '../support/scratch.ts';
import { commit, fixture, read } from './fixture.ts';

const PATH = process.env.PATH!;
const HOME_URL = 'https://github.com/acme/shop.git';
const hasSandbox = process.env.CI === 'true' || !(await sandboxProblem({ PATH }));
const npm = (specifier: string) => JSON.stringify({ dependencies: { lib: specifier } });

const found = (file: string, text: string) =>
  addressesIn(file, text, new URL(HOME_URL)).map((address) => httpUrlOf(address, HOME_URL));

test.each([
  ['package.json', npm('github:acme/lib#v1')],
  ['package.json', npm('acme/lib')],
  ['package.json', npm('git+ssh://git@github.com:acme/lib.git#semver:^1')],
  ['package.json', npm('https://github.com/Acme/Lib')],
  ['package-lock.json', '"resolved": "git+ssh://git@github.com/acme/lib.git#0f544bc",'],
  ['yarn.lock', 'resolution: "lib@https://github.com/acme/lib.git#commit=0f544bc"'],
  ['pnpm-lock.yaml', 'resolution: {commit: 0f544bc, repo: git@github.com:acme/lib.git, type: git}'],
  ['requirements.txt', 'lib @ git+https://github.com/acme/lib.git@v1#egg=lib'],
  ['requirements.txt', `git+https://\${GITHUB_TOKEN}@github.com/acme/lib@main`],
  ['uv.lock', 'source = { git = "https://github.com/acme/lib?rev=v1#0f544bc" }'],
  ['poetry.lock', '[package.source]\ntype = "git"\nurl = "https://github.com/acme/lib.git"'],
  ['Cargo.toml', 'lib = { git = "ssh://git@github.com/acme/lib.git" }'],
  ['Cargo.lock', 'source = "git+https://github.com/acme/lib?branch=main#0f544bc"'],
  [
    'go.mod',
    'module github.com/acme/api\nrequire (\n\tgithub.com/acme/lib/v2 v2.0.0\n\tgithub.com/pkg/errors v0.9.1\n)',
  ],
  ['Gemfile.lock', 'GIT\n  remote: https://github.com/acme/lib.git\n'],
])('%s installs from a repository with %s', (file, text) => {
  expect(found(file, text)).toEqual(['https://github.com/acme/lib.git']);
});

test.each([
  ['package.json', JSON.stringify({ repository: 'git+https://github.com/acme/plans.git', main: 'dist/index.js' })],
  ['package.json', npm('file:vendor/lib')],
  ['package.json', npm('https://github.com/acme/plans/archive/v1.tar.gz')],
  ['package.json', '{ broken'],
  ['package-lock.json', '"funding": { "url": "https://github.com/acme/plans?sponsor=1" }'],
  ['requirements.txt', '# was git+https://github.com/acme/plans.git\nflask # git@github.com:acme/plans'],
  ['Cargo.toml', 'repository = "https://github.com/acme/plans"'],
  ['go.mod', 'go 1.22 // see github.com/acme/plans'],
])('%s only mentions a repository with %s', (file, text) => {
  expect(found(file, text)).toEqual([]);
});

test.each([
  ['https://github.com.example.org/acme/lib', 'https://github.com.example.org/acme/lib'],
  ['https://github.com@example.org/acme/lib', 'https://example.org/acme/lib'],
  ['git@example.org:group/sub/lib.git', 'https://example.org/group/sub/lib.git'],
  ['ssh://git@github.com:22/acme/lib/', 'https://github.com/acme/lib.git'],
  ['http://github.com/acme/lib', 'https://github.com/acme/lib.git'],
  ['https://github.com/acme/lib/info/refs', null],
  ['file:///home/me/lib', null],
  ['/home/me/lib', null],
])('%s is fetched from %s', (address, url) => {
  expect(httpUrlOf(address, HOME_URL)).toBe(url);
});

test.each(hasSandbox ? ['unconfined', 'in the sandbox'] : ['unconfined'])(
  "set-up installs the base's private git dependencies %s, with no credential and no other repository",
  async (mode) => {
    const { dir, github, open, personPushes, token } = await fixture();
    for (const name of ['one', 'two', 'payroll']) {
      github.addRepository(`acme/${name}`).commit({ 'package.json': JSON.stringify({ name, version: '1.0.0' }) });
    }
    const dependencies = { one: 'git+ssh://git@127.0.0.1/acme/one.git', two: `git+${github.url}/acme/two#main` };
    personPushes('main', { 'package.json': JSON.stringify({ dependencies }) });
    const worktree = await open();

    const tempDir = scratch();
    const agentEnv = { PATH, HOME: scratch(), npm_config_audit: 'false', npm_config_update_notifier: 'false' };
    const config = { stateDir: join(dir, 'my state'), agentEnv } as unknown as Config;
    const env = { ...jobVariables(config, 'job', 0), TMPDIR: tempDir, GIT_SSH_COMMAND: 'false' };
    const confine = mode === 'unconfined' ? unconfined : sandboxed({ tempDir, privatePaths: [], domains: [] }, env);
    const signal = new AbortController().signal;
    await setUp(worktree, { command: undefined, env, timeoutMs: 120_000, signal, confine, onStart() {} });
    for (const name of ['one', 'two']) expect(read(worktree, `node_modules/${name}/package.json`)).toContain(name);

    commit(worktree, { 'package.json': npm(`git+${github.url}/acme/payroll.git`) });
    await open();
    const succeeds = async (script: string) =>
      (await runScript(await confine(script, worktree.dir), { cwd: worktree.dir, env })).ok;
    expect(await succeeds(`git ls-remote ${github.url}/acme/payroll.git`)).toBe(false);
    expect(await succeeds(`git push ${github.url}/acme/two HEAD:refs/heads/mine`)).toBe(false);
    expect(JSON.stringify(env) + worktree.clone.git.readFile('redirects.gitconfig')).not.toContain(token);
    expect(github.requests.filter(({ path, authorization }) => path.includes('payroll') && authorization)).toEqual([]);
  },
);
