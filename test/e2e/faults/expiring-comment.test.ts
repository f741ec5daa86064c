import { expect, test } from 'vitest';
import { eventually, marksOn, night } from '../../support/night.ts';
import { select } from '../../support/sql.ts';
import { DAY_MS, reviewedDraft } from './drafts.ts';

/** Time enough for one probe to read the comment, on a busy machine. */
const EXPIRES_IN_MS = 8_000;
const REASON = /14 days|too old|older than|LO\\?_FEEDBACK\\?_SINCE/;

test('a comment that turns 14 days old between the probe and the job is answered once, or dropped once with a reason', async () => {
  const stage = await night();
  const { github, teammate, stateDir, cli, log } = stage;
  const { issue, pull } = reviewedDraft(stage);
  await stage.start();
  await stage.ready(issue);

  const expiresAt = Date.now() + EXPIRES_IN_MS;
  const createdAt = new Date(expiresAt - 14 * DAY_MS).toISOString();
  const comment = github.comment(pull, teammate.github, 'Why so?', { createdAt });
  // Nothing has happened since, so no probe has a reason to read the pull request again.
  pull.updatedAt = new Date(Date.now() - 60_000).toISOString();
  // The reaction is made after the probe and before the job.
  github.fault = async ({ writes }) => void (writes && (await eventually(() => Date.now() > expiresAt)));
  await eventually(() => comment.reactions.length > 0);

  const jobs = () => select(stateDir, 'SELECT id FROM jobs').length;
  await eventually(async () => jobs() > 1 || (await stage.json('why', '1')).unanswered === 0);
  expect(jobs(), 'reply jobs').toBeLessThanOrEqual(1);
  await stage.atRest();
  expect(jobs(), 'reply jobs').toBeLessThanOrEqual(1);

  const answers = marksOn(pull).filter((kind) => kind === 'answer');
  expect(answers.length).toBeLessThanOrEqual(1);
  if (answers.length === 1) return;
  const shown = await Promise.all([cli('why', '1'), cli('logs', '1')]);
  expect([log(), ...shown.map(({ stdout }) => stdout)].join('\n')).toMatch(REASON);
  expect(
    log()
      .split('\n')
      .filter((line) => REASON.test(line)).length,
  ).toBeLessThanOrEqual(1);
});
