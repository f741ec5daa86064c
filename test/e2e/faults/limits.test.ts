import { expect, test } from 'vitest';
import type { Move } from '../../../demo/model/index.ts';
import type { Answer } from '../../../demo/model/moves.ts';
import { bash, loginExpired, noCredit, usageLimit, withQuota, withTokens } from '../../../demo/model/moves.ts';
import { ordinary } from '../../../demo/script/ordinary.ts';
import { blocked } from '../../../demo/script/results.ts';
import { eventually, marksOn, night } from '../../support/night.ts';
import { alertsOf, KEEP_ALERTS, sessionsOf, turnsOf, workersOf } from './processes.ts';

const SUBSCRIPTION = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy-login-for-the-scripted-model' };
const HOUR_MS = 3_600_000;

test('the usage limit pauses everything and costs no attempt, and the ceiling keeps new tickets back', async () => {
  const resetsAt = Math.round(Date.now() / 1000) * 1000 + HOUR_MS;
  const limits = [usageLimit({ resetsAt }), usageLimit({ resetsAt: resetsAt - 2 * HOUR_MS }), usageLimit()];
  const stage = await night({
    lines: (turn) => limits.shift() ?? withQuota(ordinary(turn) as Answer, { weeklyUsed: 0.95, resetsAt }),
    settings: { ...SUBSCRIPTION, ...KEEP_ALERTS, LO_MAX_AGENTS: '1' },
  });
  const { ticket, start, cli, json, ready, atRest, model } = stage;
  const first = ticket('Write a note', { labels: ['model:haiku'], priority: 1 });
  const second = ticket('Write another');
  const until = new Date(resetsAt).toISOString();
  await start();
  await eventually(() => alertsOf(stage).length > 0);
  await atRest();
  expect((await cli('status')).stdout).toContain(`Claude's usage limit is reached; paused until ${until}`);
  expect(model.turns).toHaveLength(1);

  // A reset that is past or missing is waited out unaided.
  await cli('resume');
  const pull = await ready(first);
  await atRest();
  expect(marksOn(pull)).toEqual(['work', 'review', 'ready']);
  expect(turnsOf(stage, 'author')).toHaveLength(4);
  expect(sessionsOf(turnsOf(stage, 'author')).size).toBe(1);
  expect(model.turns.filter((turn) => !turn.model.includes('haiku'))).toEqual([]);
  expect(alertsOf(stage)).toMatchObject([
    { event: 'paused', ticket: null, reason: expect.stringContaining(until) },
    { event: 'ready', ticket: 'ENG-1', title: 'Write a note', repo: 'example/corner-shop' },
  ]);

  const { pause, items } = await json('status');
  expect(pause).toBeNull();
  expect(second.state.name).toBe('Todo');
  expect(items[1].reason).toContain(`LO_USAGE_CEILING (0.9); no new work until ${until}`);
});

test('with the login expired or the credit gone, one ticket of twenty is claimed, although slots are free', async () => {
  let move: Move = loginExpired();
  const stage = await night({
    lines: () => move,
    settings: { ...KEEP_ALERTS, LO_MAX_OPEN_PRS: '2', LO_POLL_SECONDS: '60' },
  });
  const { ticket, start, cli, linear, github } = stage;
  for (let number = 1; number <= 20; number++) ticket(`Write note ${number}`);
  const claimed = () => linear.issues.filter(({ state }) => state.name !== 'Todo');
  const alerted = (times: number) => eventually(() => alertsOf(stage).length >= times && !workersOf(stage).length);
  expect((await start()).jobs).toHaveLength(2);
  await alerted(1);
  expect(claimed()).toHaveLength(1);
  expect((await cli('status')).stdout).toMatch(/Paused +the Claude login has expired/);

  move = noCredit();
  await cli('resume');
  await alerted(2);
  expect(claimed()).toHaveLength(1);

  move = blocked('Which note?');
  await cli('resume');
  await alerted(4);
  expect(github.pulls.map(marksOn)).toEqual([['blocked'], ['blocked']]);
  expect(alertsOf(stage).map(({ event, reason }) => `${event}: ${reason}`)).toEqual([
    expect.stringMatching(/^paused: the Claude login has expired/),
    expect.stringMatching(/^paused: the Anthropic account is out of credit/),
    'blocked: Which note?',
    'blocked: Which note?',
  ]);
});

test("a resumed session's spend is counted once, and each budget stops what it bounds", async () => {
  // Each reply costs 50 cents. The first turn asks a question, and the second would go on for ever.
  const costly = (answer: Answer) => withTokens(answer, { input: 0, output: 20_000 });
  const stage = await night({
    lines: ({ text }) => costly(text.includes('Which note?') ? bash('true') : blocked('Which note?')),
    settings: { LO_MODEL: 'claude-opus-4-5', LO_TICKET_BUDGET_USD: '1.2', LO_DAILY_BUDGET_USD: '1.4' },
  });
  const { ticket, start, opened, cli, json, atRest, github, teammate } = stage;
  const issue = ticket('Write a note');
  await start();
  const pull = await opened(issue);
  await eventually(() => marksOn(pull).includes('blocked'));
  github.comment(pull, teammate.github, 'Any note.');
  await eventually(() => marksOn(pull).includes('parked'));
  expect(pull.comments.at(-1)!.body).toContain('LO_TICKET_BUDGET_USD ($1.20) is spent');

  const later = ticket('Write another');
  await atRest();
  const { items, spentTodayUsd } = await json('status');
  expect(items[0]).toMatchObject({ costUsd: expect.closeTo(1.5), outputTokens: 60_000 });
  expect(spentTodayUsd).toBeCloseTo(1.5);
  expect((await cli('why', later.identifier)).stdout).toContain('LO_DAILY_BUDGET_USD ($1.40) was spent');
  expect(later.state.name).toBe('Todo');
});
