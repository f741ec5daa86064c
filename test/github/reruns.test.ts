import { expect, test } from 'vitest';
import { fixture } from './fixture.ts';

async function failing() {
  const stage = await fixture();
  const { runId } = stage.site.addCheck(stage.pull.head, { name: 'test', conclusion: 'failure' });
  const attempts = () => stage.site.checks.filter(({ name }) => name === 'test').length;
  return { ...stage, attempts, rerun: () => stage.github.rerunOnce([runId]) };
}

test('a run is started again only once, also if the first response is lost', async () => {
  const { site, rerun, attempts } = await failing();
  site.fault = ({ writes }) => (writes ? 'lost' : undefined);
  await expect(rerun()).rejects.toMatchObject({ kind: 'temporary' });
  site.fault = () => undefined;
  expect([await rerun(), attempts()]).toEqual([{ state: 'declined', reason: 'it has been run again already' }, 2]);
});

test('a run that is still going is asked again later, also if only the 403 says so', async () => {
  const { site, pull, rerun, attempts } = await failing();
  const slow = site.addCheck(pull.head, { name: 'e2e', status: 'in_progress' });
  expect(await rerun()).toEqual({ state: 'busy' });
  Object.assign(slow, { status: 'completed', conclusion: 'success' });
  site.fault = ({ writes }) => void (writes && Object.assign(slow, { status: 'queued' }));
  expect(await rerun()).toEqual({ state: 'busy' });
  site.fault = () => undefined;
  slow.status = 'completed';
  expect([await rerun(), attempts()]).toEqual([{ state: 'started' }, 2]);
});

test("a token that may not is declined, with GitHub's reason", async () => {
  const { site, rerun } = await failing();
  site.rerunsForbidden = true;
  expect(await rerun()).toEqual({ state: 'declined', reason: expect.stringContaining('not accessible') });
});
