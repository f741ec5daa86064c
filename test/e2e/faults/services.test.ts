import { expect, test } from 'vitest';
import { eventually, marksOn, night } from '../../support/night.ts';
import { seedPull } from '../../support/seed.ts';
import { turnsOf, writesTo } from './processes.ts';

test('outages, rate limits and lost responses delay the work, and change nothing about it', async () => {
  const stage = await night({ settings: { LO_MAX_OPEN_PRS: '1' } });
  const { github, linear, owner, teammate, start, atRest, log } = stage;
  const { issue, pull } = seedPull(stage, 'Write a note', { suggestions: ['Date the note.'] });
  await start();
  await atRest();

  // An outage is one line of the log, however many probes it lasts.
  const before = { log: log(), writes: writesTo(stage).length };
  linear.fault = () => 'outage';
  await eventually(() => log().includes('Linear: HTTP 502'));
  github.comment(pull, teammate.github, 'Please do 1');
  linear.addComment(issue, teammate.linear, 'Why so?');
  await atRest();
  expect(log().slice(before.log.length)).toMatch(/^\S+ nothing changes: Linear: HTTP 502\n$/);
  expect(writesTo(stage)).toHaveLength(before.writes);

  // The last tenth of Linear's allowance is left alone until its reset.
  const resetsInMs = 2_000;
  Object.assign(linear.rateLimit, { requestsRemaining: 200, resetsInMs });
  const asked: number[] = [];
  linear.fault = ({ at }) => {
    if (asked.push(at) > 1) linear.rateLimit.requestsRemaining = 2_500;
    return undefined;
  };
  // GitHub's REST allowance runs out under a job, although the probe asks only GraphQL. Then every response is lost.
  let isSpent = false;
  github.fault = ({ name, writes }) => {
    if (isSpent || !/^POST .*\/comments$/.test(name)) return writes ? 'lost' : undefined;
    isSpent = true;
    Object.assign(owner.github.quota, { core: 0, resetAt: Date.now() + 5_000 });
    return undefined;
  };
  await eventually(() => asked.length > 1);
  expect(asked[1]! - asked[0]!).toBeGreaterThanOrEqual(resetsInMs);
  linear.fault = ({ writes }) => (writes ? 'lost' : undefined);
  await eventually(() => issue.comments.length > 1 && marksOn(pull).includes('answer'));
  await atRest();

  expect(log().match(/the reply job .*/g)).toEqual([expect.stringContaining('GitHub: waiting for its rate')]);
  expect(turnsOf(stage)).toHaveLength(1);
  expect(marksOn(pull)).toEqual(['work', 'review', 'ready', 'answer']);
  expect(issue.comments).toHaveLength(2);
  // LO_MAX_OPEN_PRS keeps the follow-up in Todo.
  expect(linear.issues.slice(1)).toMatchObject([{ title: 'Date the note.', state: { name: 'Todo' } }]);
});
