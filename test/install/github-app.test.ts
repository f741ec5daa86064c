import { readFileSync, statSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { WANTED_PERMISSIONS } from '../../lib/github/permissions.ts';
import { eventually } from '../support/night.ts';
import { seedPull } from '../support/seed.ts';
import { newcomer, variablesIn } from './newcomer.ts';

it('`init --github-app` makes an App from a manifest, and `doctor` names what it then loses', async () => {
  const user = await newcomer({ settings: { LO_SCREENSHOTS: 'off', LO_SANDBOX: '0' } });
  const { github, envFile } = user;
  const { pull } = seedPull(user, 'From before', { state: 'ready' });
  const init = ['init', '--env', envFile, '--no-link', '--yes'];
  // It is refused before an App is made, not after.
  expect(await user.run([...init, '--github-app'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('--force'),
  });

  const running = user.run([...init, '--github-app', '--force']);
  onTestFinished(() => void running.kill());
  let said = '';
  running.stderr.on('data', (text) => (said += text));
  const link = new URL(await eventually(() => /http:\S+state=\w+(?=\n)/.exec(said)?.[0]));
  expect((await fetch(`${link.origin}/created?code=other&state=guessed`)).status).toBe(403);
  const page = await (await fetch(link)).text();
  const manifest = /name="manifest" value="(.*)"/.exec(page)![1]!.replaceAll('&quot;', '"');
  const organisation = /formaction="(.*)">An organisation/.exec(page)![1]!;
  const landed = await fetch(organisation, { method: 'POST', body: new URLSearchParams({ manifest }) });
  expect(await landed.text()).toBe('example-orchestrator is installed on example/corner-shop.');

  const { exitCode, stdout } = await running;
  const [app] = github.apps;
  expect([exitCode, app!.permissions], stdout + said).toEqual([0, WANTED_PERMISSIONS]);
  expect(stdout).toContain('example-orchestrator[bot] may push');
  expect(stdout + said).not.toContain(app!.privateKey.split('\n')[1]);
  const saved = variablesIn(envFile);
  expect(saved).toMatchObject({ LO_GITHUB_APP_ID: String(app!.id), LO_GITHUB_FORMER_LOGINS: 'robin' });
  const keyFile = saved.LO_GITHUB_APP_KEY_FILE!;
  expect([readFileSync(keyFile, 'utf8'), statSync(keyFile).mode & 0o777]).toEqual([app!.privateKey, 0o600]);

  // The same App as an existing one, in an .env that names no former login.
  user.configure({ GITHUB_TOKEN: undefined });
  delete app!.installation!.permissions.workflows;
  const again = await user.run([...init, '--force', '--github-app-id', String(app!.id), '--github-app-key', keyFile]);
  expect(again.exitCode, again.stderr).toBe(0);
  expect(again.stdout).toMatch(/! GitHub App .*"Workflows: Read and write".* accept that at http/);
  expect(again.stdout).toContain(`opened #${pull.number} as robin`);

  delete app!.installation!.permissions.checks;
  expect(await user.cli('doctor')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/✗ GitHub .*\n.*"Checks: Read-only".*\n.*"Workflows: Read and write"/),
  });
});
