import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Octokit } from '@octokit/rest';
import { parse } from 'dotenv';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { packageRoot } from '../../lib/config/package-root.ts';
import '../support/browser.ts';
import { scratch } from '../support/scratch.ts';

test('`demo --serve` gives an .env that commands work with, and people who can use the ordinary APIs', async () => {
  const dir = join(scratch(), 'a new folder');
  const env = { PATH: process.env.PATH, HOME: process.env.HOME };
  const cli = (...args: string[]) =>
    execa(process.execPath, [join(packageRoot, 'dist/cli.js'), ...args], { env, extendEnv: false, reject: false });
  const serving = cli('demo', '--serve', dir);
  onTestFinished(() => void serving.kill());
  for await (const line of createInterface({ input: serving.stdout })) if (line === 'ready') break;

  const settings = parse(readFileSync(join(dir, '.env')));
  const { github, linear } = JSON.parse(readFileSync(join(dir, 'people.json'), 'utf8'));
  expect(github.repos).toEqual([github.repo]);
  const [owner, repo] = github.repo.split('/');
  const mayPush = async (auth: string) =>
    (await new Octokit({ auth, baseUrl: settings.LO_GITHUB_API_URL }).repos.get({ owner, repo })).data.permissions!
      .push;
  expect([await mayPush(github.teammate), await mayPush(github.outsider)]).toEqual([true, false]);
  const viewer = await fetch(settings.LO_LINEAR_API_URL, {
    method: 'POST',
    headers: { authorization: linear.teammate, 'content-type': 'application/json' },
    body: JSON.stringify({ query: '{ viewer { name } }' }),
  });
  expect(await viewer.json()).toEqual({ data: { viewer: { name: 'Sam' } } });
  expect(JSON.parse((await cli('gate', '--json', '--env', join(dir, '.env'))).stdout).items).toHaveLength(9);
  expect(await cli('demo', '--serve', dir)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('.env') });

  serving.kill();
  expect((await serving).exitCode).toBe(0);
});

test('with --linear-agent, a teammate can delegate to the agent and press Stop', async () => {
  const dir = scratch();
  const env = { PATH: process.env.PATH, HOME: process.env.HOME };
  const cli = (...args: string[]) =>
    execa(process.execPath, [join(packageRoot, 'dist/cli.js'), ...args], { env, extendEnv: false, reject: false });
  const serving = cli('demo', '--serve', dir, '--linear-agent');
  onTestFinished(() => void serving.kill());
  for await (const line of createInterface({ input: serving.stdout })) if (line === 'ready') break;

  const url = parse(readFileSync(join(dir, '.env'))).LO_LINEAR_API_URL!;
  const { teammate, agentId } = JSON.parse(readFileSync(join(dir, 'people.json'), 'utf8')).linear;
  const post = async (path: string, query = '') => {
    const request = { method: 'POST', headers: { authorization: teammate }, body: JSON.stringify({ query }) };
    return (await fetch(new URL(path, url), request)).json();
  };
  await post('graphql', `mutation { issueUpdate(id: "ENG-1", input: { delegateId: "${agentId}" }) { success } }`);
  const { data } = await post('graphql', '{ agentSessions { nodes { id } } }');
  await post(`agent-sessions/${data.agentSessions.nodes[0].id}/stop`);
  const { items } = JSON.parse((await cli('gate', '--json', '--env', join(dir, '.env'))).stdout);
  expect(items).toContainEqual(expect.objectContaining({ label: 'ENG-1', stage: 'stopped' }));
});
