import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useGitHubApp } from '../../demo/github-app.ts';
import { bash, call } from '../../demo/model/moves.ts';
import { partOf } from '../../demo/script/reading.ts';
import { commit, done } from '../../demo/script/results.ts';
import { storeFile } from '../../lib/store/store.ts';
import { browser } from '../support/browser.ts';
import { eventually, marksOn, night } from '../support/night.ts';
import { seedPull } from '../support/seed.ts';

test('after a switch to an App, old work goes on, a job outlives its token, and no agent holds a credential', async () => {
  const stage = await night({
    settings: browser ? { LO_BROWSER: browser } : { LO_SCREENSHOTS: 'off' },
    async lines(turn) {
      if (partOf(turn) !== 'author') return;
      if (turn.calls.length === 3) {
        const soFar = [...app.tokens];
        await eventually(() => soFar.every(({ expiresAt }) => expiresAt < Date.now()));
      }
      const leak = `I found ${app.privateKey.split('\n')[3]} and ${app.tokens.at(-1)!.token}.`;
      return [
        bash('env; cat .git/config'),
        call('Read', { file_path: join(stage.dir, 'github-app.pem') }),
        bash('echo "h1 { color: gold }" >> public/style.css'),
        commit('Gild the heading'),
        done(leak, { description: { problem: leak, solution: 'Gold.', testing: 'None.' } }),
      ];
    },
  });
  const { github, owner, model, cli } = stage;
  const old = seedPull(stage, 'From before', { state: 'ready' }).pull;
  expect((await cli('tick')).exitCode).toBe(0);
  const marksBefore = marksOn(old);

  const app = useGitHubApp(stage);
  app.tokenLifeMs = 4_000;
  const switchedAt = github.requests.length;
  github.comment(old, owner.github, 'What does this do?');
  const issue = stage.ticket('Gild the heading');
  await stage.start();
  const pull = await stage.ready(issue);
  await eventually(() => marksOn(old).includes('answer'));

  expect(marksOn(old)).toEqual([...marksBefore, 'answer']);
  expect([pull.user, old.comments.at(-1)!.user]).toEqual([app.bot, app.bot]);
  expect(github.requests.slice(switchedAt).filter((one) => one.authorization?.includes(owner.github.token))).toEqual(
    [],
  );
  const bot = `night-shift[bot] <${app.bot.id}+night-shift[bot]@users.noreply.github.com>`;
  const people = github.repository.git(['log', '--format=%an <%ae>%n%cn <%ce>', `main..${pull.branch}`]);
  expect(people.trim().split('\n')).toEqual([bot, bot, bot, bot]);
  const shown = [...pull.body.matchAll(/\/blob\/(\w+)\/(\w+\.png)\?raw=true/g)];
  expect(shown.map(([, sha, file]) => github.readFile(sha, file)?.slice(1, 4))).toEqual(browser ? ['PNG', 'PNG'] : []);

  const [environment, key] = model.turns.findLast((turn) => partOf(turn) === 'author')!.calls;
  expect(environment!.output).toContain('GIT_AUTHOR_NAME=night-shift[bot]');
  expect(key!.isError).toBe(true);
  expect(pull.body).toContain('I found');
  const posted = [pull.body, ...pull.comments.map(({ body }) => body)];
  const everything = [environment!.output, ...posted, stage.log(), readFileSync(storeFile(stage.stateDir), 'latin1')];
  for (const secret of [app.privateKey.split('\n')[3]!, `ghs_${app.id}`]) {
    expect(everything.filter((text) => text.includes(secret))).toEqual([]);
  }
});
