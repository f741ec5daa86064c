import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'dotenv';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { type Script, startModel } from '../../demo/model/index.ts';
import { ordinary } from '../../demo/script/ordinary.ts';
import { packageRoot } from '../../lib/config/package-root.ts';
import { cloneOf, commit, git, repository } from '../demo/repositories.ts';
import { eventually } from '../support/night.ts';
import { scratch } from '../support/scratch.ts';

/** Starts the built CLI with a HOME, a temporary folder and a process group of its own. */
function start(args: string[], shell: Record<string, string> = {}) {
  const temp = scratch();
  const env = { PATH: process.env.PATH, HOME: scratch(), TMPDIR: temp, ...shell };
  const options = { env, extendEnv: false, reject: false, detached: true };
  const child = execa(process.execPath, [join(packageRoot, 'dist/cli.js'), ...args], options);
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (text) => {
    output += text;
  });
  onTestFinished(async () => {
    child.kill();
    await child;
  });
  return {
    child,
    /** A terminal signals the whole process group. */
    pressCtrlC: () => process.kill(-child.pid!, 'SIGINT'),
    printed: (pattern: RegExp) => eventually(() => pattern.exec(output)),
    demoFolders: () => readdirSync(temp).filter((name) => name.startsWith('lo-demo-')),
  };
}

async function model(script: Script) {
  const standIn = await startModel(script);
  onTestFinished(standIn.close);
  return standIn;
}

function modificationTimes(dir: string) {
  const paths = ['.', ...readdirSync(dir, { recursive: true, encoding: 'utf8' })];
  return Object.fromEntries(paths.map((path) => [path, statSync(join(dir, path)).mtimeMs]));
}

