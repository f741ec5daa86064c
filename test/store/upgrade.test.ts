// The saved night was killed with seven jobs running. Six of them had a result that was not posted yet.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { partOf, ticketOf } from '../../demo/script/reading.ts';
import { loadConfig } from '../../lib/config/config.ts';
import { foldersOf } from '../../lib/config/layout.ts';
import { Store } from '../../lib/store/store.ts';
import { worktreeRows } from '../../lib/store/worktrees.ts';
import { eventually, marksOn } from '../support/night.ts';
import { select } from '../support/sql.ts';
import { parseLines, savedNight } from './saved-night.ts';

/** The saved store holds the hash of this token, under the name "laptop". */
const MCP_TOKEN = `lo_pat_${'0'.repeat(32)}`;
const NO_SLOTS = { LO_RAM_PER_AGENT: '1000000' };

/** Format 1 let these hold for a commit that nobody had reviewed, or for a review with open findings. */
const CORRECTED = {
  'ENG-1': ['review', 'fix'],
  'ENG-2': ['review'],
  'ENG-5': ['review'],
  'ENG-11': ['screenshot'],
  'ENG-12': ['screenshot'],
};

/** Leaves out what depends on the machine or the moment, and the explanations that `plan` words anew each time. */
function comparable(answer: unknown) {
  const varies = ['now', 'since', 'machine', 'slots', 'agentMs', 'rssBytes', 'reason'];
  return JSON.parse(JSON.stringify(answer), (name, value) => {
    if (varies.includes(name)) return undefined;
    if (name === 'costUsd') return expect.closeTo(value, 9);
    if (value?.evidence) for (const piece of CORRECTED[value.label] ?? []) value.evidence[piece].holds = false;
    return value?.holds === undefined ? value : { holds: value.holds };
  });
}

test('commands answer on a state folder of format 1 as that release did', async () => {
  const { answers, cli, json, log } = await savedNight();
  const commands = Object.keys(answers).filter((command) => !command.startsWith('GET '));
  expect(commands).toEqual(
    expect.arrayContaining(['status', 'report', 'task', 'token list', 'why ENG-5', 'logs desk']),
  );
  // It also offered ENG-2 for merging while a person's comment on it had no answer.
  const { after, decisions, findings, left, pictures, size, ...unanswered } = answers.report.ready.pop();
  answers.report.heldBack = [unanswered];
  // Two of its sentences have been reworded.
  answers.report = JSON.parse(
    JSON.stringify(answers.report)
      .replaceAll('`retry` or a comment goes on', 'to continue, run `retry` or comment on the ticket')
      .replaceAll('nothing moves. `start` starts it', 'no work is being done. Start it with `start`'),
  );
  for (const command of commands) {
    const args = command.split(' ');
    const answer = args[0] === 'logs' ? parseLines((await cli(...args, '--json')).stdout) : await json(...args);
    expect.soft(answer, command).toMatchObject(comparable(answers[command]));
  }
  expect((await cli('logs')).stdout).toBe(log().trimEnd());
});

