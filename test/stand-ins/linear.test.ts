import { randomUUID } from 'node:crypto';
import { LinearClient, LinearDocument } from '@linear/sdk';
import { parse, validate } from 'graphql';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { startLinear } from '../../demo/linear/index.ts';
import { linearSchema } from '../../demo/linear/schema.ts';

let linear, ada, team;

beforeEach(async () => {
  linear = await startLinear();
  ada = linear.addUser({ name: 'Ada Lovelace' });
  team = linear.addTeam({ name: 'Engineering', key: 'ENG' });
});
afterEach(() => linear.close());

async function send(query, variables = {}, authorization = ada.key) {
  const response = await fetch(`${linear.url}/graphql`, {
    method: 'POST',
    headers: { authorization },
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors } = await response.json();
  return { status: response.status, headers: response.headers, data, error: errors?.[0] };
}

async function titles(filter) {
  const { data, error } = await send('query($filter: IssueFilter) { issues(filter: $filter) { nodes { title } } }', {
    filter,
  });
  return error?.message ?? data.issues.nodes.map((issue) => issue.title);
}

const comment = (input, key = ada.key) =>
  send('mutation($input: CommentCreateInput!) { commentCreate(input: $input) { comment { id } } }', { input }, key);

test("every one of the SDK's own operations is valid on the derived schema", () => {
  const operations = Object.entries(LinearDocument).filter(([name, value]) => {
    return name.endsWith('Document') && value instanceof String;
  });
  expect(operations.length).toBeGreaterThan(700);
  const errors = operations.flatMap(([, text]) => validate(linearSchema(), parse(String(text), { noLocation: true })));
  expect(errors.map((error) => error.message)).toEqual([]);
});

describe('the door', () => {
  test("the SDK's client is known by its key, and the log names the operation", async () => {
    const { client } = new LinearClient({ apiKey: ada.key, apiUrl: `${linear.url}/graphql` });
    const { data } = await client.rawRequest('query Me { viewer { displayName createdAt } }');
    expect(data).toEqual({ viewer: { displayName: 'ada', createdAt: new Date(ada.createdAt).toISOString() } });
    expect(linear.requests).toMatchObject([{ name: 'Me', writes: false }]);
  });

  test('a wrong key is 401, and a key sent as a Bearer is 400', async () => {
    expect((await send('{ viewer { id } }', {}, 'lin_api_wrong')).status).toBe(401);
    expect((await send('{ viewer { id } }', {}, `Bearer ${ada.key}`)).status).toBe(400);
  });

  test('headers report the allowance, and an empty one is a 400', async () => {
    linear.rateLimit.requestsRemaining = 7;
    expect((await send('{ viewer { id } }')).headers.get('x-ratelimit-requests-remaining')).toBe('7');
    linear.rateLimit.requestsRemaining = 0;
    expect(await send('{ viewer { id } }')).toMatchObject({
      status: 400,
      error: { extensions: { code: 'RATELIMITED' } },
    });
  });

  test('a query costs what the documentation says, up to 10,000 points', async () => {
    const { headers } = await send('{ team(id: "ENG") { issues { nodes { id title createdAt } } } }');
    expect(headers.get('x-complexity')).toBe('66');
    const nested = '{ issues(first: 250) { nodes { ...F } } } fragment F on Issue { comments { nodes { id } } }';
    expect(await send(nested)).toMatchObject({ status: 400, error: { message: 'Query too complex' } });
  });

  test('what is not modelled fails, even on an empty board', async () => {
    expect((await send('{ issues { nodes { estimate } } }')).error.message).toMatch('does not model Issue.estimate');
    expect(await titles({ cycle: { null: true } })).toMatch('does not model the filter Issue.cycle');
  });

  test('an upload needs a key', async () => {
    const url = linear.addUpload('a b.png', Buffer.from('pixels'), 'image/png');
    expect((await fetch(url)).status).toBe(401);
    expect(await (await fetch(url, { headers: { authorization: ada.key } })).text()).toBe('pixels');
  });
});

describe('reading', () => {
  test('5,000 issues come newest first, each once, 250 at most to a page', async () => {
    for (let n = 0; n < 5000; n++) linear.addIssue({ team, title: 'One of many' });
    const query = `query($first: Int, $after: String) {
      issues(first: $first, after: $after) { nodes { number } pageInfo { hasNextPage endCursor } } }`;
    const numbers = [];
    for (let pageInfo = { hasNextPage: true, endCursor: null }; pageInfo.hasNextPage; ) {
      const { issues } = (await send(query, { first: 250, after: pageInfo.endCursor })).data;
      numbers.push(...issues.nodes.map((issue) => issue.number));
      pageInfo = issues.pageInfo;
    }
    expect(numbers).toEqual(Array.from({ length: 5000 }, (_, n) => 5000 - n));
    expect((await send(query, { first: 251 })).error).toBeDefined();
  });

  test('an archived issue is hidden from lists, but found by identifier', async () => {
    linear.addIssue({ team, title: 'Old', archived: true });
    const { data } = await send(`{ issues { nodes { id } } all: issues(includeArchived: true) { nodes { title } }
      issue(id: "ENG-1") { title } }`);
    expect(data).toEqual({ issues: { nodes: [] }, all: { nodes: [{ title: 'Old' }] }, issue: { title: 'Old' } });
  });

  test.each([
    [{ state: { name: { eq: 'todo' } } }, []],
    [{ state: { name: { eqIgnoreCase: 'todo' } } }, ['blocked', 'open']],
    [{ assignee: { null: true } }, ['blocked', 'done']],
    [{ assignee: { or: [{ null: true }, { isMe: { eq: true } }] } }, ['blocked', 'open', 'done']],
    [{ assignee: { name: { neq: 'Grace' } } }, ['open']],
    [{ labels: { some: { name: { in: ['bug'] } } } }, ['open']],
    [{ labels: { every: { name: { neq: 'bug' } } } }, ['blocked', 'done']],
    [{ or: [{ description: { containsIgnoreCase: 'LOGIN' } }, { title: { startsWith: 'bl' } }] }, ['blocked', 'open']],
    [{ or: [{ title: { eq: 'open' }, state: { type: { eq: 'completed' } } }] }, ['open', 'done']],
    [{ createdAt: { lt: '2021-01-01T00:00:00.000Z' } }, ['done']],
    [{ hasBlockedByRelations: { eq: false } }, ['open', 'done']],
  ])('the filter %j finds %j', async (filter, expected) => {
    const done = linear.addIssue({ team, title: 'done', state: 'Done', createdAt: Date.parse('2020-01-01') });
    const details = { description: 'Login fails', assignee: ada, labels: ['bug'], blockedBy: [done] };
    const open = linear.addIssue({ team, title: 'open', ...details });
    linear.addIssue({ team, title: 'blocked', blockedBy: [open] });
    expect(await titles(filter)).toEqual(expected);
  });
});

describe('writing', () => {
  test('a client id must be a v4 UUID, and works once', async () => {
    const issue = linear.addIssue({ team, title: 'A' });
    const input = { id: randomUUID(), issueId: issue.id, body: 'Hello' };
    expect((await comment(input)).data.commentCreate.comment.id).toBe(input.id);
    expect((await comment(input)).error.message).toBe('conflict on insert of Comment');
    expect((await comment({ ...input, id: '11111111-1111-1111-8111-111111111111' })).error).toBeDefined();
    expect(linear.commentsOf(issue)).toHaveLength(1);
  });

  test('a reply goes under a root comment only, as the owner of the key', async () => {
    const grace = linear.addUser({ name: 'Grace Hopper' });
    const issue = linear.addIssue({ team, title: 'A' });
    const root = linear.addComment(issue, null, 'Synced', { bot: true });
    const { data } = await comment({ issueId: 'ENG-1', parentId: root.id, body: 'Reply' }, grace.key);
    const nested = await comment({ issueId: 'ENG-1', parentId: data.commentCreate.comment.id, body: 'Nested' });
    expect(nested.error.message).toBe('incorrect parent');
    expect(linear.commentsOf(issue).map(({ user }) => user?.name)).toEqual([undefined, 'Grace Hopper']);
  });

  test('one bad issue fails its whole batch', async () => {
    const issues = [{ title: 'Good' }, { title: 'Bad', stateId: randomUUID() }].map((i) => ({ ...i, teamId: team.id }));
    const query = 'mutation($issues: [IssueCreateInput!]!) { issueBatchCreate(input: {issues: $issues}) { success } }';
    expect((await send(query, { issues })).error.message).toMatch('Entity not found');
    expect(linear.issues).toEqual([]);
  });

  test('an attachment with the same URL is updated in place', async () => {
    const issue = linear.addIssue({ team, title: 'A' });
    const query = 'mutation($input: AttachmentCreateInput!) { attachmentCreate(input: $input) { success } }';
    const input = { issueId: issue.id, url: 'https://example.com/1', title: 'PR' };
    await send(query, { input });
    await send(query, { input: { ...input, metadata: { owner: 'ada' } } });
    const [attachment, ...others] = linear.attachmentsOf(issue);
    expect([attachment.metadata, others]).toEqual([{ owner: 'ada' }, []]);
    expect(attachment.updatedAt).toBeGreaterThan(attachment.createdAt);
  });

  test('a write whose response is lost still happened', async () => {
    const issue = linear.addIssue({ team, title: 'A' });
    linear.fault = ({ writes }) => (writes ? 'lost' : undefined);
    await expect(comment({ issueId: issue.id, body: 'Hello' })).rejects.toThrow();
    expect(linear.commentsOf(issue)).toHaveLength(1);
  });
});

describe('what says which repository a ticket belongs to', () => {
  const READ = `query($ids: [ID!], $since: DateTimeOrDuration) { issues(filter: { id: { in: $ids }, updatedAt: { gt: $since } }) {
    nodes { updatedAt description team { id key name } project { name } parent { id }
      labels { nodes { name parent { name } } } attachments { nodes { title metadata } } } } }`;
  const UPDATE =
    'mutation($id: String!, $input: IssueUpdateInput!) { issueUpdate(id: $id, input: $input) { success } }';

  test('each change moves updatedAt, and is read back', async () => {
    const ops = linear.addTeam({ name: 'Operations', key: 'OPS', states: ['Todo', 'Done'] });
    const parent = linear.addIssue({ team, title: 'Parent', project: 'Billing' });
    const issue = linear.addIssue({ team: ops, title: 'Child' });
    async function readAfter(change) {
      const since = new Date(issue.updatedAt).toISOString();
      expect((await send(READ, { ids: [issue.id], since })).data.issues.nodes).toEqual([]);
      await change();
      return (await send(READ, { ids: [issue.id], since })).data.issues.nodes[0];
    }
    const changed = (changes) => readAfter(() => linear.updateIssue(issue, changes));

    expect((await changed({ labels: ['repo:api', { name: 'repo:web' }] })).labels.nodes).toEqual(
      expect.arrayContaining([
        { name: 'api', parent: { name: 'repo' } },
        { name: 'repo:web', parent: null },
      ]),
    );
    expect(await changed({ project: 'Billing' })).toMatchObject({ project: { name: 'Billing' }, team: { key: 'OPS' } });
    expect(issue.project).toBe(parent.project);
    expect(await changed({ parent })).toMatchObject({ parent: { id: parent.id } });
    const input = { parentId: null, projectId: null, description: 'repo: api' };
    const edited = await readAfter(() => send(UPDATE, { id: issue.id, input }));
    expect(edited).toMatchObject({ parent: null, project: null, description: 'repo: api' });
  });

  test('two labels of one group need a group that allows it', () => {
    expect(() => linear.addIssue({ team, title: 'A', labels: ['size:s', 'size:m'] })).toThrow('only one label');
    const labels = ['api', 'web'].map((name) => ({ name, group: 'repo', isMultiSelect: true, isShared: true }));
    expect(linear.addIssue({ team, title: 'B', labels }).labels).toMatchObject([{ team: null }, { team: null }]);
  });
});
