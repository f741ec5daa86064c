import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, marksOn, night } from '../../support/night.ts';
import { withDatabase } from '../../support/sql.ts';
import { DAY_MS, reviewedDraft } from './drafts.ts';

/** A stopped gate that has promoted one pull request and sent its alert. */
async function afterOneAlert() {
  const stage = await night({ settings: { LO_NOTIFY_COMMAND: 'cat >> alerts' } });
  const alerts = () => readFileSync(join(stage.dir, 'alerts'), 'utf8').match(/(?<="event":")\w+/g);
  const { issue, pull } = reviewedDraft(stage);
  await stage.start();
  await stage.ready(issue);
  await stage.atRest();
  await stage.json('stop');
  expect(alerts()).toEqual(['ready']);
  return { ...stage, pull, alerts };
}

test('a pull request that has been ready for over 90 days is not announced again', async () => {
  const { github, teammate, stateDir, pull, start, atRest, alerts } = await afterOneAlert();
  const { changes } = withDatabase(stateDir, (db) => db.prepare('UPDATE done SET at = at - ?').run([91 * DAY_MS]));
  expect(changes).toBeGreaterThan(0);

  // Old rows are pruned when a job ends.
  github.comment(pull, teammate.github, 'Why so?');
  await start();
  await eventually(() => marksOn(pull).includes('answer'));
  await atRest();
  expect(alerts()).toEqual(['ready']);
});

test('a new store repeats no alert, even if its first probe fails', async () => {
  const { github, stateDir, cli, start, atRest, alerts } = await afterOneAlert();
  rmSync(join(stateDir, 'store.db'));
  github.fault = ({ name }) => (name.includes('Probe') ? 'outage' : undefined);
  expect(JSON.parse((await cli('tick', '--json')).stdout).unreadable).toContain('GitHub');

  github.fault = () => undefined;
  await start();
  await atRest();
  expect(alerts()).toEqual(['ready']);
});
