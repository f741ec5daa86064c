import { describe, expect, test } from 'vitest';
import { planOf, startBench } from './fixture.ts';

describe('projects and phases', () => {
  test('the workspace comes with its teams and their columns in order', async () => {
    const { call } = await startBench();
    const [{ name, teams }] = (await call('list_workspaces')).workspaces;
    expect(name).toBe('Acme');
    expect(teams.find((team) => team.isDefault)).toMatchObject({
      key: 'ENG',
      statuses: ['Backlog', 'Todo', 'In Progress', 'In Review', 'Done', 'Canceled'],
    });
  });

  test('a project is made once per team and name, and listed by team, page by page', async () => {
    const { call } = await startBench();
    const description = 'A long story. '.repeat(40);
    expect(await call('create_project', { name: 'Search', description })).toMatchObject({
      created: true,
      project: { status: 'Planned', teams: ['ENG'] },
    });
    expect((await call('create_project', { name: 'search' })).created).toBe(false);
    await call('create_project', { name: 'Logo', team: 'design' });
    expect((await call('list_projects', { team: 'DES' })).projects).toMatchObject([{ name: 'Logo' }]);
    const { nextCursor: cursor } = await call('list_projects', { limit: 1 });
    expect(await call('list_projects', { cursor })).toMatchObject({ projects: [{ name: 'Search' }], nextCursor: null });
    expect((await call('get_project', { project: 'search' })).project.overview).toBe(description);
  });

  test("a phase reuses the team's label of that name", async () => {
    const { call, linear, team } = await startBench();
    const [label] = linear.addIssue({ team, title: 'Old', labels: ['phase:1 — Base'] }).labels;
    expect(await call('create_phase', { number: 1, name: 'Base' })).toMatchObject({
      label: { id: label.id },
      created: false,
    });
    expect(await call('create_phase', { number: 1, name: 'Base', team: 'DES' })).toMatchObject({
      label: { name: 'phase:1 — Base' },
      created: true,
    });
  });

  test("a project's phases count all of its issues, whichever page is read", async () => {
    const { call, linear, titled } = await startBench();
    await call('bulk_create_plan', planOf(2, 3));
    linear.updateIssue(titled('1.1'), { state: 'Done' });
    const { phases, issues } = await call('get_project', { project: 'Dark mode', limit: 1 });
    expect(issues).toHaveLength(1);
    expect(phases).toEqual([
      { number: 1, name: 'Step 1', label: 'phase:1 — Step 1', issues: 2, open: 1 },
      { number: 2, name: 'Step 2', label: 'phase:2 — Step 2', issues: 3, open: 3 },
    ]);
  });
});

describe('reading issues', () => {
  test('an issue comes with its relations and its latest comments, and the cursor leads to older ones', async () => {
    const { call, linear, team, grace } = await startBench();
    const blocker = linear.addIssue({ team, title: 'First' });
    const issue = linear.addIssue({ team, title: 'Second', blockedBy: [blocker] });
    linear.addIssue({ team, title: 'Third', blockedBy: [issue] });
    const parent = linear.addComment(issue, grace, 'one');
    linear.addComment(issue, null, 'two', { bot: 'Sentry' });
    linear.addComment(issue, grace, 'three', { parent });
    const read = await call('get_issue', { issue: 'https://linear.app/acme/issue/ENG-2/second', limit: 2 });
    expect(read.relations).toMatchObject([
      { relation: 'blocked by', identifier: 'ENG-1' },
      { relation: 'blocks', identifier: 'ENG-3' },
    ]);
    expect(read.comments).toMatchObject([
      { author: 'Sentry', body: 'two' },
      { author: 'grace', body: 'three', replyTo: parent.id },
    ]);
    expect((await call('get_issue', { issue: 'eng-2', cursor: read.nextCursor })).comments).toMatchObject([
      { body: 'one' },
    ]);
  });

  test('a search takes words, an identifier and names', async () => {
    const { call, linear, team, design, grace } = await startBench();
    linear.addIssue({ team, title: 'Login fails', description: 'On Safari', assignee: grace, labels: ['bug'] });
    linear.addIssue({ team: design, title: 'Login page', state: 'Done' });
    const found = async (search) => (await call('search_issues', search)).issues.map((issue) => issue.identifier);
    expect(await found({ query: 'login', limit: 100 })).toEqual(['DES-1', 'ENG-1']);
    for (const search of [{ query: 'safari LOGIN' }, { label: 'Bug' }, { assignee: 'Grace Hopper' }, { team: 'eng' }]) {
      expect(await found(search)).toEqual(['ENG-1']);
    }
    for (const search of [{ query: 'des-1' }, { status: 'done' }, { assignee: null }]) {
      expect(await found(search)).toEqual(['DES-1']);
    }
    await expect(found({ status: 'Dnoe' })).rejects.toThrow('status is "Dnoe", but the board has: Backlog, Todo');
  });
});

