import { join } from 'node:path';
import { expect, test } from 'vitest';
import { redactor } from '../../lib/config/secrets.ts';
import { readRepository } from '../../lib/github/connection.ts';
import { tokenWarning, whyCannotPush } from '../../lib/github/token.ts';
import { Clone } from '../../lib/workspace/clone.ts';
import { scratch } from '../support/scratch.ts';
import { fixture } from './fixture.ts';

test.each([
  ['a classic token', {}, null, null],
  ["gh's own token", { scopes: ['repo', 'read:org', 'gist'] }, null, /gh auth refresh --scopes workflow/],
  ['a fine-grained token', { scopes: null }, null, /unable to read checks/],
  ['a token without the repo scope', { scopes: ['workflow'] }, /lacks the repo scope/, null],
  ["a reader's token", { permission: 'read' }, /someone with write access/, null],
])('%s is judged by what the API says', async (_, token, problem, warning) => {
  const { connection, me } = await fixture();
  Object.assign(me, token);
  const repository = await readRepository(connection.octokit, 'acme/shop', undefined);
  expect([whyCannotPush(repository), tokenWarning(repository)]).toEqual(
    [problem, warning].map((text) => text && expect.stringMatching(text)),
  );
});

test("the token's own right to push is tried without a write, and a refusal has GitHub's reason", async () => {
  const { site, me } = await fixture();
  const options = {
    url: site.cloneUrl,
    token: async () => me.token,
    base: 'main',
    committer: { name: 'Me', email: 'me@example.com' },
  };
  const clone = new Clone(join(scratch(), 'clone.git'), { ...options, exclusively: (work) => work() });
  await clone.tryPushing();
  await clone.fetch();
  await clone.tryPushing();
  expect(site.requests.filter(({ writes }) => writes)).toEqual([]);

  const refusal = (reason: string) => ({ kind: 'refused', message: expect.stringContaining(reason) });
  me.isReadOnlyToken = true;
  await expect(clone.tryPushing()).rejects.toMatchObject(refusal('denied to me'));
  site.isArchived = true;
  await expect(clone.tryPushing()).rejects.toMatchObject(refusal('archived'));
  site.fault = () => 'outage';
  await expect(clone.tryPushing()).rejects.toMatchObject({ kind: 'temporary' });
});

const random = (length: number) => 'aB3'.repeat(length).slice(0, length);

test.each([
  ...['ghp', 'gho', 'ghu', 'ghs', 'ghr'].map((kind) => `${kind}_${random(36)}`),
  `github_pat_${random(22)}_${random(59)}`,
  `ghs_12345_eyJ${random(30)}.${random(40)}-_${random(9)}.${random(60)}-`,
  `lin_api_${random(40)}`,
  `lin_oauth_${random(64)}`,
  `sk-ant-oat01-${random(50)}_-${random(40)}`,
])('a token that we do not hold is redacted whole: %#', (token) => {
  expect(redactor([])(`It is ${token}. A token starts with ghp_ or lin_api_.`)).toBe(
    'It is [redacted]. A token starts with ghp_ or lin_api_.',
  );
});
