import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bash, call, loginExpired, result, together } from '../../../demo/model/moves.ts';
import { blocksOf } from '../../../demo/script/reading.ts';
import { answered } from '../../../demo/script/results.ts';
import { serve } from '../../../demo/server.ts';
import { readPassPhrase } from '../../../lib/bridge/sentinel.ts';
import { storeFile } from '../../../lib/store/store.ts';
import { eventually, type Night } from '../../support/night.ts';
import { seedPull } from '../../support/seed.ts';
import { night } from './night.ts';
import { answersIn, oursOn } from './reading.ts';

const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);

function besideEnv({ dir }: Night, path: string, text: string) {
  mkdirSync(dirname(join(dir, path)), { recursive: true });
  writeFileSync(join(dir, path), text);
}

test("the desk answers a strategy question from the operator's MCP server, and `status` names one that is down", async () => {
  const stage = await night({
    settings: { MEETING_ROOM: 'the attic' },
    lines: ({ calls }) => [
      call('Skill', { skill: 'strategy-context' }),
      call('mcp__records__search', {}),
      result({ answer: `${calls[1]?.output}`, take: false, summary: '' }),
    ],
  });
  const { linear, model, teammate, cli } = stage;
  besideEnv(stage, '.mcp.json', '{ "mcpServers": { "records": } }');
  expect(await cli('start')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('.mcp.json: it is not valid'),
  });

  const records = {
    command: process.execPath,
    args: [join(import.meta.dirname, 'records-server.mjs')],
    // biome-ignore lint/suspicious/noTemplateCurlyInString: the product expands these
    env: { ROOM: '${MEETING_ROOM}', YEAR: '${MEETING_YEAR:-2026}' },
  };
  besideEnv(stage, '.mcp.json', JSON.stringify({ mcpServers: { records, wiki: { command: 'false' } } }));
  const issue = stage.ticket('Honey', { assignee: teammate.linear });
  await stage.start();
  linear.addComment(issue, teammate.linear, '@orchestrator, why are we doing this?');

  const answer = await eventually(() => oursOn(issue)[0]);
  expect(answer.body).toBe('🌙 Sam: Planning, the attic, 3 March 2026: we sell honey first.');
  expect(model.turns.at(-1)?.calls[0].output).toContain('its title, its date, who spoke');
  expect((await cli('status')).stdout).toMatch(/^MCP +could not connect to: wiki$/m);
});

test("an agent has the operator's rules, prompt, skill and tool settings, and the ticket's images", async () => {
  const stage = await night({
    lines: (turn) => [
      together(
        call('Skill', { skill: 'house-style' }),
        bash('git log -1'),
        call('Read', { file_path: join(stage.dir, 'handbook.md') }),
        call('Read', { file_path: /is at (.*)/.exec(blocksOf(turn, 'uploads')[0])?.[1] }),
      ),
      answered({ answer: 'A red pixel.', action: 'none' }),
    ],
  });
  const { github, linear, model, teammate, owner } = stage;
  const elsewhere = await serve({
    describe: () => ({ name: 'image', writes: false }),
    answer: () => ({ status: 200, body: PIXEL }),
    rateLimited: () => ({ status: 429 }),
  });
  onTestFinished(() => elsewhere.close());
  stage.configure({ LO_ALLOWED_TOOLS: `Read(/${stage.dir}/handbook.md)`, LO_DISALLOWED_TOOLS: 'Bash(git log *)' });
  besideEnv(stage, 'handbook.md', 'Outside the worktree.');
  besideEnv(stage, 'prompts.local/replies.md', 'Misnamed.');
  besideEnv(stage, 'rules.md', 'Spell it colour.');
  besideEnv(stage, 'prompts.local/reply.md', 'Answer in rhyme.');
  besideEnv(stage, 'skills.local/house-style/SKILL.md', '---\ndescription: Our style\n---\nShort sentences.');
  const { issue, pull } = seedPull(stage, 'Paint it');
  const upload = linear.addUpload('sketch.png', PIXEL, 'image/png');
  linear.updateIssue(issue, { description: `![other](${elsewhere.url}/uploads/other.png)` });
  const older = Array.from({ length: 10 }, (_, n) => `![](${linear.addUpload(`${n}.txt`, 'text', 'text/plain')})`);
  linear.addComment(issue, teammate.linear, older.join(' '), { createdAt: 1 });
  linear.addComment(issue, teammate.linear, `![sketch](${upload})`, { createdAt: 2 });
  github.comment(pull, teammate.github, 'What does the sketch show?');
  expect((await stage.cli('tick')).stderr).toContain('prompts.local/replies.md replaces no prompt');
  await eventually(() => answersIn(pull.comments).length === 1);

  const { system, prompt, calls } = model.turns[1];
  expect(system).toMatch(/# How you work here.*Spell it colour\./s);
  expect(prompt).toMatch(/^Answer in rhyme\.\n\nPull request #1/);
  expect(calls.map(({ isError }) => isError)).toEqual([false, true, false, false]);
  expect(calls[0].output).toContain('Short sentences.');
  expect(calls[3].output).toContain('[image]');
  expect(prompt).toContain('only 10 of 11 images are downloaded');
  const download = linear.requests.find(({ path }) => upload.endsWith(path));
  expect([download?.authorization, elsewhere.requests]).toEqual([owner.linear.key, []]);
});

test("`smoke` answers the newest comment with the real sentinel skill, and leaves the gate's store alone", async () => {
  const stage = await night();
  const { linear, model, teammate, stateDir, cli, json } = stage;
  const [first, second] = ['One', 'Two'].map((title) => stage.ticket(title, { assignee: teammate.linear }));
  await json('tick');
  const ago = (minutes: number) => ({ createdAt: Date.now() - minutes * 60_000 });
  linear.addComment(first, teammate.linear, '@orchestrator hello', ago(40));
  linear.addComment(second, teammate.linear, '@orchestrator run the sentinel check', ago(1));
  linear.addComment(first, linear.addUser({ name: 'Gus', guest: true }), '@orchestrator me too');
  besideEnv(stage, '.mcp.json', JSON.stringify({ mcpServers: { wiki: { command: 'false' } } }));
  const storeBefore = readFileSync(storeFile(stateDir));

  const dry = await json('smoke', '--dry-run', '--issue', 'eng-1', '--lookback-min', '60');
  expect([dry.comment.body, dry.answer, model.turns]).toEqual(['@orchestrator hello', null, []]);
  const { stdout, stderr } = await cli('smoke');
  const answer = `Sam: Sentinel check passed: ${readPassPhrase(stateDir)}`;
  expect(answer).toMatch(/moon-\w{12}$/);
  expect(stdout, stderr).toContain(answer);
  expect(stdout).toContain('The agent could not connect to these MCP servers: wiki');
  expect([first, second].map(oursOn)).toMatchObject([[], [{ body: `🌙 ${answer}` }]]);
  const again = await cli('smoke');
  expect(again.stdout).toContain('No comment of the last 30 minutes needs an answer');
  expect(again.stdout).toContain('A comment by Gus was skipped: a guest.');
  linear.addComment(first, teammate.linear, '@orchestrator are you there?');
  model.script = loginExpired;
  const expired = await cli('smoke');
  expect([expired.exitCode, expired.stderr]).toEqual([
    1,
    expect.stringMatching(/expired \(run `claude auth login`\)$/),
  ]);
  expect(readFileSync(storeFile(stateDir)).equals(storeBefore)).toBe(true);
});
