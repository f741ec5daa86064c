import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { sandboxProblem } from '../../lib/bridge/sandbox.ts';
import { packageRoot } from '../../lib/config/package-root.ts';
import { eventually } from '../support/night.ts';
import { CLI, newcomer, variablesIn } from './newcomer.ts';

const IN_TERMINAL = ['-c', 'import pty, sys; pty.spawn(sys.argv[1:])', 'sh', '-c', 'stty cols 200 rows 50; "$@"', 'sh'];
const [ENTER, DOWN, TAB] = ['\r', '\x1b[B', '\t'];
const hasSandbox = !(await sandboxProblem({ PATH: process.env.PATH! }));

async function beforeInit() {
  const user = await newcomer();
  const standIns = Object.entries(variablesIn(user.envFile)).filter(([name]) =>
    /_URL$|CLAUDE|ANTHROPIC|BROWSER/.test(name),
  );
  return {
    ...user,
    init: ['init', '--set', ...standIns.map((pair) => pair.join('='))],
    keys: ['--linear-key', user.owner.linear.key, '--github-token', user.owner.github.token],
    file: join(user.home, '.config/linear-orchestrator/.env'),
    link: join(user.home, '.claude/skills/linear-orchestrator'),
  };
}

it('offers the real board, asks again after a wrong key, and ends with the checks and a dry run', async () => {
  const { init, inShell, owner, linear, github, file, link, checkout, ticket } = await beforeInit();
  const columns = [
    ['Ideas', 'backlog'],
    ['Up next', 'unstarted'],
    ['Doing', 'started'],
    ['Code review', 'started'],
  ] as const;
  const team = linear.addTeam({ name: 'Web', key: 'WEB', states: columns.map(([name, type]) => ({ name, type })) });
  ticket('Round the corners', { team, state: 'Up next' });

  const terminal = execa('python3', [...IN_TERMINAL, process.execPath, CLI, ...init, '--env', file], inShell);
  onTestFinished(() => void terminal.kill());
  let [screen, seen] = ['', 0];
  terminal.stdout.setEncoding('utf8').on('data', (text) => (screen += stripVTControlCharacters(text)));
  async function see(text: string) {
    await eventually(() => screen.includes(text, seen));
    seen = screen.indexOf(text, seen) + text.length;
  }
  async function acceptSandbox() {
    await see('in a sandbox');
    terminal.stdin.write('y');
    await see('Which domains');
    terminal.stdin.write(`*.example.com${ENTER}`);
  }
  for (const [question, typed] of [
    ['Your Linear API key', 'lin_api_wrong'],
    ['LINEAR_API_KEY was not accepted', null],
    ['Your Linear API key', owner.linear.key],
    ['Web (WEB)', DOWN],
    ['take first?', ''],
    ['after those, if any', `sam${TAB}`],
    ...['tickets from?', 'is taken?', 'is ready?', 'A blocked ticket can', 'your checkout'].map((question) => [
      question,
      '',
    ]),
    ['GitHub token', owner.github.token],
    ...['Which branch', 'command installs', 'npm test', 'command starts', 'At which URL', 'Link the'].map(
      (question) => [question, ''],
    ),
  ]) {
    if (question === 'Link the' && hasSandbox) await acceptSandbox();
    await see(question!);
    if (typed !== null) terminal.stdin.write(typed + ENTER);
  }
  await see('Run `start` to begin');

  expect(screen).toMatch(/✓ Linear +robin on Web \(WEB\); Up next → Doing → Code review.*WEB-1: take the ticket/s);
  expect(screen).not.toContain(owner.linear.key);
  expect(variablesIn(file)).toMatchObject({
    LO_STACK_DEPTH: '4',
    LINEAR_API_KEY: owner.linear.key,
    LO_TEAM: 'WEB',
    LO_TIER1: 'me',
    LO_TIER2: 'sam@example.com',
    LO_REPO: checkout,
    LO_BASE: 'main',
    LO_APP_COMMAND: 'npm run start',
  });
  expect(screen).toMatch(/✓ Checks +`npm test` passes on main/);
  expect(variablesIn(file)).not.toHaveProperty('LO_CHECK_COMMAND');
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readlinkSync(link)).toBe(packageRoot);
  if (hasSandbox) expect(variablesIn(file)).toMatchObject({ LO_SANDBOX: '1', LO_SANDBOX_DOMAINS: '*.example.com' });
  expect(github.pulls).toEqual([]);
});

it('changes an .env only when told to, keeps its other lines, and never replaces another install', async () => {
  const { init, keys, run, file, link } = await beforeInit();
  const mine = '# Mine\nexport LO_TIER1="sam"\nLO_MAX_AGENTS=3 # a small laptop\n';
  for (const dir of [dirname(file), link]) mkdirSync(dir, { recursive: true });
  writeFileSync(file, mine, { mode: 0o644 });
  writeFileSync(join(link, 'SKILL.md'), 'An earlier version');
  const args = [...init, ...keys, '--env', file, '--tier1', 'me', '--json'];

  expect(await run(args)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/LO_TIER1.*--force/) });
  expect(readFileSync(file, 'utf8')).toBe(mine);

  const { stdout, stderr } = await run([...args, '--force']);
  expect(JSON.parse(stdout), stderr).toMatchObject({
    doctor: { ok: true },
    skill: expect.stringContaining('not linked'),
  });
  expect(readFileSync(file, 'utf8')).toContain('# Mine\nexport LO_TIER1=me\nLO_MAX_AGENTS=3 # a small laptop\n');
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(variablesIn(file)).not.toHaveProperty('LO_SANDBOX');
  expect(readdirSync(link)).toEqual(['SKILL.md']);
});

it('saves the keys that only the shell has, and says so of what it does not save', async () => {
  const { init, run, file, owner } = await beforeInit();
  const shell = {
    LINEAR_API_KEY: owner.linear.key,
    GITHUB_TOKEN: owner.github.token,
    CLAUDE_CODE_OAUTH_TOKEN: 'of-the-shell',
    NO_PROXY: 'intranet.test',
  };
  const { stdout, stderr } = await run([...init, '--env', file, '--no-link', '--check-command', 'off'], shell);
  expect(variablesIn(file), stderr).toMatchObject({
    LINEAR_API_KEY: owner.linear.key,
    GITHUB_TOKEN: owner.github.token,
  });
  expect(stdout).toContain("It now contains this shell's LINEAR_API_KEY and GITHUB_TOKEN");
  expect(stdout).toContain('Only this shell has NO_PROXY.');
  expect(stdout).toContain("This shell's CLAUDE_CODE_OAUTH_TOKEN was not saved, and does not reach agents");
  for (const value of Object.values(shell)) expect(stdout).not.toContain(value);
  expect(await run(['tick', '--dry-run', '--env', file])).toMatchObject({ exitCode: 0 });
});

it('refuses a missing or wrong answer with the way out, and writes nothing', async () => {
  const { init, keys, run, file, link } = await beforeInit();
  for (const [flags, error] of [
    [[], /--linear-key.*--no-linear/],
    [[...keys, '--team', 'Enginering'], /LO_TEAM is "Enginering".*Engineering \(ENG\)/],
    [[...keys, '--set', 'LO_WEBHOOK_PORT=9000'], /LINEAR_WEBHOOK_SECRET/],
  ] as const) {
    const refusal = await run([...init, '--env', file, ...flags]);
    expect(refusal).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(error) });
  }
  expect(readdirSync(dirname(file))).toEqual([]);
  expect(existsSync(link)).toBe(false);
});
