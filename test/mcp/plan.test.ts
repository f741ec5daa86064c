import { describe, expect, test } from 'vitest';
import { MAX_TASKS } from '../../lib/roadmap/plan-input.ts';
import { planOf, startBench } from './fixture.ts';

const placesOf = (linear) =>
  linear.issues.map(({ state, assignee }) => `${state.name}/${assignee?.displayName ?? '-'}`);
const withTasks = (...phases) => ({
  project: 'Dark mode',
  phases: phases.map((tasks, p) => ({ name: `P${p}`, tasks })),
});

describe('a sound plan', () => {
  test('becomes a planned project, a label per phase, and Backlog tickets that wait for the phase before', async () => {
    const { call, linear, titled, blockersOf } = await startBench();
    const outcome = await call('bulk_create_plan', planOf(2, 2, 1));
    expect(outcome).toMatchObject({ status: 'complete', team: 'ENG', project: { name: 'Dark mode' } });
    expect(outcome.phases[1].issues).toMatchObject([{ identifier: 'ENG-3', created: true }, { identifier: 'ENG-4' }]);
    expect(titled('2.1').project!.status.type).toBe('planned');
    expect(titled('2.1').labels.map((label) => label.name)).toEqual(['phase:2 — Step 2']);
    expect(['1.2', '2.2', '3.1'].map(blockersOf)).toEqual([[], ['1.1', '1.2'], ['2.1', '2.2']]);
    expect(new Set(placesOf(linear))).toEqual(new Set(['Backlog/-']));
  });

  test("a task's own blockers replace the phase before, and an empty list does not", async () => {
    const { call, linear, design, blockersOf } = await startBench();
    linear.addIssue({ team: design, title: 'Mock-ups' });
    const first = [{ key: 'a', title: 'A' }, { title: 'B' }];
    const second = [
      { title: 'C', blockedBy: ['a', 'd', 'DES-1'] },
      { key: 'd', title: 'D', blockedBy: [] },
    ];
    await call('bulk_create_plan', withTasks(first, second));
    expect(['C', 'D'].map(blockersOf)).toEqual([
      ['A', 'D', 'Mock-ups'],
      ['A', 'B'],
    ]);
  });

  test('queued, it goes to Todo and to tier 1, unless a task names its assignee', async () => {
    const { call, linear, titled } = await startBench();
    const details = { title: 'B', assignee: 'grace', priority: 'urgent', dueDate: '2030-01-31', description: 'Why' };
    await call('bulk_create_plan', { ...withTasks([{ title: 'A' }, details]), queue: true });
    expect(placesOf(linear)).toEqual(['Todo/ada', 'Todo/grace']);
    expect(titled('B')).toMatchObject({ priority: 1, dueDate: '2030-01-31', description: 'Why' });
  });

  test('a dry run shows what is missing, and writes nothing', async () => {
    const { call, writes } = await startBench();
    const dry = await call('bulk_create_plan', { ...planOf(1, 1), dryRun: true, queue: true });
    expect(dry).toMatchObject({ status: 'dry-run', project: { id: null } });
    expect(dry.phases).toMatchObject([{ toCreate: [{ title: '1.1' }] }, { toCreate: [{ title: '2.1' }] }]);
    expect(writes()).toEqual([]);
  });

  test('joins the project of its name, if the team has one', async () => {
    const { call, linear } = await startBench();
    await call('create_project', { name: 'Other' });
    linear.workspace.projects[0].name = 'Dark Mode';
    await call('bulk_create_plan', planOf(1));
    expect(linear.workspace.projects).toEqual([linear.issues[0].project]);
  });
});