describe('writing issues', () => {
  test('every field goes by name, and can be changed or cleared', async () => {
    const { call, linear, team, blockersOf } = await startBench();
    linear.addIssue({ team, title: 'A', labels: ['bug', 'chore'] });
    linear.addIssue({ team, title: 'B' });
    await call('create_project', { name: 'Search' });
    const fields = { status: 'todo', labels: ['Bug'], priority: 'high', assignee: 'grace@example.com' };
    const more = { dueDate: '2030-01-31', project: 'search', blockedBy: ['ENG-1'] };
    expect((await call('create_issue', { title: 'New', ...fields, ...more })).issue).toMatchObject({
      ...{ identifier: 'ENG-3', status: 'Todo', labels: ['bug'], priority: 'high', assignee: 'grace' },
      ...{ dueDate: '2030-01-31', project: 'Search' },
    });
    expect(blockersOf('New')).toEqual(['A']);
    const changes = { labels: ['chore'], priority: 0, assignee: null, dueDate: null, blockedBy: ['ENG-2'] };
    expect((await call('update_issue', { issue: 'ENG-3', ...changes })).issue).toMatchObject({
      ...{ title: 'New', status: 'Todo', project: 'Search' },
      ...{ labels: ['chore'], priority: 'none', assignee: null, dueDate: null },
    });
    expect(blockersOf('New')).toEqual(['B']);
  });

  test.each([
    [{ team: 'Enginering' }, 'team is "Enginering", but the workspace has: Design (DES), Engineering (ENG)'],
    [{ status: 'Doing' }, 'status is "Doing", but Engineering has: Backlog, Todo'],
    [{ labels: ['bug'] }, 'a label is "bug", but Engineering has: none'],
    [{ assignee: 'Alan' }, 'assignee is "Alan", but no active member is'],
    [{ assignee: 'Grace Hopper' }, 'fits several. Give one of: amazing@example.com, grace@example.com'],
    [{ blockedBy: ['ENG-9'] }, 'a blocker is "ENG-9", but the workspace has no such issue'],
    [{ project: 'Search' }, 'project is "Search", but Engineering has no such project'],
    [{ dueDate: '2030-02-30' }, 'dueDate is "2030-02-30": must be a date'],
    [{ blocked_by: [] }, 'unknown field "blocked_by". The fields are: title'],
  ])('%j is refused before anything is written', async (fields, message) => {
    const { call, linear, writes } = await startBench();
    linear.addUser({ name: 'Grace Hopper', displayName: 'amazing' });
    await expect(call('create_issue', { title: 'New', ...fields })).rejects.toThrow(message);
    expect(writes()).toEqual([]);
  });

  test('a lost response makes no second issue', async () => {
    const { call, linear } = await startBench();
    linear.fault = ({ writes }) => (writes ? 'lost' : undefined);
    expect((await call('create_issue', { title: 'Once' })).issue).toMatchObject({
      identifier: 'ENG-1',
      status: 'Backlog',
    });
    expect(linear.issues).toHaveLength(1);
  });

  test('an issue that was created but cannot be read back is reported as created', async () => {
    const { call, linear } = await startBench();
    linear.fault = () => (linear.issues.length > 0 ? 'outage' : undefined);
    await expect(call('create_issue', { title: 'Once' })).rejects.toThrow('Do not create it again');
  });

  test('an issue whose blockers fail stays out of the queue, and the error names it', async () => {
    const { call, linear, team, titled } = await startBench();
    linear.addIssue({ team, title: 'First' });
    linear.fault = ({ name }) => (name === 'PlanningLink' ? 'outage' : undefined);
    const creation = call('create_issue', { title: 'New', status: 'Todo', assignee: 'me', blockedBy: ['ENG-1'] });
    await expect(creation).rejects.toThrow('ENG-2 was created, but not finished');
    expect([titled('New').state.name, titled('New').assignee]).toEqual(['Backlog', null]);
  });

  test('a blocker that would close a cycle is refused', async () => {
    const { call, linear, team, writes } = await startBench();
    const first = linear.addIssue({ team, title: 'First' });
    linear.addIssue({
      team,
      title: 'Third',
      blockedBy: [linear.addIssue({ team, title: 'Second', blockedBy: [first] })],
    });
    await expect(call('update_issue', { issue: 'ENG-1', blockedBy: ['ENG-3'] })).rejects.toThrow('would make a cycle');
    await expect(call('update_issue', { issue: 'ENG-1', blockedBy: ['ENG-1'] })).rejects.toThrow('cannot block itself');
    expect(writes()).toEqual([]);
  });

  test('every text is redacted', async () => {
    const { call, linear } = await startBench();
    const text = { title: 'hunter2', description: 'hunter2' };
    await call('create_issue', text);
    await call('update_issue', { issue: 'ENG-1', title: 'b hunter2', description: 'b hunter2' });
    await call('create_phase', { number: 9, name: 'hunter2' });
    await call('bulk_create_plan', {
      project: 'hunter2',
      description: 'hunter2\n!',
      phases: [{ name: 'hunter2', tasks: [text] }],
    });
    const { issues, projects, labels } = linear.workspace;
    const stored = [...issues, ...projects, ...labels].flatMap((record) => Object.values(record));
    const texts = stored.filter((value) => typeof value === 'string').join();
    expect(texts).not.toContain('hunter2');
    expect(texts.match(/\[redacted\]/g)).toHaveLength(9);
  });
});

