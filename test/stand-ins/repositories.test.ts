import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { startGitHub } from '../../demo/github/index.ts';
import { scratch } from '../support/scratch.ts';

const PULLS = 'pullRequests(first: 10) { nodes { id number title } }';
const BOTH = `query($ids: [ID!]!) {
  shop: repository(owner: "acme", name: "shop") { ${PULLS} }
  api: repository(owner: "acme", name: "api") { ${PULLS} }
  nodes(ids: $ids) { ... on PullRequest { title comments(last: 1) { totalCount } reviews(last: 1) { totalCount } } }
  rateLimit { cost }
}`;

async function setUp() {
  const dir = scratch();
  const github = await startGitHub({ dir, repo: 'acme/shop', base: 'main', files: { a: 'shop' } });
  onTestFinished(() => github.close());
  const api = github.addRepository({ repo: 'acme/api', base: 'trunk', files: { a: 'api' } });
  const [me, mate] = [
    github.addUser({ login: 'me', permission: 'write' }),
    api.addUser({ login: 'mate', permission: 'write' }),
  ];
  for (const site of [github, api]) site.openPull(me, { branch: 'fix', title: site.repo });
  const send = (path, body?, user = me) =>
    fetch(github.url + path, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `token ${user.token}` },
      body: JSON.stringify(body),
    });
  const graphql = async (query, variables = {}, user = me) =>
    (await send('/graphql', { query, variables }, user)).json();
  const { data } = await graphql(BOTH, { ids: [] });
  const ids = [data.shop, data.api].map(({ pullRequests }) => pullRequests.nodes[0].id);
  const list = (user) =>
    execa('git', ['ls-remote', api.cloneUrl.replace('//', `//x:${user.token}@`)], {
      env: { PATH: process.env.PATH, HOME: dir },
      extendEnv: false,
      reject: false,
    });
  return { github, api, me, mate, ids, send, graphql, list };
}

test('each repository has a pull request 1, and a write reaches only its own', async () => {
  const { github, api, me, ids, send, graphql, list } = await setUp();
  const { data } = await graphql(BOTH, { ids });
  expect(data.nodes.map(({ title }) => title)).toEqual(['acme/shop', 'acme/api']);
  await send('/repos/acme/api/issues/1/comments', { body: 'Hello' });
  await graphql(`mutation { convertPullRequestToDraft(input: { pullRequestId: "${ids[1]}" }) { clientMutationId } }`);
  expect(api.pull(1)).toMatchObject({ isDraft: true, base: 'trunk', comments: [{ body: 'Hello' }] });
  expect(github.pull(1)).toMatchObject({ isDraft: false, comments: [] });
  expect(github.comment(github.pull(1), me, 'Next').id).toBe(api.pull(1).comments[0]!.id + 1);
  expect((await list(me)).stdout).toContain(`${api.tip('fix')}\trefs/pull/1/head`);
});

test('each of the ids costs what is read under it, and there may be a hundred', async () => {
  const { ids, graphql } = await setUp();
  expect((await graphql(BOTH, { ids: Array(100).fill(ids[1]) })).data.rateLimit.cost).toBe(2);
  expect((await graphql(BOTH, { ids: Array(101).fill(ids[1]) })).errors[0].type).toBe('ARGUMENT_LIMIT');
});

test.each(['is gone', "is another user's"])('a repository that %s is not found, and the rest is', async (reason) => {
  const { api, me, mate, ids, send, graphql, list } = await setUp();
  Object.assign(api, reason === 'is gone' ? { isGone: true } : { onlyFor: [mate] });
  const { data, errors } = await graphql(BOTH, { ids });
  expect(data).toMatchObject({ shop: { pullRequests: { nodes: [{ number: 1 }] } }, api: null, nodes: [{}, null] });
  expect(errors).toMatchObject([
    { type: 'NOT_FOUND', path: ['api'] },
    { type: 'NOT_FOUND', path: ['nodes', 1] },
  ]);
  expect((await send('/repos/acme/api/pulls/1')).status).toBe(404);
  expect((await list(me)).stderr).toContain('not found');
  api.isGone = false;
  expect((await graphql(BOTH, { ids }, mate)).errors).toBeUndefined();
  expect((await list(mate)).exitCode).toBe(0);
});