describe('a flawed plan is refused whole', () => {
  const task = (key, ...blockedBy) => ({ key, title: key, blockedBy });

  test.each(
    [
      [{ ...planOf(1), team: 'Ops' }, 'team is "Ops", but the workspace has'],
      [withTasks([task('a')], [task('a')]), 'phases[1].tasks[0]: duplicate key "a", as in phases[0].tasks[0]'],
      [
        withTasks([task('a', 'c'), task('b', 'a'), task('c', 'b')]),
        '"a" is blocked by "c" is blocked by "b" is blocked by "a"',
      ],
      [withTasks([task('a', 'a')]), 'dependency cycle: "a" is blocked by "a"'],
      [withTasks([task('a', 'b')], [task('b')]), 'its blocker "b" is in a later phase'],
      [withTasks([task('a')], [task('b', 'ENG-7')]), 'phases[1].tasks[0]: its blocker "ENG-7" is neither'],
      [withTasks([task('a')], [{ title: 'B', assignee: 'alan' }]), 'phases[1].tasks[0]: assignee is "alan"'],
      [withTasks([task('a')], [{ title: 'B', labels: ['bug'] }]), 'phases[1].tasks[0]: a label is "bug"'],
      [withTasks([task('a')], []), 'phases[1].tasks is []: must hold at least one task'],
      [planOf(MAX_TASKS, 1), 'it has 1001 tasks, and the limit is 1000'],
    ].map(([plan, message]) => [message, plan]),
  )('%s', async (message, plan) => {
    const { call, writes } = await startBench();
    await expect(call('bulk_create_plan', plan)).rejects.toThrow(message);
    expect(writes()).toEqual([]);
  });

  test('a ready status with a no-break space is found, as the gate finds it', async () => {
    const { call, titled } = await startBench({ defaults: { readyStatus: 'In\u00a0Review' } });
    await call('bulk_create_plan', { ...planOf(1), queue: true });
    expect(titled('1.1').state.name).toBe('In Review');
  });

  test('queueing without a tier 1', async () => {
    const { call, writes } = await startBench({ defaults: { tier1UserId: undefined } });
    await expect(call('bulk_create_plan', { ...planOf(1), queue: true })).rejects.toThrow('LO_TIER1 is not set');
    expect(writes()).toEqual([]);
  });
});

