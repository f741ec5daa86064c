import { expect, test } from 'vitest';
import { MAX_COMPLEXITY } from '../../demo/linear/complexity.ts';
import { fixture } from './fixture.ts';

async function withRepositories(asAgent: boolean, count: number) {
  const all = await fixture({ LO_TEAM: 'ENG, DES', LO_TIER1: ['Ada'] }, {}, asAgent);
  const claims = Array.from({ length: count }, (_, n) => [
    `r${n}`,
    { title: `🌙 Taken for acme/r${n}`, url: `https://example.com/acme/r${n}/pulls#linear-orchestrator` },
  ]);
  Object.assign(all.linear, { claim: claims[0]![1], repositories: { own: 'r0', claims: Object.fromEntries(claims) } });
  return all;
}

test.each([
  ['a key', false],
  ['an agent', true],
])("an idle probe of 100 repositories as %s is one request, within Linear's limit", async (_, asAgent) => {
  const { site, ticket, probe } = await withRepositories(asAgent, 100);
  ticket('One', { description: 'repo: r7' });
  await probe();
  const { hints, warnings } = await probe();
  expect([Object.values(hints!).map(({ lines }) => lines), warnings]).toEqual([[['r7']], []]);
  expect(site.requests).toHaveLength(1);
  console.log('POINTS', asAgent, site.requests[0]!.cost!.points);
  expect(site.requests[0]!.cost!.points).toBeLessThanOrEqual(MAX_COMPLEXITY);
});

test('a new answer counts where an earlier one names a repository that is no longer served', async () => {
  const { ticket, tracker, linear } = await withRepositories(false, 3);
  const { id } = ticket('One');
  await tracker.recordRepository(id, ['r1']);
  delete linear.repositories!.claims.r1;
  await tracker.recordRepository(id, ['r2']);
  expect((await tracker.readHints(id))[id]!.answer).toEqual(['r2']);
});
