import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, night } from '../support/night.ts';

test('one gate routes tickets to three repositories, asks once, and goes on when one is deleted', async () => {
  const prompts: string[] = [];
  const n = await night({ lines: (turn) => void prompts.push(JSON.stringify(turn)) });
  const { linear, teammate } = n;
  const alerts = join(n.dir, 'alerts');
  const design = linear.addTeam({ name: 'Design', key: 'DES' });
  n.configure({ LO_TEAM: 'Engineering, DES', LO_NOTIFY_COMMAND: `cat >> ${alerts}` });
  const api = n.addRepository('api');
  const gone = n.addRepository('gone');
  writeFileSync(join(n.dir, 'repos/api.md'), 'Only the api has this rule.');
  const shared = n.ticket('Both halves', { description: 'repo: api, corner-shop' });
  const unknown = n.ticket('Somewhere', { team: design });
  await n.start();
  gone.isGone = true;

  const question = await eventually(() => unknown.comments[0]);
  expect(question.body).toMatch(/Which repository.*`corner-shop`, `api`, `gone`/s);
  expect((await n.cli('retry', unknown.identifier)).stderr).toContain('cannot be retried: it has no repository yet');
  linear.addComment(unknown, teammate.linear, 'api', { parent: question });
  await eventually(() => shared.state.name === 'In Review' && unknown.state.name === 'In Review');
  const [inShop, inApi] = n.pullsOf(shared);
  expect([inShop!.isDraft, inApi!.isDraft, inShop!.branch]).toEqual([false, false, inApi!.branch]);
  expect([n.github.pulls.length, api.pulls.length]).toEqual([1, 2]);

  linear.addComment(shared, teammate.linear, 'Why this way?');
  const answers = () => shared.comments.flatMap(({ body }) => /For \[(\S+)#/.exec(body)?.[1] ?? []);
  await eventually(() => answers().length === 2);
  await n.atRest();
  expect(answers().sort()).toEqual(['api', 'corner-shop']);
  expect(inShop!.body).toContain(`example/api/pull/${inApi!.number}`);
  expect(inApi!.body).toContain('example/corner-shop/pull/1');
  expect(unknown.comments.filter(({ body }) => /Which repository|Noted/.test(body))).toHaveLength(2);
  expect(prompts.filter((text) => text.includes('This one: corner-shop')).length).toBeGreaterThan(0);
  expect(prompts.filter((text) => text.includes('This one: corner-shop') && text.includes('Only the api'))).toEqual([]);

  expect((await n.cli('why', '1')).stderr).toMatch(/could be .*corner-shop#1 or .*api#1/);
  expect((await n.cli('why', unknown.identifier)).stdout).toContain('it belongs to api, because a person chose it');
  expect((await n.cli('logs', `api#${inApi!.number}`)).stdout).toContain(`ENG-1 api#${inApi!.number}: review`);
  expect((await n.cli('stats')).stdout).toMatch(/By repository.*\n.*\n *corner-shop .*\n *api /);
  expect((await n.json('status')).repositories.map(({ problem }) => problem !== null)).toEqual([false, false, true]);
  expect(readFileSync(alerts, 'utf8').match(/"repo":"example\/gone"/g)).toHaveLength(1);
  expect((await n.json('report')).ready.map(({ repoName }) => repoName)).toEqual(['corner-shop', 'api', 'api']);
});
