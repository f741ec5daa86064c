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
  expect(JSON.parse((await cli('gate', '--json', '--env', join(dir, '.env'))).stdout).items).toHaveLength(6);
  expect(await cli('demo', '--serve', dir)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('.env') });

  serving.kill();
  expect((await serving).exitCode).toBe(0);
});
