import { onTestFinished } from 'vitest';
import { startGitHub } from '../../demo/github/index.ts';
import { newBody } from '../../lib/github/body.ts';
import { connectOctokit } from '../../lib/github/client.ts';
import { type Connection, readRepository } from '../../lib/github/connection.ts';
import { personalToken } from '../../lib/github/credential.ts';
import { GitHub } from '../../lib/github/github.ts';
import { renderOpening } from '../../lib/github/markers.ts';
import { scratch } from '../support/scratch.ts';

export const LONG_AGO = '2020-01-01T00:00:00Z';
export const EVERYTHING = { since: 0, isOwed: () => true };
export const ORIGIN = { key: 'key-1', label: 'ENG-1', assignee: 'ada', since: 5 };
export const bodyFor = (tag?: string) => newBody(renderOpening(ORIGIN, null, tag), 'Summary');

/** The stand-in with one draft of ours, #1, and the adapter connected to it. */
export async function fixture(settings: Partial<Connection> = {}) {
  const site = await startGitHub({ dir: scratch(), repo: 'acme/shop', base: 'main', files: { 'a.txt': 'one\n' } });
  onTestFinished(() => site.close());
  const me = site.addUser({ login: 'me', permission: 'write' });
  const mate = site.addUser({ login: 'mate', permission: 'write' });
  const limits = new Map<string, number>();
  const octokit = connectOctokit(personalToken(me.token), site.url, 0, {
    spentUntil: (name) => limits.get(name) ?? 0,
    spend: (name, until) => void limits.set(name, until),
  });
  const connection: Connection = {
    octokit,
    apiUrl: site.url,
    repository: await readRepository(octokit, 'acme/shop', undefined),
    tag: undefined,
    steerers: [],
    redact: (text) => text.replaceAll(me.token, '[redacted]'),
    ...settings,
  };
  const github = new GitHub(connection);
  const pull = site.openPull(me, { branch: 'fix', draft: true, body: bodyFor(settings.tag) });
  const read = async () => (await github.read(1)).pull;
  const unanswered = async () => (await read()).unanswered.map(({ body }) => body.split('\n').at(-1)).sort();
  return { site, connection, github, me, mate, pull, read, unanswered };
}

export const LINE = { path: 'changes/fix.txt', line: 1 };
