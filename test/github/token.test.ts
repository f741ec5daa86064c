import { expect, test } from 'vitest';
import { redactor } from '../../lib/config/secrets.ts';
import { readRepository } from '../../lib/github/connection.ts';
import { tokenWarning, whyCannotPush } from '../../lib/github/token.ts';
import { fixture } from './fixture.ts';

test.each([
  ['a classic token', {}, null, null],
  ["gh's own token", { scopes: ['repo', 'read:org', 'gist'] }, null, /gh auth refresh --scopes workflow/],
  ['a fine-grained token that may push', { scopes: null }, null, /no permission for checks/],
  [
    "a writer's token that may only read",
    { scopes: null, isReadOnlyToken: true },
    /takes no push with this token/,
    /fine/,
  ],
  ['a token without the repo scope', { scopes: ['workflow'] }, /lacks the repo scope/, null],
  ["a reader's token", { permission: 'read' }, /someone with write access/, null],
])('%s is judged without a write', async (_, token, problem, warning) => {
  const { site, connection, me } = await fixture();
  Object.assign(me, token);
  const repository = await readRepository(connection.octokit, 'acme/shop', undefined);
  expect([await whyCannotPush(repository, me.token), tokenWarning(repository)]).toEqual(
    [problem, warning].map((text) => text && expect.stringMatching(text)),
  );
  expect(site.requests.filter(({ writes }) => writes)).toEqual([]);
});

test('an archived repository takes no push, and an outage says nothing of the token', async () => {
  const { site, connection, me } = await fixture();
  site.isArchived = true;
  expect(await whyCannotPush(connection.repository, me.token)).toContain('archived');
  site.fault = () => 'outage';
  await expect(whyCannotPush(connection.repository, me.token)).rejects.toMatchObject({ kind: 'temporary' });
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
