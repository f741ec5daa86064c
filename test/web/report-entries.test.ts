import { expect, test } from 'vitest';
import { mergeOrder } from '../../lib/plan/merge-order.ts';
import { renderReport, TERMINAL } from '../../lib/report/render.ts';
import { morningReport } from '../../lib/report/report.ts';
import { describeConflicts } from '../../lib/report/wording.ts';
import { recordActivity } from '../../lib/store/activity.ts';
import { addSpend, beginJob, endJob } from '../../lib/store/jobs.ts';
import { load } from '../config/load.ts';
import { draft, job, mark, PROMOTED, ready, recorded, type Scene, world } from '../plan/worlds.ts';
import { ME, open } from '../store/fixture.ts';
import { endedJob } from '../support/ended-job.ts';

function reportOn(scene: Scene, store = open()) {
  return morningReport(load(''), store, [world(scene)], 0, () => Promise.reject(new Error('no clone')));
}

test('a blocked pull request that a person marked ready still needs its answer', async () => {
  const markers = [mark('blocked', { details: { question: 'Which key?' } })];
  expect(await reportOn({ pulls: [ready({ markers })] })).toMatchObject({
    needsYou: [{ pr: 1, question: 'Which key?' }],
    ...{ ready: [], heldBack: [], drafts: [] },
  });
});

test('a ready pull request that is paused is listed as ready, and paused', async () => {
  const local = recorded({ hold: { kind: 'paused', at: 0 } });
  const report = await reportOn({ pulls: [ready()], local });
  expect(report).toMatchObject({ ready: [{ pr: 1, hold: 'paused' }], drafts: [] });
  expect(renderReport(report, TERMINAL)).toContain('Ready, and paused by you');
  expect(await reportOn({ pulls: [draft()], local })).toMatchObject({ ready: [], drafts: [{ pr: 1 }] });
});

test('three pull requests that all conflict are given one order', () => {
  const conflicts = [
    [1, 2],
    [1, 3],
    [2, 3],
  ].map((prs) => ({ prs, files: ['a.js'] }));
  const order = mergeOrder(
    [1, 2, 3].map((pr) => ({ pr, lines: 10 - pr, caveats: 0 })),
    conflicts,
  );
  expect(order.map((one) => [one.pr, ...describeConflicts(one, { conflicts, ready: order })])).toEqual([
    [3, 'Conflicts with #2 and #1 in a.js. Merge it before #2 and #1.'],
    [
      2,
      'Conflicts with #3 and #1 in a.js. Once #3 is merged, the orchestrator will resolve the conflict in this one. Then merge it before #1.',
    ],
    [
      1,
      'Conflicts with #3 and #2 in a.js. Once #3 and #2 are merged, the orchestrator will resolve the conflict in this one.',
    ],
  ]);
});

test.each([
  ['its own file', ['a.png', 'b.png']],
  ['its own link, if its marker names no file', [null, null]],
])('each of two views with one caption has %s', async (_, files) => {
  const store = open();
  const id = endedJob(store, 'ENG-1');
  for (const file of ['a.png', 'b.png']) recordActivity(store, id, { type: 'picture', caption: 'After: Cart', file });
  const screenshots = files.map((file, index) => ({ caption: 'After: Cart', url: `https://x.example/${index}`, file }));
  const pulls = [ready({ markers: [...PROMOTED, mark('screenshot', { details: { screenshots } })] })];
  expect((await reportOn({ pulls }, store)).ready[0]!.pictures).toEqual(screenshots);
});

test("each of a ticket's two pull requests shows its own cost", async () => {
  const store = open();
  // The number that the job names, when it ran, and what it cost. No probe shows #9 any more.
  const jobs = [
    [null, 10, 1],
    [1, 20, 2],
    [null, 40, 4],
    [2, 50, 8],
    [9, 1, 16],
  ];
  for (const [pr, at, usd] of jobs) {
    const order = { id: `job-${at}`, job: job('author', 1, pr) };
    beginJob(store, order, ME);
    addSpend(store, order.id, 'ENG-1', usd, { input: 0, output: 0 });
    endJob(store, order, 'done', null);
    store.run('UPDATE jobs SET started_at = ?, ended_at = ? WHERE id = ?', at, at + 5, order.id);
  }
  const first = ready({ state: 'merged', createdAt: 11, closedAt: 30 });
  const pulls = [first, ready({ number: 2, origin: first.origin, createdAt: 41 })];
  expect(await reportOn({ pulls }, store)).toMatchObject({
    merged: [{ pr: 1, costUsd: 3 }],
    ready: [{ pr: 2, costUsd: 28 }],
    cost: { costUsd: 31 },
  });
});
