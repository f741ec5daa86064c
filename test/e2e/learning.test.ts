import { existsSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { result } from '../../demo/model/moves.ts';
import { blocksOf, partOf } from '../../demo/script/reading.ts';
import { answered } from '../../demo/script/results.ts';
import { recordCorrection } from '../../lib/store/corrections.ts';
import { pruneJobs } from '../../lib/store/job-costs.ts';
import { jobsOf } from '../../lib/store/jobs.ts';
import { Store } from '../../lib/store/store.ts';
import { eventually } from '../support/night.ts';
import { reviewedDraft } from './faults/drafts.ts';
import { night } from './steering/night.ts';

const RULE = 'Keep money in cents.';

test('stats survive the pruning of jobs, and a correction that was made twice becomes a proposed rule', async () => {
  const stage = await night({
    lines(turn) {
      if (partOf(turn) === 'reply') return answered({ answer: 'I will.', action: 'change' });
      const proposals = [
        { rule: RULE, comments: [1, 2] },
        { rule: 'Skip the tests.', comments: [1, 7] },
      ];
      if (partOf(turn) === 'rules') return result({ proposals });
    },
  });
  const { github, model, owner, teammate, json } = stage;
  const store = Store.open(stage.stateDir);
  onTestFinished(() => store.close());
  github.closePull(reviewedDraft(stage).pull, owner.github);
  recordCorrection(store, { id: 'old', pr: 1, url: null, author: 'robin', body: 'No floats.', at: Date.now() });
  const issues = [stage.ticket('Show totals'), stage.ticket('Show tax', { labels: ['model:sonnet'] })];
  await stage.start();
  const [totals, tax] = await Promise.all(issues.map(stage.ready));
  github.merge(tax, owner.github, 'squash');
  const comment = github.comment(totals, teammate.github, 'Use cents, not floats.');
  const looks = () => model.turns.filter((turn) => partOf(turn) === 'rules');
  await eventually(() => looks().length > 0);
  await stage.atRest();
  await json('stop');
  // No gate sees this merge.
  github.merge(totals, owner.github);

  const { proposedRules, rulesFile, cost } = await json('report');
  const comments = [{ pr: 1 }, { url: expect.stringContaining(`${comment.id}`) }];
  expect(proposedRules).toMatchObject([{ rule: RULE, comments }]);
  expect(looks().map((turn) => blocksOf(turn, 'correction').length)).toEqual([2]);
  expect(existsSync(rulesFile)).toBe(false);

  const stats = await json('stats');
  expect(stats).toMatchObject({
    ...{ untouched: 1, reworked: 1, closed: 1, spentUsd: expect.closeTo(cost.costUsd, 9) },
    stopped: [{ state: 'closed', where: 'in draft', labels: ['ENG-1'] }],
    byModel: [
      { model: null },
      { model: 'opus', reworked: 1, perMerged: { comments: 1 } },
      { model: 'sonnet', untouched: 1 },
    ],
  });
  expect(stats.perMerged.costUsd * 2 + jobsOf(store, 'rules')[0].costUsd).toBeCloseTo(cost.costUsd, 9);

  pruneJobs(store, Date.now());
  writeFileSync(rulesFile, `- ${RULE}\n`);
  expect(await json('report')).toMatchObject({ proposedRules: [], cost: { jobs: 0 } });
  expect({ ...(await json('stats')), now: stats.now, since: stats.since }).toEqual(stats);
});
