import { expect, test } from 'vitest';
import { eventually, type Night, night } from '../../support/night.ts';
import { reviewedDraft } from './drafts.ts';

/** One probe, and no memory for any agent. */
const ONLY_LOOK = { LO_POLL_SECONDS: '3600', LO_RAM_PER_AGENT: '1000000' };

async function expectLimitToBeNamed({ start, cli, json, log }: Night, limit: string) {
  await start();
  await eventually(async () => (await json('status')).gate.lastProbeAt);
  const { stdout } = await cli('status');
  const sentence = new RegExp(`\\w ${limit}\\b`);
  expect({ status: sentence.test(stdout), log: sentence.test(log()) }).toEqual({ status: true, log: true });
}

test('`status` and the log say so when there are more than 5,000 tickets to take', async () => {
  const stage = await night({ settings: ONLY_LOOK });
  for (let number = 1; number <= 5_001; number++) stage.ticket(`Write note ${number}`);
  await expectLimitToBeNamed(stage, '5,000');
});

test('`status` and the log say so when there are more than 2,000 comments to read', async () => {
  const stage = await night({ settings: ONLY_LOOK });
  const { issue } = reviewedDraft(stage, { findings: 1 });
  for (let number = 1; number <= 2_001; number++) stage.linear.addComment(issue, null, 'Deployed.', { bot: true });
  await expectLimitToBeNamed(stage, '2,000');
});
