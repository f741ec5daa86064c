import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { type Night, night } from '../support/night.ts';
import { scratch } from '../support/scratch.ts';

function writesTo({ github, linear, model }: Night) {
  return [...[...github.requests, ...linear.requests].filter(({ writes }) => writes), ...model.requests];
}

test('a wrong setting stops `start` with exit 2, the value and the choices, before anything is written', async () => {
  const stage = await night();
  stage.ticket('Write a note');
  const cases = [
    [{ LO_TEAM: 'Enginering' }, /LO_TEAM is "Enginering".*Engineering \(ENG\)/],
    [{ LO_TEAM: 'ENG', LO_TIER1: undefined }, /LO_TIER1/],
    [{ LO_TIER1: 'me', LO_READY_STATUS: 'To do' }, /LO_READY_STATUS is "To do".*Todo/],
    [{ LO_READY_STATUS: undefined, LO_CI: 'maybe' }, /LO_CI is "maybe".*required.*none/],
  ] as const;
  for (const [settings, message] of cases) {
    stage.configure(settings);
    const { exitCode, stderr } = await stage.cli('start');
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
    expect(stderr).not.toMatch(/^\s+at /m);
  }
  expect(existsSync(stage.stateDir)).toBe(false);
  expect(writesTo(stage)).toEqual([]);
});

test('`doctor` names every failure and its mend at once, and `start` refuses on them', async () => {
  const stage = await night();
  const { cli, configure, outsider } = stage;
  configure({ GITHUB_TOKEN: outsider.token, LINEAR_API_KEY: 'lin_api_revoked', ANTHROPIC_API_KEY: undefined });

  const { stdout, exitCode } = await cli('doctor');
  expect(stdout).toMatch(/✗ GitHub +passer-by may not push.*write access/);
  expect(stdout).toMatch(/✗ Linear .*Make a new one/);
  expect(stdout).toMatch(/✗ Claude .*login/);
  expect(exitCode).toBe(1);
  expect(await cli('start')).toMatchObject({ exitCode: 1, stderr: stdout });
});

test('`doctor` warns of a token that cannot push a change to a workflow, and refuses one that can only read', async () => {
  const { cli, configure, owner } = await night();
  configure({ LO_SCREENSHOTS: 'off' });
  owner.github.scopes = ['repo'];
  expect(await cli('doctor')).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/! Token .*workflow scope/) });
  Object.assign(owner.github, { scopes: null, isReadOnlyToken: true });
  expect(await cli('doctor')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/✗ GitHub .*denied.*classic token/),
  });
});

test('`doctor` tries the check command on the base each time, and a failure is only a warning', async () => {
  const { cli, configure, github } = await night();
  const doctor = async () => {
    const { exitCode, stdout } = await cli('doctor');
    expect(exitCode).toBe(0);
    return stdout;
  };
  const needed = join(scratch(), 'database');
  const LO_CHECK_COMMAND = `test -e '${needed}' || { echo "refused: $SHOP_TOKEN"; exit 3; }`;
  configure({ LO_SCREENSHOTS: 'off', LO_CHECK_COMMAND, LO_AGENT_ENV: 'SHOP_TOKEN', SHOP_TOKEN: 'a-token-of-the-shop' });
  const failing = await doctor();
  expect(failing).toMatch(/! Checks .*fails on main.*Set LO_CHECK_COMMAND.*\n +\| refused: .*\n.*exit code 3/);
  expect(failing).not.toContain('a-token-of-the-shop');
  writeFileSync(needed, '');
  expect(await doctor()).toMatch(/✓ Checks .*passes on main/);

  configure({ LO_CHECK_COMMAND: undefined });
  github.commit({ branch: 'main', files: { 'package.json': '{}' }, message: 'Drop the scripts' });
  expect(await doctor()).toMatch(/! Checks +no tests were found on main/);
});

test('a repository with no guide is refused unless LO_REQUIRE_GUIDE is 0, and `doctor` says who pays', async () => {
  const { cli, github, shell, configure } = await night();
  github.commit({ branch: 'main', files: { 'CLAUDE.md': null }, message: 'Drop the guide' });
  shell.ANTHROPIC_API_KEY = 'a-key-that-is-only-exported';

  const { stdout, exitCode } = await cli('doctor');
  expect(stdout).toMatch(/✓ Claude .*pays.*shell's ANTHROPIC_API_KEY does not reach agents/);
  expect(stdout).toMatch(/✗ Guide +main has no CLAUDE\.md.*\/init/);
  expect(exitCode).toBe(1);
  expect(await cli('start')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('LO_REQUIRE_GUIDE=0') });

  configure({ LO_REQUIRE_GUIDE: '0' });
  expect(await cli('doctor')).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/! Guide +main has no/) });
});

test('`gate` and a dry run only look, and a service that cannot be read changes nothing', async () => {
  const stage = await night();
  const { ticket, json, cli, github, linear } = stage;
  ticket('Not urgent');
  const urgent = ticket('Urgent', { priority: 1 });
  ticket('Waits for the urgent one', { blockedBy: [urgent] });

  for (const args of [['gate'], ['tick', '--dry-run']]) {
    const { jobs, items } = await json(...args);
    expect(jobs.map(({ label }) => label)).toEqual(['ENG-2', 'ENG-1']);
    expect(items.find(({ label }) => label === 'ENG-3').reason).toBe('blocked by ENG-2');
  }
  expect(existsSync(stage.stateDir)).toBe(false);

  for (const service of [github, linear]) {
    service.fault = ({ name }) => (/probe/i.test(name) ? 'outage' : undefined);
    expect(await cli('tick')).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('nothing changes') });
    service.fault = () => undefined;
  }
  expect(writesTo(stage)).toEqual([]);
});
