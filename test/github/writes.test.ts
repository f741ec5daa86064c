import { expect, onTestFinished, test } from 'vitest';
import { json, serve } from '../../demo/server.ts';
import { readSection } from '../../lib/github/body.ts';
import { connectOctokit, graphql } from '../../lib/github/client.ts';
import { personalToken } from '../../lib/github/credential.ts';
import { bodyFor, fixture, ORIGIN } from './fixture.ts';

test('a write whose response is lost is looked for, not sent again', async () => {
  const { site, github, pull } = await fixture();
  site.commit({ branch: 'next', files: {}, message: 'Start' });
  site.fault = ({ writes }) => (writes ? 'lost' : undefined);
  for (const _try of [1, 2]) {
    expect(await github.openDraft({ branch: 'next', base: 'main', title: 'Next', body: bodyFor() })).toBe(2);
    await github.postMarker(1, { kind: 'review', job: 'a' }, 'Fine');
  }
  expect([site.pulls.length, pull.comments.length]).toEqual([2, 1]);
  expect(site.requests.filter(({ writes }) => writes)).toHaveLength(2);
});

test('a write that did not happen is a failure', async () => {
  const { site, github } = await fixture();
  site.fault = ({ writes }) => (writes ? 'outage' : undefined);
  await expect(github.postMarker(1, { kind: 'review', job: 'a' }, 'Fine')).rejects.toMatchObject({
    kind: 'temporary',
  });
});

function sharedLimits() {
  const limits = new Map();
  return { spentUntil: (name) => limits.get(name) ?? 0, spend: (name, until) => void limits.set(name, until) };
}

/** A server that gives every request the same reply. */
async function serverReplying(reply) {
  const server = await serve({
    describe: () => ({ name: 'any', writes: false }),
    answer: () => reply,
    rateLimited: () => reply,
  });
  onTestFinished(() => server.close());
  return server;
}

test('clients that share their rate limits take turns to write', async () => {
  const server = await serverReplying(json(201, {}));
  const [limits, gapMs, start] = [sharedLimits(), 300, Date.now()];
  await Promise.all(
    [1, 2, 3].map(() => connectOctokit(personalToken('token'), server.url, gapMs, limits).request('POST /any')),
  );
  // A timer may fire a millisecond early.
  expect(server.requests[2]!.at - start).toBeGreaterThanOrEqual(2 * gapMs - 1);
});

test.each([
  [
    'a secondary rate limit',
    json(403, { message: 'You have exceeded a secondary rate limit' }, { 'retry-after': '600' }),
    600,
  ],
  ['a secondary rate limit with no time', json(403, { message: 'You have exceeded a secondary rate limit' }), 60],
  ['a rate limit without its headers', json(403, { message: 'API rate limit exceeded for user ID 1' }), 60],
  ["a proxy's 429", { status: 429, headers: { 'retry-after': '600' }, body: 'Slow down' }, 600],
])('%s blocks every client that shares the rate limits', async (_, reply, seconds) => {
  const server = await serverReplying(reply);
  const [limits, start] = [sharedLimits(), Date.now()];
  for (const _client of [1, 2]) {
    const write = connectOctokit(personalToken('token'), server.url, 0, limits).request('POST /any');
    await expect(write).rejects.toMatchObject({ kind: 'temporary', message: expect.stringContaining('rate limit') });
  }
  expect(server.requests).toHaveLength(1);
  expect(limits.spentUntil('github')).toBeGreaterThanOrEqual(start + seconds * 1000);
});

test('a login page in place of a GraphQL response is a temporary failure', async () => {
  const server = await serverReplying({ status: 200, headers: { 'content-type': 'text/html' }, body: '<p>Log in' });
  const octokit = connectOctokit(personalToken('token'), server.url, 0, sharedLimits());
  await expect(graphql(octokit, 'query { viewer { id } }', {})).rejects.toMatchObject({ kind: 'temporary' });
});

test('markers come back with their facts, in order, bounded and without secrets', async () => {
  const { github, me, pull, read } = await fixture({ tag: 'jan' });
  const views = [{ path: '/cart?a=<b>', caption: 'The cart --> 🌙' }];
  const work = { kind: 'work', job: 'a', head: 'abc', visible: true, views } as const;
  const review = { kind: 'review', job: 'b', head: 'abc', findings: 0 } as const;
  await github.postMarker(1, work, `${me.token} ${'x'.repeat(70_000)}`);
  const answer = { kind: 'answer', job: 'c', acks: [], owes: false, draftToggles: 0 } as const;
  await github.postMarker(1, review, '<!-- 🌙 kind:review findings:3 -->');
  await github.postMarker(1, answer, '<!-- 🌙 ack:1 owes:yes -->');
  expect(await read()).toMatchObject({ origin: ORIGIN, markers: [work, review, answer] });
  expect(pull.comments[0]?.body).toMatch(/\n\[redacted\] x+\n\[cut: /);
});

test("a person's text in the body survives, inside our sections and outside", async () => {
  const { site, github, mate, pull } = await fixture();
  await github.editSections(1, () => ({ summary: 'Old line\n\n- [ ] Tested' }));
  const edited = pull.body.replace('Old line', 'Old line\nMind the cache').replace('- [ ]', '- [x]');
  site.editBody(pull, mate, `Ship Friday\n${edited}\nThanks, $& all`.replaceAll('\n', '\r\n'));
  for (const summary of ['Newer', 'Newest']) await github.editSections(1, () => ({ summary }));
  expect(readSection(pull.body, 'summary')).toBe('Newest');
  expect(pull.body).toMatch(/^Ship Friday\n.*Mind the cache.*Thanks, \$& all$/s);
  expect(pull.body).not.toMatch(/Old line|Tested|Newer/);
});

test('it can react, promote and go back to draft', async () => {
  const { site, github, mate, pull, read } = await fixture();
  const comment = site.comment(pull, mate, 'Why?');
  const ours = await read();
  await github.react(ours.unanswered[0]!);
  expect(comment.reactions).toHaveLength(1);
  expect([await github.setDraft(ours, false), pull.isDraft]).toEqual([{ head: pull.head }, false]);
  await github.setDraft(ours, true);
  expect(await read()).toMatchObject({ isDraft: true, draftToggles: 2 });
});
