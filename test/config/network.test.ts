import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { onlyInShell } from '../../lib/config/only-in-shell.ts';
import { redactor } from '../../lib/config/secrets.ts';
import { Clone } from '../../lib/workspace/clone.ts';
import { readGitNetwork } from '../../lib/workspace/git-network.ts';
import { fixture } from '../github/fixture.ts';
import { companyProxy } from '../support/proxy.ts';
import { scratch } from '../support/scratch.ts';
import { load } from './load.ts';

test("the .env's proxy reaches agents in both cases of its name, with loopback exempt and its password a secret", () => {
  const { network, agentEnv, secrets } = load(
    'HTTPS_PROXY=me:long-password@proxy.test:8080\nno_proxy=".intranet.test, localhost"',
  );
  const [proxy, exempt] = ['http://me:long-password@proxy.test:8080', '.intranet.test,localhost,127.0.0.1,::1'];
  expect(network).toEqual({ HTTPS_PROXY: proxy, https_proxy: proxy, NO_PROXY: exempt, no_proxy: exempt });
  expect(agentEnv).toMatchObject(network);
  expect(redactor(secrets)(proxy)).toBe('http://me:[redacted]@proxy.test:8080');
});

test("the shell's proxy wins, a wildcard stays one, and without a proxy nothing is set", () => {
  const { network } = load('https_proxy=http://file.test', { HTTPS_PROXY: 'http://shell.test', NO_PROXY: '*' });
  expect(network).toMatchObject({ https_proxy: 'http://shell.test', no_proxy: '*' });
  expect(load('').network).toEqual({});
});

test('a proxy that cannot be used gets a warning, and a missing certificate an error', () => {
  expect(load('HTTPS_PROXY=socks5h://me:secret@proxy.test').warnings).toEqual([
    expect.stringMatching(/^HTTPS_PROXY is not like http:\/\/host:port[^@]*$/),
  ]);
  expect(() => load('NODE_EXTRA_CA_CERTS=company.pem')).toThrow(/Cannot read \/.*company.pem: there is no such file/);
});

test("our git goes through the proxy and trusts the certificate of the user's global git settings", async () => {
  const { site, me } = await fixture();
  const proxy = await companyProxy({ 'github.company.test': site.url });
  const home = scratch();
  vi.stubEnv('GIT_CONFIG_GLOBAL', join(home, 'gitconfig'));
  for (const name of ['GIT_SSL_CAINFO', 'NO_PROXY', 'no_proxy']) vi.stubEnv(name, undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  writeFileSync(join(home, 'gitconfig'), '[http]\nsslVerify = false\nextraHeader = X: y\n');
  execFileSync('git', ['config', '--global', 'http.proxy', proxy.url]);
  execFileSync('git', ['config', '--global', 'http.https://github.company.test.sslCAInfo', proxy.certificate]);

  const url = `https://github.company.test/${site.repo}.git`;
  const network = readGitNetwork(null, url);
  expect(network).toEqual({ 'http.proxy': proxy.url, 'http.sslcainfo': proxy.certificate });
  const options = {
    url,
    network,
    token: async () => me.token,
    base: 'main',
    committer: { name: 'Me', email: 'me@example.com' },
  };
  const clone = new Clone(join(home, 'clone.git'), { ...options, exclusively: (work) => work() });
  expect(await clone.fetch()).toBe(site.tip('main'));
  expect(readGitNetwork(null, site.cloneUrl)).toEqual({});
});

test.each([
  ['', { GITHUB_TOKEN: 'token' }, { settings: ['GITHUB_TOKEN'] }],
  ['', { GH_TOKEN: 'token' }, { settings: ['GH_TOKEN'] }],
  ['GITHUB_TOKEN=token', { GH_TOKEN: 'token', GITHUB_TOKEN: 'other' }, {}],
  ['LINEAR_API_KEY=key', { LINEAR_API_TOKEN: 'key' }, {}],
  [
    '',
    { https_proxy: 'http://proxy.test', CLAUDE_CODE_OAUTH_TOKEN: 'token' },
    { environment: ['https_proxy'], ignored: ['CLAUDE_CODE_OAUTH_TOKEN'] },
  ],
])('with the .env "%s", what only the shell %j has is named', (file, shell, found) => {
  expect(onlyInShell(load(file, shell), shell)).toEqual({ settings: [], environment: [], ignored: [], ...found });
});