test('its jobs, tasks and tokens are still served', async () => {
  const { answers, json, start } = await savedNight(NO_SLOTS);
  await start();
  const { url, token } = await json('open', '--print');
  expect(token).toBe('example');
  const get = async (route: string) =>
    (await fetch(new URL(route, url), { headers: { authorization: `Bearer ${token}` } })).json();

  await eventually(async () => (await get('/api/jobs')).every(({ endedAt }) => endedAt));
  const killed = { endedAt: expect.any(Number), outcome: 'cut', error: expect.stringContaining('died') };
  const jobs = answers['GET /api/jobs'].map((job) => (job.endedAt ? job : { ...job, ...killed }));
  // That release spoke of a ticket where it meant a task.
  for (const job of jobs) if (job.key.startsWith('TASK-')) job.task = job.task.replace('ticket', 'task');
  expect(await get('/api/jobs')).toMatchObject(jobs);
  expect(await get('/api/tasks')).toMatchObject(answers['GET /api/tasks']);

  const listed = await fetch(new URL('/mcp', url), {
    method: 'POST',
    headers: {
      authorization: `Bearer ${MCP_TOKEN}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
  });
  const tools = (await listed.json()).result.tools.map(({ name }) => name);
  expect(tools).toContain('get_issue');
  expect(tools).not.toContain('create_issue');
});

test('with a second repository, the first keeps its pull requests, sessions, spend and tokens', async () => {
  const { answers, json, start, addRepository, stateDir, envFile } = await savedNight(NO_SLOTS);
  const before = select(stateDir, 'SELECT session FROM worktrees');
  addRepository('api');
  await start();

  const { items, spentTodayUsd } = await json('status');
  const withPull = (all) => all.filter(({ pr }) => pr).sort((a, b) => a.pr - b.pr);
  const kept = withPull(answers.status.items).map(({ pr, label, costUsd, hold }) => {
    return { pr, label, hold, costUsd: expect.closeTo(costUsd, 9), repoName: 'corner-shop' };
  });
  expect(kept.length).toBeGreaterThan(9);
  expect(withPull(items)).toMatchObject(kept);
  expect(spentTodayUsd).toBeCloseTo(answers.status.spentTodayUsd, 9);
  expect(await json('token', 'list')).toMatchObject(comparable(answers['token list']));
  expect((await json('open', '--print')).token).toBe('example');

  const config = loadConfig(envFile, {});
  const store = Store.open(stateDir);
  const [first, second] = config.repositories.map((one) => worktreeRows(store.of(one)).map(({ session }) => session));
  store.close();
  expect(first).toEqual(expect.arrayContaining(before.map(({ session }) => session)));
  expect([second, foldersOf(config).worktrees]).toEqual([[], join(stateDir, 'worktrees')]);
});

test('the night is finished from it, and nothing is paid for, posted or announced twice', async () => {
  const { github, linear, model, dir, json, start, ready, atRest } = await savedNight();
  const drafts = ['ENG-9', 'ENG-10', 'ENG-11', 'ENG-12', 'ENG-13'];
  await start();
  await Promise.all(drafts.map((label) => ready(linear.issue(label))));
  await atRest();

  const marks = github.pulls.map((pull) => `${pull.title.replace(/^\S+ /, '')}: ${marksOn(pull).toSorted().join(' ')}`);
  expect(marks.toSorted()).toEqual([
    'Add a banner: answer fix ready review screenshot work',
    'Add a note on opening hours: ready review work',
    'Check the postcode: fix ready recheck review work',
    'Let people close the banner.: ready review work',
    'Make it faster: parked',
    'Redo the footer: review work',
    'Round the prices: fix ready recheck review work',
    'Show the stock: ready review work',
    'Sort the basket: answer answer ready repair review work',
    'Take card payments: blocked',
    'Trim the search: ready recheck repair review work',
    'Write the terms: answer ready review work',
  ]);
  expect(linear.issue('ENG-7').comments.filter(({ body }) => body.startsWith('🌙'))).toHaveLength(2);
  expect(new Set(model.turns.map((turn) => `${partOf(turn)}: ${ticketOf(turn).title}`))).toEqual(
    new Set([
      'review: Show the stock',
      'fix: Round the prices',
      'recheck: Round the prices',
      'recheck: Check the postcode',
      'recheck: Trim the search',
      'reply: Write the terms',
      'author: Write the terms',
      'review: Write the terms',
    ]),
  );
  const alerts = parseLines(readFileSync(join(dir, 'alerts'), 'utf8')).map(({ event, ticket }) => `${event} ${ticket}`);
  expect(alerts.toSorted()).toEqual(drafts.map((label) => `ready ${label}`).toSorted());

  const report = await json('report');
  const reported = (label: string) => report.ready.find((entry) => entry.label === label);
  const findings = [expect.stringContaining('It has no note.'), expect.stringContaining('The contrast is low.')];
  expect(reported('ENG-9')).toMatchObject({ decisions: ['Follow the brand guide.'] });
  expect(reported('ENG-10')).toMatchObject({ findings });
  expect(reported('ENG-11')).toMatchObject({ findings });
  const comments = github.pulls.find(({ title }) => title.startsWith('ENG-11'))!.comments.map(({ body }) => body);
  expect(comments).toContainEqual(expect.stringContaining('Left: Finding 2: the brand asks for it.'));
  expect(await json('why', 'ENG-5')).toMatchObject({ stage: 'stopped', hold: 'paused', failures: 1 });
  expect(await json('why', 'ENG-6')).toMatchObject({ stage: 'parked', hold: 'parked' });
});
