import { createHmac } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, night } from '../support/night.ts';

test('a repository that is added, out of reach at first and then unable to set up, gets its work in the end', async () => {
  const n = await night({
    settings: { LO_POLL_SECONDS: '0.3', LO_WEBHOOK_PORT: '0', GITHUB_WEBHOOK_SECRET: 'of-shop' },
  });
  const [alerts, mended] = [join(n.dir, 'alerts'), join(n.dir, 'mended')];
  const ops = n.linear.addTeam({
    name: 'Ops',
    key: 'OPS',
    states: [
      { name: 'Later', type: 'backlog' },
      { name: 'Next', type: 'unstarted' },
      { name: 'Doing', type: 'started' },
      { name: 'Checking', type: 'started' },
    ],
  });
  n.configure({
    ...{ LO_TEAM: 'Engineering, OPS', LO_NOTIFY_COMMAND: `cat >> ${alerts}`, LO_READY_STATUS: 'Todo, Next' },
    ...{ LO_WORKING_STATUS: 'In Progress, Doing', LO_REVIEW_STATUS: 'In Review, Checking' },
  });
  const api = n.addRepository('api');
  rmSync(api.envFile);
  const own = [`LO_GITHUB_REPO=${api.repo}`, `LO_SETUP_COMMAND=test -e ${mended}`, 'GITHUB_WEBHOOK_SECRET=of-api'];
  const added = await n.cli('init', '--add-repo', '--yes', '--set', ...own, 'LO_CHECK_COMMAND=off');
  expect(added.exitCode, added.stderr).toBe(0);
  expect(readFileSync(api.envFile, 'utf8')).toContain('LO_GITHUB_REPO=example/api');

  const plan = (repo: string) => {
    const phases = [{ name: 'First', tasks: [{ title: 'Rotate the logs', repo }] }];
    writeFileSync(
      join(n.dir, 'plan.json'),
      JSON.stringify({ project: 'Logs', team: ops.key, repo: 'corner-shop', phases }),
    );
    return n.cli('plan', 'plan.json', '--queue');
  };
  expect((await plan('apy')).stderr).toContain('"apy", but the repositories are: corner-shop, api');
  await plan('api');
  const planned = n.linear.issue('OPS-1');
  expect([planned.state.name, planned.description]).toEqual(['Next', 'repo: api']);
  expect(await n.cli('task', 'Add a footer')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('--repo NAME'),
  });
  const task = await n.json('task', '--repo', 'api', 'Add a footer');

  api.isGone = true;
  const started = await n.cli('start');
  expect(started.stdout).toContain('api is left out until it passes its checks');
  const { url } = (await n.json('status')).webhooks;
  const hook = async (secret: string, full_name: string) => {
    const body = JSON.stringify({ repository: { full_name } });
    const headers = { 'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}` };
    return (await fetch(new URL('/webhook/github', url), { method: 'POST', headers, body })).json();
  };
  expect([
    await hook('of-api', api.repo),
    await hook('of-shop', 'example/other'),
    await hook('guess', api.repo),
  ]).toEqual([
    { ok: true },
    { ok: true, ignored: 'example/other is not served here' },
    { error: expect.stringContaining('does not match') },
  ]);

  const reasons = (): string[] =>
    existsSync(alerts) ? (readFileSync(alerts, 'utf8').match(/"event":"(paused|parked)".*/g) ?? []) : [];
  await eventually(() => reasons().length > 0);
  api.isGone = false;
  // More often than a ticket has attempts.
  await eventually(() => (n.log().match(/(OPS-1|TASK-).*the author job/g) ?? []).length > 4);
  expect(await n.json('why', 'OPS-1')).toMatchObject({ failures: 0, hold: null });
  expect(planned.state.name).toBe('Doing');

  writeFileSync(mended, '');
  await eventually(() => planned.state.name === 'Checking' && api.pulls.filter(({ isDraft }) => !isDraft).length === 2);
  expect(api.pulls.map(({ body }) => body.includes(task.key)).sort()).toEqual([false, true]);
  expect(n.github.pulls).toEqual([]);
  expect(reasons()).toEqual([
    expect.stringContaining('api: The repository is'),
    expect.stringContaining('set-up fails on main'),
  ]);
});
