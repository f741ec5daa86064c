import { expect, test } from 'vitest';
import type { Move } from '../../../demo/model/index.ts';
import { bash, onExtraUsage, spendLimit, unknownModel, withTokens, write } from '../../../demo/model/moves.ts';
import { partOf, ticketOf } from '../../../demo/script/reading.ts';
import { blocked, commit, done, reviewed } from '../../../demo/script/results.ts';
import { readRecords } from '../../../lib/store/records.ts';
import { Store } from '../../../lib/store/store.ts';
import { eventually, marksOn, type Night, night } from '../../support/night.ts';
import { alertsOf, KEEP_ALERTS, kill, turnsOf, WAIT, workersOf } from './processes.ts';

function attemptsOf({ stateDir }: Night) {
  const store = Store.peek(stateDir);
  const records = Object.values(readRecords(store));
  store.close();
  return records.map(({ failures, interruptions }) => failures + interruptions);
}

test("the account's refusals pause the loop, and a wrong label or a denial stops one ticket after one try", async () => {
  const resetsAt = Math.round(Date.now() / 1000) * 1000 + 3_600_000;
  const description = { problem: 'None.', solution: 'A note.', testing: 'None.' };
  const authors: Record<string, Move[]> = {
    Hook: [write('.husky/pre-commit', 'npm test'), done('Added the hook.', { description })],
    Deploy: [bash('terraform apply'), blocked('I could not apply it.')],
    Note: [bash('terraform fmt'), write('note.md', 'Hello'), commit('Add a note'), done('Noted.', { description })],
    Break: [write('broken', ''), commit('Break the check'), done('Broke it.', { description })],
  };
  let refusal: Move | undefined = spendLimit();
  const stage = await night({
    lines(turn) {
      if (turn.model === 'sonet') return unknownModel(turn);
      if (partOf(turn) === 'review') return [bash('terraform plan'), reviewed('No.', [], { verdict: 'unverified' })];
      if (partOf(turn) === 'check') return [write('.npmrc', ''), done('It needs an .npmrc.')];
      return refusal ?? authors[ticketOf(turn).title];
    },
    settings: {
      ...KEEP_ALERTS,
      ...{ ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy-login-for-the-scripted-model' },
      ...{ LO_DISALLOWED_TOOLS: 'Bash(terraform *)', LO_CHECK_COMMAND: 'test ! -e broken', LO_POLL_SECONDS: '60' },
    },
  });
  const { ticket, start, cli, pullsOf } = stage;
  const alerted = (times: number) => eventually(() => alertsOf(stage).length >= times && !workersOf(stage).length);
  const hook = ticket('Hook');
  await start();
  await alerted(1);
  expect((await cli('report')).stdout).toContain('has reached its spend limit');

  refusal = onExtraUsage(bash('sleep 60'), { resetsAt });
  await cli('resume');
  await alerted(2);
  expect((await cli('status')).stdout).toMatch(/Paused .*LO_EXTRA_USAGE=1/);
  expect(attemptsOf(stage)).toEqual([0]);

  refusal = undefined;
  const others = [ticket('Deploy'), ticket('Note'), ticket('Break'), ticket('Label', { labels: ['model:sonet'] })];
  const before = turnsOf(stage, 'author').length;
  await cli('resume');
  await alerted(7);
  const pulls = [hook, ...others].map((issue) => pullsOf(issue)[0]!);
  expect(pulls.map(marksOn)).toEqual([
    ['parked'],
    ['blocked'],
    ['work', 'review', 'disputed'],
    ['work', 'disputed'],
    ['parked'],
  ]);
  expect(pulls.map(({ comments }) => comments.at(-1)!.body)).toEqual([
    expect.stringMatching(/Write: \.husky\/pre-commit.*no allow rule overrides that/s),
    expect.stringMatching(/Bash: terraform apply.*LO_DISALLOWED_TOOLS/s),
    expect.stringMatching(/Bash: terraform plan.*LO_DISALLOWED_TOOLS.*overrule/s),
    expect.stringContaining('the agent could not fix it'),
    expect.stringMatching(/the model "sonet".*Correct or remove the label/s),
  ]);
  expect(pulls[3]!.comments[0]!.body).toMatch(/check still fails.*Write: \.npmrc/s);
  expect(turnsOf(stage, 'check')).toHaveLength(1);
  const tried = turnsOf(stage, 'author').slice(before);
  expect(tried.filter(({ model }) => model !== 'sonet')).toHaveLength(4);
  expect(stage.log().match(/job ended early: The ticket's label/g)).toHaveLength(1);
  const pauses = alertsOf(stage).filter(({ event }) => event === 'paused');
  expect(pauses.map(({ reason }) => reason)).toEqual([
    expect.stringContaining('raise it in the Claude Console'),
    expect.stringContaining(`paused until ${new Date(resetsAt).toISOString()}`),
  ]);
});

test("agents at once share the day's budget, and a killed worker's turn is counted once", async () => {
  // Each reply costs a dollar.
  const stage = await night({
    lines: () => withTokens(bash(WAIT), { input: 0, output: 40_000 }),
    settings: { LO_MODEL: 'claude-opus-4-5', LO_DAILY_BUDGET_USD: '3.5' },
  });
  const { ticket, start, json, model } = stage;
  const spent = async () => (await json('status')).spentTodayUsd;
  for (const title of ['One', 'Two', 'Three']) ticket(title);
  await start();
  await eventually(async () => (await spent()) === 3);

  // Its session is resumed, and that reply passes the budget. Each of the others was told of more than is left.
  await kill(workersOf(stage)[0]!);
  await eventually(() => model.turns.length === 4 && workersOf(stage).length === 0);
  expect(await spent()).toBe(4);
  expect(attemptsOf(stage).sort()).toEqual([0, 0, 1]);
  expect((await json('status')).reason).toContain('LO_DAILY_BUDGET_USD ($3.50) was spent');
});