describe('sending it again', () => {
  test('finishes a plan that failed in phase two of three', async () => {
    const { call, linear, blockersOf } = await startBench();
    const plan = { ...planOf(2, 2, 1), queue: true };
    linear.fault = ({ name }) => (name === 'createIssueBatch' && linear.issues.length > 0 ? 'outage' : undefined);
    const partial = await call('bulk_create_plan', plan);
    expect(partial.status).toBe('partial');
    expect(partial.phases).toMatchObject([
      { issues: [{ title: '1.1' }, { title: '1.2' }], failures: [] },
      { issues: [], failures: [{ title: '2.1', error: 'Linear: HTTP 502' }, { title: '2.2' }] },
      { issues: [], failures: [{ title: '3.1', error: 'not started, as phase 2 failed' }] },
    ]);

    linear.fault = () => undefined;
    const finished = await call('bulk_create_plan', plan);
    expect(finished.status).toBe('complete');
    const created = finished.phases.flatMap((phase) => phase.issues.map((issue) => issue.created));
    expect(created).toEqual([false, false, true, true, true]);
    expect(placesOf(linear)).toEqual(Array(5).fill('Todo/ada'));
    expect(blockersOf('3.1')).toEqual(['2.1', '2.2']);
  });

  test.each([
    ['outage', false],
    ['lost', false],
    ['rate-limit', true],
  ])('after a lasting %s at any write, no ticket is ever takeable before its blockers', async (fault, anyBacklog) => {
    const { call, linear, writes, blockersOf } = await startBench({ defaults: { takesUnassignedBacklog: anyBacklog } });
    const isTakeable = ({ state }) => state.name === 'Todo' || (anyBacklog && state.name === 'Backlog');
    const early = new Set();
    const WRITES_PER_PLAN = 7;
    for (let breakAt = 1; breakAt <= WRITES_PER_PLAN; breakAt++) {
      const plan = { ...planOf(2, 1), project: `Plan ${breakAt}`, queue: true };
      plan.phases[0].name = `Own label ${breakAt}`;
      plan.phases[1].tasks[0].title = `Last ${breakAt}`;
      const broken = writes().length + breakAt;
      let isDown = true;
      linear.fault = () => {
        const last = linear.issues.filter((issue) => issue.title.startsWith('Last'));
        for (const issue of last) if (isTakeable(issue) && issue.inverseRelations.length < 2) early.add(issue.title);
        return isDown && writes().length >= broken ? fault : undefined;
      };
      expect((await call('bulk_create_plan', plan)).status).toBe('partial');
      isDown = false;
      expect((await call('bulk_create_plan', plan)).status).toBe('complete');
      expect(blockersOf(`Last ${breakAt}`)).toEqual(['1.1', '1.2']);
    }
    expect(early).toEqual(new Set());
    expect(placesOf(linear)).toEqual(Array(3 * WRITES_PER_PLAN).fill('Todo/ada'));
    expect(linear.workspace.projects).toHaveLength(WRITES_PER_PLAN);
  });

  test.each(['createProject', 'createIssueLabel', 'createIssueBatch', 'PlanningLink', 'updateIssueBatch'])(
    'finishes a plan whose %s was answered with "success: false"',
    async (declined) => {
      const { call, linear, blockersOf } = await startBench();
      linear.declines = (operation) => operation === declined;
      const { status, phases } = await call('bulk_create_plan', planOf(1, 1));
      expect(status).toBe('partial');
      expect(phases.flatMap((phase) => phase.failures)[0].error).toContain('success: false');
      linear.declines = () => false;
      expect((await call('bulk_create_plan', planOf(1, 1))).status).toBe('complete');
      expect(blockersOf('2.1')).toEqual(['1.1']);
    },
  );

  test('is not needed when only the responses to writes are lost', async () => {
    const { call, linear } = await startBench();
    linear.fault = ({ writes }) => (writes ? 'lost' : undefined);
    expect((await call('bulk_create_plan', { ...planOf(2, 2), queue: true })).status).toBe('complete');
    expect(placesOf(linear)).toEqual(Array(4).fill('Todo/ada'));
  });

  test('duplicates nothing while the first call is still running', async () => {
    const { call, linear, blockersOf } = await startBench();
    const outcomes = await Promise.all([1, 2].map(() => call('bulk_create_plan', planOf(2, 2))));
    expect(outcomes.map((outcome) => outcome.status)).toEqual(['complete', 'complete']);
    expect([linear.issues.length, linear.workspace.projects.length, linear.workspace.labels.length]).toEqual([4, 1, 2]);
    expect(blockersOf('2.2')).toEqual(['1.1', '1.2']);
  });

  test('leaves what people did since, and says where the board differs', async () => {
    const { call, linear, titled, writes } = await startBench();
    const plan = { ...planOf(2, 2), queue: true };
    await call('bulk_create_plan', plan);
    linear.updateIssue(titled('1.1'), { state: 'Done' });
    linear.updateIssue(titled('1.2'), { state: 'Backlog' });
    linear.updateIssue(titled('2.1'), { title: 'Reworded' });
    linear.updateIssue(titled('2.2'), { archived: true });
    linear.workspace.projects[0].name = 'Renamed';
    linear.workspace.labels[0].name = 'Renamed';
    const before = writes().length;
    const { status, notes } = await call('bulk_create_plan', plan);
    expect([status, writes().length]).toEqual(['complete', before]);
    expect(notes).toEqual([
      expect.stringContaining('ENG-3, "Reworded"'),
      expect.stringContaining('ENG-4, which is archived'),
    ]);
  });

  test('with queue, queues a plan that was left in the Backlog; with a new task, links it in', async () => {
    const { call, linear, blockersOf } = await startBench();
    await call('bulk_create_plan', planOf(1, 1));
    await call('bulk_create_plan', { ...planOf(2, 1), queue: true });
    expect(placesOf(linear)).toEqual(Array(3).fill('Todo/ada'));
    expect(blockersOf('2.1')).toEqual(['1.1', '1.2']);
  });

  test('is refused once its project is archived', async () => {
    const { call, linear } = await startBench();
    await call('bulk_create_plan', planOf(1));
    linear.workspace.projects[0].archivedAt = Date.now();
    await expect(call('bulk_create_plan', planOf(2))).rejects.toThrow('Restore it, or choose another name');
  });
});

describe('size', () => {
  test.each([
    [4, 50],
    [10, 20],
  ])('200 tasks in %i phases of %i, every blocker linked, cost tens of requests', async (phases, size) => {
    const { call, linear, blockersOf } = await startBench();
    const { status } = await call('bulk_create_plan', { ...planOf(...Array(phases).fill(size)), queue: true });
    expect([status, linear.issues.length, blockersOf(`${phases}.${size}`).length]).toEqual(['complete', 200, size]);
    expect(linear.requests.length).toBeLessThan(100);
  });

  test('the largest plan keeps its order through one task of the next phase, and says so', async () => {
    const { call, linear, blockersOf } = await startBench();
    const { status, notes } = await call('bulk_create_plan', planOf(MAX_TASKS / 2, MAX_TASKS / 2));
    expect([status, linear.issues.length]).toEqual(['complete', MAX_TASKS]);
    expect([blockersOf('2.1').length, blockersOf('2.500')]).toEqual([500, ['2.1']]);
    expect(notes).toEqual([expect.stringContaining('"2.1" waits for all of phase 1, and 499 other tasks wait for it')]);
    expect(linear.requests.length).toBeLessThan(100);
  });
});
