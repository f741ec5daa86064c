import { describe, expect, test } from 'vitest';
import { parsePlan } from '../../lib/roadmap/mcp/plan-file.ts';
import { startBench } from './fixture.ts';

describe('null for an optional field', () => {
  const task = {
    title: 'A',
    key: null,
    description: null,
    priority: null,
    labels: null,
    assignee: null,
    dueDate: null,
    blockedBy: null,
  };
  const plan = { project: 'P', description: null, team: null, phases: [{ name: 'One', tasks: [task] }] };

  test('reads as if it were absent, at every depth of a plan file', () => {
    expect(parsePlan(JSON.stringify(plan))).toStrictEqual({
      project: 'P',
      phases: [{ name: 'One', tasks: [{ title: 'A' }] }],
    });
  });

  test.each([
    ['phases[0].tasks[0].title is missing', { title: null }],
    ['phases[0].tasks[0].labels[0] is null', { labels: [null] }],
    ['has the unknown field "after"', { after: null }],
  ])('hides no mistake: %s', (message, more) => {
    const phases = [{ name: 'One', tasks: [{ ...task, ...more }] }];
    expect(() => parsePlan(JSON.stringify({ ...plan, phases }))).toThrow(message);
  });

  test('reads so in the tools too, except where null clears a field or finds the unassigned', async () => {
    const { call, linear, team, ada } = await startBench();
    expect(await call('bulk_create_plan', { ...plan, dryRun: null, queue: null })).toMatchObject({
      status: 'complete',
      queued: false,
    });
    const kept = { title: 'B', description: 'Text', priority: 2 };
    const issue = linear.addIssue({ team, ...kept, labels: ['Bug'], assignee: ada });
    const found = await call('search_issues', { assignee: null, query: null, limit: null, cursor: null });
    expect(found.issues).toMatchObject([{ title: 'A' }]);
    const nulls = { title: null, description: null, priority: null, labels: null, assignee: null };
    await call('update_issue', { issue: issue.identifier, ...nulls });
    expect(issue).toMatchObject({ ...kept, labels: [{ name: 'Bug' }], assignee: null });
  });
});

describe('a label in a group', () => {
  async function withGroups() {
    const bench = await startBench();
    for (const typed of ['model:sonnet', 'model:opus', 'form:sonnet']) {
      bench.linear.addIssue({ team: bench.team, title: typed, labels: [typed] });
    }
    return bench;
  }

  test('is named with its group, or without where that is clear', async () => {
    const { call, titled } = await withGroups();
    for (const label of ['model:sonnet', 'Model/Sonnet', 'opus']) {
      await call('create_issue', { title: `New ${label}`, labels: [label] });
      expect(titled(`New ${label}`).labels).toMatchObject([{ parent: { name: 'model' } }]);
    }
    expect((await call('search_issues', { label: 'form:sonnet' })).issues).toMatchObject([{ title: 'form:sonnet' }]);
  });

  test('is kept by an update that names it as the issue shows it', async () => {
    const { call, titled } = await withGroups();
    const { identifier: issue } = titled('form:sonnet');
    await call('update_issue', { issue, labels: [...(await call('get_issue', { issue })).issue.labels, 'opus'] });
    expect(titled('form:sonnet').labels.map(({ parent }) => parent?.name)).toEqual(['form', 'model']);
  });

  test.each([
    [['sonnet'], /fits several.*form:sonnet/],
    [['model'], /has: .*model:opus/],
    [['model:sonnet', 'opus'], /only one label of the group "model"/],
  ])('%j is refused before anything is written', async (labels, message) => {
    const { call, writes } = await withGroups();
    const phases = [{ name: 'One', tasks: [{ title: 'A', labels }] }];
    await expect(call('bulk_create_plan', { project: 'P', phases })).rejects.toThrow(message);
    expect(writes()).toEqual([]);
  });
});

test('get_issue gives the text that a comment was made on', async () => {
  const { call, linear, team, ada } = await startBench();
  linear.addComment(linear.addIssue({ team, title: 'A' }), ada, 'Make it ten', { quotedText: 'nine' });
  expect((await call('get_issue', { issue: 'ENG-1' })).comments).toMatchObject([
    { body: 'Make it ten', quotedText: 'nine' },
  ]);
});
