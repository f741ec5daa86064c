import { expect, test } from 'vitest';
import { badRequest } from '../../demo/model/moves.ts';
import { partOf } from '../../demo/script/reading.ts';
import { eventually, marksOn, night } from '../support/night.ts';
import { NO_LINEAR } from '../web/view.ts';

test("without Linear, a task's chat says what happens, and a question that was parked is answered after a retry", async () => {
  let isModelBroken = true;
  const { github, teammate, cli, json, start, atRest, log } = await night({
    settings: NO_LINEAR,
    lines: (turn) => (partOf(turn) === 'reply' && isModelBroken ? badRequest('The model is broken') : undefined),
  });
  const { key } = await json('task', 'Add a footer');
  const shown = async (...args: string[]) => (await cli(...args)).stdout;
  const chatSays = (text: string) => eventually(async () => (await shown('task', '--to', key)).includes(text));
  const queued = await shown('status');
  await start();
  const pull = await eventually(() => github.pulls.find(({ isDraft }) => !isDraft));
  const { prUrl } = await json('why', key);
  await chatSays(`Ready for review: ${prUrl}`);

  await json('task', '--to', key, 'Why a footer?');
  github.comment(pull, teammate.github, 'Please make a task for 1.');
  await eventually(() => marksOn(pull).includes('parked'));
  await chatSays('Parked.');
  expect(await shown('task', '--to', key)).toMatch(new RegExp(`The model is broken.*\\s+${prUrl}$`));
  expect(await json('why', key)).toMatchObject({ stage: 'parked', unanswered: 2 });

  isModelBroken = false;
  await json('retry', key);
  await chatSays('Noted.');
  const filed = await eventually(async () => (await json('task'))[1]);
  await json('cancel', filed.key);
  await json('task', '--to', filed.key, 'thanks');
  await eventually(() => marksOn(pull).includes('answer'));
  await atRest();
  expect(await shown('task', '--to', filed.key)).toMatch(new RegExp(`^${teammate.github.login}:\\n.*👍$`, 's'));
  expect(await json('why', filed.key)).toMatchObject({ hold: 'cancelled' });
  expect(await json('why', key)).toMatchObject({ stage: 'ready', unanswered: 0 });

  const report = await shown('report');
  expect(report).toContain('Tasks created');
  const onGitHub = [pull.body, ...pull.comments.map(({ body }) => body)].join('\n').replace(/<!--.*?-->/g, '');
  expect([queued, report, onGitHub, log()].join('\n').match(/.*ticket.*/gi)).toBeNull();
});
