import { expect, test } from 'vitest';
import { fixture } from './fixture.ts';

const PARTS = ['One', 'Two', 'Three'].map((title) => ({ title, description: `Do ${title}.` }));

test.each([false, true])(
  'a probe reads open sub-issues in its one request, as a job does (agent: %s)',
  async (asAgent) => {
    const { tracker, ticket, otherTeam, probe, requests } = await fixture({ LO_TIER1: ['Ada'] }, {}, asAgent);
    const parent = ticket('parent');
    const inReview = ticket('in review', { parent, state: 'In Review' });
    ticket('after the parent', { parent, blockedBy: [parent] });
    ticket('done', { parent, state: 'Done' });
    ticket('archived', { parent, archived: true });
    ticket("another team's", { parent, team: otherTeam });
    const grandchild = ticket('grandchild', { parent: inReview });
    const epic = ticket('an epic that is not queued', { state: 'In Progress' });
    for (let n = 0; n < 150; n++) ticket(`t${n}`, { parent: epic, state: 'Backlog' });

    const { subIssues } = (await probe()).tickets.find(({ key }) => key === parent.id)!;
    expect(requests()).toEqual(['Probe']);
    expect(subIssues).toMatchObject([
      { label: 'ENG-2', column: 'In Review', isStarted: true, isBlockedByParent: false },
      { label: 'ENG-3', columnKind: 'ready', isStarted: false, isBlockedByParent: true },
    ]);
    expect(await tracker.read(parent.id)).toMatchObject({ subIssues, ancestors: 0 });
    expect((await tracker.read(grandchild.id))?.ancestors).toBe(2);
  },
);

test('the parts are filed in order, once, with what they inherit, although every write loses its response', async () => {
  const { site, tracker, ticket, bob } = await fixture();
  const blockedBy = [ticket('open'), ticket('done', { state: 'Done' })];
  const parent = ticket('parent', { assignee: bob, priority: 2, project: 'Shop', state: 'In Progress', blockedBy });
  site.fault = ({ writes }) => (writes ? 'lost' : undefined);
  const filed = await tracker.fileSubIssues(parent.id, 'once', PARTS);
  expect(await tracker.fileSubIssues(parent.id, 'once', PARTS)).toEqual(filed);

  expect(filed.map(({ label }) => label)).toEqual(['ENG-4', 'ENG-5', 'ENG-6']);
  const parts = site.issues.slice(3);
  expect(
    parts.map((one) => [one.title, one.inverseRelations.map(({ type, issue }) => `${issue.title} ${type}`)]),
  ).toEqual([
    ['One', ['open blocks']],
    ['Two', ['One blocks']],
    ['Three', ['Two blocks']],
  ]);
  for (const { parent: above, assignee, priority, project, state } of parts) {
    expect([above?.title, assignee?.name, priority, project?.name, state.name]).toEqual([
      'parent',
      'Bob',
      2,
      'Shop',
      'Todo',
    ]);
  }
});

test("another team's ticket has its parts in that team and its project", async () => {
  const { site, tracker, ticket, otherTeam } = await fixture();
  const parent = ticket('parent', { team: otherTeam, project: 'Brand' });
  const filed = await tracker.fileSubIssues(parent.id, 'once', PARTS);
  expect(filed.map(({ label }) => label)).toEqual(['DES-2', 'DES-3', 'DES-4']);
  expect(site.issues.at(-1)?.project?.name).toBe('Brand');
});
