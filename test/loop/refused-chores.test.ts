// The gate's own probe and tick, against both stand-ins. The loop is paused, so only chores are done.
import { expect, test } from 'vitest';
import { probe } from '../../gate.ts';
import { showItem } from '../../lib/cli/show.ts';
import { controlTicket } from '../../lib/loop/control.ts';
import { observe } from '../../lib/loop/observe.ts';
import type { Services } from '../../lib/loop/services.ts';
import { DESK } from '../../lib/plan/actions.ts';
import { plan } from '../../lib/plan/plan.ts';
import { morningReport } from '../../lib/report/report.ts';
import { LocalRunner } from '../../lib/runners/local/runner.ts';
import { userPause } from '../../lib/store/facts.ts';
import { readLocal } from '../../lib/store/local.ts';
import { updateRecord } from '../../lib/store/records.ts';
import { TaskTracker } from '../../lib/trackers/tasks/tracker.ts';
import { fixture } from '../github/fixture.ts';
import { fixture as linearFixture } from '../linear/fixture.ts';
import { world } from '../plan/worlds.ts';
import { open } from '../store/fixture.ts';
import { gateOver } from '../support/gate.ts';
import { scratch } from '../support/scratch.ts';

async function gateOnStandIns() {
  const [github, linear] = await Promise.all([fixture(), linearFixture()]);
  const config = {
    home: scratch(),
    stateDir: scratch(),
    settings: { LO_TRIGGER: '@orchestrator' },
    credentials: {},
    scope: '',
    repositories: [],
  };
  const store = open(config.stateDir);
  const { policy } = world({ policy: { tiers: linear.linear.board.tiers, bytesPerAgent: 1, diskFloorBytes: 0 } });
  const services = {
    ...{
      config,
      store,
      policy,
      identity: { firstStart: 0, repository: github.github.repository },
      redact: String,
      github: github.github,
    },
    runner: new LocalRunner(config, store),
    trackers: { board: linear.tracker, tasks: new TaskTracker(store) },
    readLocal: () => readLocal(store),
    lastGitHubReading: () => undefined,
    lastOverview: () => undefined,
  } as Services;
  userPause.write(store, true);
  const see = async () => (await observe(gateOver(services))).worlds[0]!;
  /** The kinds of the chores that one probe tried, with a mark on those that failed. */
  const tried = async () =>
    (await probe(gateOver(services), () => {})).results.map(({ action, error }) => action.kind + (error ? '!' : ''));
  return { github, linear, services, see, tried };
}

test('what an archived repository refuses is reported, and tried again only after a change or a retry', async () => {
  const { github, services, see, tried } = await gateOnStandIns();
  const { site, pull, mate } = github;
  const comment = site.comment(pull, mate, 'Why?');
  site.isArchived = true;
  expect([await tried(), await tried()]).toEqual([['see!', 'describe!'], []]);

  const { items, reason } = plan(await see());
  const refusal = 'could not update the checklist: GitHub: HTTP 403: Repository was archived so is read-only.';
  expect(items[0]?.refused).toEqual([
    expect.stringMatching(/^could not mark mate's comment as seen: .*archived/),
    refusal,
  ]);
  expect(showItem(items[0]!)).toContain(refusal);
  expect(reason).toContain('2 writes were refused');
  const { warnings } = await morningReport(services.config, services.store, [await see()], 0, async () =>
    gateOver(services),
  );
  expect(warnings).toContainEqual(expect.stringContaining(`ENG-1 #1: ${refusal.slice(0, -1)}`));

  site.commit({ branch: pull.branch, files: { 'b.txt': 'two' }, message: 'More', user: mate });
  expect([await tried(), await tried()]).toEqual([['see!', 'describe!'], []]);

  site.isArchived = false;
  expect(await tried()).toEqual([]);
  controlTicket(services, 'retry', items[0]!);
  expect(await tried()).toEqual(['see', 'describe']);
  expect([await tried(), comment.reactions.length, plan(await see()).items[0]?.refused]).toEqual([[], 1, []]);
});

test('a write that fails in passing is tried at every probe, and is not reported as refused', async () => {
  const { github, see, tried } = await gateOnStandIns();
  github.site.fault = ({ writes }) => (writes ? 'outage' : undefined);
  expect([await tried(), await tried()]).toEqual([['describe!'], ['describe!']]);
  expect(plan(await see()).items[0]?.refused).toEqual([]);
});

test('a comment that the desk may not even give up on holds up no other', async () => {
  const { github, linear, services, see, tried } = await gateOnStandIns();
  github.site.pulls.length = 0;
  const ask = (body: string) =>
    linear.site.addComment(linear.ticket('a', { state: 'Backlog' }), linear.bob, `@orchestrator ${body}`);
  ask('first');
  expect(await tried()).toEqual(['see']);
  updateRecord(services.store, DESK.key, () => ({ failures: 3 }));
  linear.site.declines = () => 'forbidden';
  expect([await tried(), await tried()]).toEqual([['give-up!'], []]);

  userPause.write(services.store, undefined);
  const refused = [expect.stringContaining('Linear: Invalid scope')];
  expect(plan(await see())).toMatchObject({ jobs: [], items: [{ stage: 'parked', refused }] });
  ask('second');
  expect(plan(await see())).toMatchObject({
    jobs: [{ comment: { body: '@orchestrator second' } }],
    items: [{ refused }],
  });
});