describe('our own agents cannot call the orchestrator', () => {
  const agent = { signature: '🌙', reservedLabels: ['orchestrator'] };

  test('their tickets are signed, once', async () => {
    const { call, linear } = await startBench(agent);
    await call('create_issue', { title: '@orchestrator do it' });
    expect(linear.issue('ENG-1').description).toBe('🌙');
    await call('update_issue', { issue: 'ENG-1', description: '🌙\n\n@orchestrator again' });
    expect(linear.issue('ENG-1').description).toBe('🌙\n\n@orchestrator again');
  });

  test("new words on a person's ticket sign it, and a mere move does not", async () => {
    const { call, linear, team } = await startBench(agent);
    const issue = linear.addIssue({ team, title: 'Mine', description: 'My words' });
    await call('update_issue', { issue: 'ENG-1', title: 'Mine', status: 'Backlog' });
    expect(issue.description).toBe('My words');
    await call('update_issue', { issue: 'ENG-1', title: '@orchestrator do it' });
    expect(issue.description).toBe('🌙\n\nMy words');
  });

  test('the trigger label can be kept, but not added', async () => {
    const { call, linear, team } = await startBench(agent);
    const [label] = linear.addIssue({ team, title: 'Called', labels: ['Orchestrator', 'bug'] }).labels;
    linear.addIssue({ team, title: 'Quiet' });
    expect((await call('update_issue', { issue: 'ENG-1', labels: ['orchestrator'] })).issue.labels).toEqual([
      'Orchestrator',
    ]);
    await expect(call('update_issue', { issue: 'ENG-2', labels: [label.id] })).rejects.toThrow('only a person may add');
    await expect(call('create_issue', { title: 'New', labels: ['orchestrator'] })).rejects.toThrow(
      'only a person may add',
    );
  });
});