test('an awkward repository gets a ready pull request for each ticket, and is not written', async () => {
  const gateway = await model(ordinary);
  const dir = repository('release/2.x', {
    '.gitignore': '*\n',
    '.gitmodules': '[submodule "vendor"]\n\tpath = vendor\n\turl = ../vendor\n',
    '.claude/settings.json': JSON.stringify({ env: { ANTHROPIC_BASE_URL: gateway.url } }),
    'src/a.txt': 'one\n',
  });
  git(dir, 'tag', '--annotate', 'v1.0', '-m', 'The first release');
  git(dir, 'update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},vendor`);
  commit(dir, { 'src/a.txt': 'two\n' });
  git(dir, 'checkout', '--detach', 'v1.0');
  writeFileSync(join(dir, 'src/a.txt'), 'not committed\n');
  const before = modificationTimes(dir);

  const ci = 'test -f installed && grep -q two src/a.txt && git describe | grep ^v1.0-';
  const { child, demoFolders } = start(
    ['demo', '--repo', join(dir, 'src'), '--ci', ci, '--ticket', 'Add a cache', '--ticket', 'Drop it\nIt is stale.'],
    { LO_SETUP_COMMAND: 'git describe > installed' },
  );
  const { stdout, stderr, exitCode } = await child;
  expect(exitCode, stdout + stderr).toBe(0);
  expect(stdout).toContain('In Todo:\n  ENG-1  Add a cache\n  ENG-2  Drop it\n\n');
  expect(stdout).toMatch(/✓ Set-up +`git describe > installed` passed\n +✓ CI .* passed on release\/2\.x/);
  expect(stdout).toMatch(/✓ Checks +`test -f installed.* passed on release\/2\.x/);
  expect(stdout).toMatch(/! Submodules/);
  expect(stdout).toMatch(/✓ ENG-1 +#\d is ready.*\n +✓ ENG-2 +#\d is ready/);
  expect(stdout).toMatch(/s {2}set-up on .*s {2}ENG-1 author.*s {2}ENG-2 review.*s {2}CI on 4 pushed commits, with/s);
  expect(parse(stdout.slice(stdout.indexOf('Settings for this repository')))).toEqual({
    LO_REPO: dir,
    LO_SETUP_COMMAND: 'git describe > installed',
    LO_CHECK_COMMAND: ci,
    LO_REQUIRE_GUIDE: '0',
  });
  expect(gateway.turns).toEqual([]);
  expect(modificationTimes(dir)).toEqual(before);
  expect(demoFolders()).toEqual([]);
});

test('when CI rejects a new file, the script makes another change', async () => {
  const dir = repository('main', { 'AGENTS.md': 'Be brief.\n', '.gitignore': 'build' });
  const ci = 'test "$(git ls-files | wc -l)" -eq 2 && git check-ignore build';
  const { stdout, exitCode } = await start(['demo', '--repo', dir, '--ci', ci], { LO_CHECK_COMMAND: 'off' }).child;
  expect(stdout).toMatch(/✓ ENG-1 +#1 is ready.*ENG-1 repair/s);
  expect(stdout).not.toContain('LO_REQUIRE_GUIDE');
  expect(stdout).not.toContain('with set-up');
  expect(exitCode).toBe(0);
});

test('--ci is the check command too, so its failure is mended before the push', async () => {
  const dir = repository('main', { 'AGENTS.md': 'Be brief.\n', '.gitignore': 'build' });
  const { stdout, exitCode } = await start(['demo', '--repo', dir, '--ci', 'test ! -e demo-eng-1.txt']).child;
  expect(stdout).toMatch(/✓ Checks .*✓ ENG-1 +#1 is ready/s);
  expect(stdout).not.toContain('ENG-1 repair');
  expect(exitCode).toBe(0);
});

test('a --ci that fails on the base is shown with its output, and nothing is repaired', async () => {
  const ci = 'echo sums are $((1 + 1)) off; exit 3';
  const { stdout, exitCode } = await start(['demo', '--repo', repository(), '--ci', ci]).child;
  expect(stdout).toMatch(/✗ CI .*exit code 3 on main, before any change.*\n +\| sums are 2 off/);
  expect(stdout).toMatch(/✗ ENG-1 +#1 is draft/);
  expect(stdout).not.toContain('repair');
  expect(exitCode).toBe(1);
});

test('with no --ci, the inferred check command is tried on the base, and its failure holds nothing', async () => {
  const dir = repository('main', { 'package.json': '{"scripts":{"test":"echo no database; exit 4"}}' });
  const { stdout, exitCode } = await start(['demo', '--repo', dir], { npm_config_update_notifier: 'false' }).child;
  expect(stdout).toMatch(/! Checks +`npm test` failed with exit code 4 on main.*\| no database.*✓ ENG-1/s);
  expect(stdout).toMatch(/# LO_CHECK_COMMAND='npm test' +# the default here/);
  expect(exitCode).toBe(0);
});

test('a set-up whose program is missing ends the demo before any ticket is taken', async () => {
  const shell = { LO_SETUP_COMMAND: 'absent-installer install' };
  const { stdout, exitCode } = await start(['demo', '--repo', repository()], shell).child;
  expect(stdout).toMatch(/✗ Set-up .*Install the program.*\n.*absent-installer: command not found/);
  expect(stdout).not.toContain('take the ticket');
  expect(exitCode).toBe(1);
});

test('Ctrl-C during the set-up ends it, and leaves nothing behind', async () => {
  const pidFile = join(scratch(), 'pid');
  const shell = { LO_SETUP_COMMAND: `echo $$ > '${pidFile}'; exec sleep 600` };
  const { child, demoFolders } = start(['demo', '--repo', repository()], shell);
  const pid = await eventually(() => existsSync(pidFile) && Number(readFileSync(pidFile, 'utf8')));
  child.kill('SIGINT');
  expect(await child).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('did not finish') });
  expect(() => process.kill(pid, 0)).toThrow();
  expect(demoFolders()).toEqual([]);
});

/** Starts a demo whose set-up passes in CI's clone and hangs in the agent's worktree. Returns once it hangs. */
async function startHangingJob(...flags: string[]) {
  const pidFile = join(scratch(), 'pid');
  const setUp = `case $PWD in */worktrees/*) echo $$ > '${pidFile}'; exec sleep 600; esac`;
  const demo = start(['demo', '--repo', repository(), ...flags], { LO_SETUP_COMMAND: setUp });
  const pid = await eventually(() => existsSync(pidFile) && Number(readFileSync(pidFile, 'utf8')));
  return { ...demo, pid };
}

test('Ctrl-C during a job, however often it is pressed, ends the job and says only that', async () => {
  const { child, pressCtrlC, demoFolders, pid } = await startHangingJob('--watch');
  const pressing = setInterval(pressCtrlC, 100);
  child.once('exit', () => clearInterval(pressing));
  const { stdout, stderr } = await child;
  expect(() => process.kill(pid, 0)).toThrow();
  expect(stdout, stderr).toMatch(/Interrupted.*✗ ENG-1.*Settings for this repository/s);
  expect(stdout).not.toMatch(/The night is over|resumes the work/);
  expect(demoFolders()).toEqual([]);
});

test('a reader that closes the output, as `head` does, ends the demo, and nothing is left behind', async () => {
  const { child, printed, demoFolders } = start(['demo', '--repo', repository()]);
  await printed(/Watch it at/);
  child.stdout.destroy();
  expect((await child).stderr).toBe('');
  expect(demoFolders()).toEqual([]);
});

test("--live --watch works on the user's own Claude settings, and leaves branches to fetch", async () => {
  const own = await model(ordinary);
  const envFile = join(scratch(), '.env');
  writeFileSync(envFile, `ANTHROPIC_BASE_URL=${own.url}\nANTHROPIC_API_KEY=dummy-key-of-the-user\n`);
  const dir = repository();
  const { child, printed, pressCtrlC } = start(['demo', '--repo', dir, '--live', '--watch', '--env', envFile]);
  const [, url, token] = await printed(/Watch it at (\S+)\/#token=(\S+)[\s\S]*The night is over/);
  expect((await fetch(`${url}/api/status`, { headers: { authorization: `Bearer ${token}` } })).status).toBe(200);
  pressCtrlC();

  const { stdout, exitCode } = await child;
  expect(stdout).toContain('The gate has stopped.');
  expect(stdout).toMatch(/! CI +it ran nothing/);
  expect(stdout).toMatch(/^ {2}LO_CI=none/m);
  expect(exitCode).toBe(0);
  expect(own.turns[0]?.headers['x-api-key']).toBe('dummy-key-of-the-user');
  const [fetchLine = '', kept = '', branch] = /git fetch (\S+) .*:([^\s']+)'?/.exec(stdout) ?? [];
  execFileSync('bash', ['-c', fetchLine], { cwd: dir, stdio: 'pipe' });
  expect(git(dir, 'diff', '--name-only', `main...${branch}`)).toBe('notes/ENG-1.md');
  expect(existsSync(join(dirname(dirname(kept)), '.env'))).toBe(false);
});

test('--serve serves the history and tags of a bare repository, and ends with the summary', async () => {
  const dir = repository('trunk');
  git(dir, 'tag', 'v1');
  commit(dir, { 'b.txt': 'two\n' });
  const folder = scratch();
  const { child, printed } = start(['demo', '--repo', cloneOf(dir, '--bare'), '--serve', folder, '--ticket', 'Tidy']);
  await printed(/^ready$/m);

  const envFile = join(folder, '.env');
  const { LO_GITHUB_API_URL, LO_GITHUB_REPO, GITHUB_TOKEN } = parse(readFileSync(envFile));
  const url = `${LO_GITHUB_API_URL!.replace('//', `//robin:${GITHUB_TOKEN}@`)}/${LO_GITHUB_REPO}.git`;
  expect(git(dir, 'ls-remote', '--symref', url)).toBe(git(dir, 'ls-remote', '--symref', '.'));
  const { items } = JSON.parse((await start(['gate', '--json', '--env', envFile]).child).stdout);
  expect(items).toMatchObject([{ title: 'Tidy' }]);

  child.kill();
  expect(await child).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('Settings for this repository') });
});

test('each of two repositories gets its own settings, ticket and summary', async () => {
  const site = repository('main', { 'a.txt': 'site\n' }, 'site');
  const api = repository('trunk', { 'AGENTS.md': 'Be brief.\n' }, 'api');
  const home = scratch();
  mkdirSync(join(home, 'repos'));
  writeFileSync(join(home, '.env'), 'LO_SETUP_COMMAND="test -f a.txt"\n');
  writeFileSync(join(home, 'repos/api.env'), 'LO_GITHUB_REPO=acme/api\nLO_SETUP_COMMAND="test -f AGENTS.md"\n');
  const { stdout, stderr, exitCode } = await start(['demo', '--repo', site, '--repo', api, '--env', join(home, '.env')])
    .child;
  expect(exitCode, stdout + stderr).toBe(0);
  expect(stdout).toMatch(
    /worked in site.*! Guide.*✓ ENG-1 +#1 is ready.*worked in api.*copied trunk.*✓ ENG-2 +#1 is ready/s,
  );
  expect(parse(stdout.slice(stdout.indexOf('Settings for api, in repos/api.env')))).toEqual({
    LO_REPO: api,
    LO_SETUP_COMMAND: 'test -f AGENTS.md',
    LO_REQUIRE_GUIDE: '',
  });
});

test('--serve serves several repositories, and a ticket that names one is filed only there', async () => {
  const folder = scratch();
  const repos = ['site', 'api'].flatMap((name) => ['--repo', repository('main', undefined, name)]);
  await start(['demo', ...repos, '--serve', folder, '--ticket', 'Both', '--ticket', 'One\nrepo: api']).printed(
    /^ready$/m,
  );
  const { github } = JSON.parse(readFileSync(join(folder, 'people.json'), 'utf8'));
  expect(github).toMatchObject({ repo: 'example/site', repos: ['example/site', 'example/api'] });
  const { items } = JSON.parse((await start(['gate', '--json', '--env', join(folder, '.env')]).child).stdout);
  expect(items.map(({ title, repoName }) => `${title} ${repoName}`).sort()).toEqual([
    'Both api',
    'Both site',
    'One api',
  ]);
});

test('wrong flags are refused before anything starts', async () => {
  const dir = repository();
  const refusals = {
    'Add --repo': ['--ci', 'make'],
    '--ticket is empty': ['--repo', dir, '--ticket', ' '],
    'would both be named my-project': ['--repo', dir, '--repo', repository()],
    'not a git repository': ['--repo', scratch()],
    'inside your repository': ['--repo', dir, '--serve', join(dir, 'stage')],
  };
  for (const [sentence, args] of Object.entries(refusals)) {
    const { child } = start(['demo', ...args]);
    expect(await child).toMatchObject({ exitCode: 2, stdout: '', stderr: expect.stringContaining(sentence) });
  }
});
