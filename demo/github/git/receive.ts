// Looks at a push before git takes it, and refuses it in git's own protocol.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Call, Reply } from '../../server.ts';
import { type IncomingPush, mayBeRefused, whyRefused } from '../push-rules.ts';
import type { User } from '../records.ts';
import type { Site } from '../site.ts';
import { readCommits } from './commits.ts';

const COMMAND = /^[0-9a-f]{4}[0-9a-f]{40} ([0-9a-f]{40}) refs\/heads\/([^\0]+)\0/;

/** Nothing, if git may go ahead. Only the first ref of a push is looked at. */
export function refusePush(site: Site, { body }: Call, user: User): Reply | undefined {
  const [, to, branch] = COMMAND.exec(body.subarray(0, 1_000).toString()) ?? [];
  const packAt = body.indexOf('0000PACK');
  if (!to || !branch || packAt < 0 || !mayBeRefused(site, user, branch, body.length)) return undefined;
  const refusal = whyRefused(site, user, unpack(site, branch, to, body.subarray(packAt + 4)));
  if (!refusal) return undefined;
  const { lines, verdict } = refusal;
  site.refusedPushes.push([...lines, verdict].join('\n'));
  const status = `${packet('unpack ok\n')}${packet(`ng refs/heads/${branch} ${verdict}\n`)}0000`;
  const reply = `${lines.map((line) => packet(`\x02${line}\n`)).join('')}${packet(`\x01${status}`)}0000`;
  return { status: 200, headers: { 'content-type': 'application/x-git-receive-pack-result' }, body: reply };
}

function packet(text: string): string {
  return (Buffer.byteLength(text) + 4).toString(16).padStart(4, '0') + text;
}

/** Into a folder of its own, so that a refused push leaves no object behind. */
function unpack(site: Site, branch: string, to: string, pack: Buffer): IncomingPush {
  const { repository } = site;
  const dir = mkdtempSync(join(repository.dir, 'incoming-'));
  const env = {
    GIT_OBJECT_DIRECTORY: dir,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(repository.dir, 'objects')),
  };
  const git = (args: string[], input?: string | Buffer): string => repository.git(args, { env, input });
  try {
    mkdirSync(join(dir, 'pack'));
    git(['unpack-objects', '-q'], pack);
    const range = [to, '--not', '--branches'];
    const described = git(
      ['cat-file', '--batch-check=%(objecttype) %(objectname) %(objectsize) %(rest)'],
      git(['rev-list', '--objects', ...range]),
    );
    const files = [...described.matchAll(/^blob (\w+) (\d+) (.*)$/gm)].map(([, id = '', size, path = '']) => {
      const text = site.protectedSecrets.length > 0 ? git(['cat-file', 'blob', id]) : '';
      return { path, size: Number(size), hasSecret: site.protectedSecrets.some((secret) => text.includes(secret)) };
    });
    return { branch, isNew: !repository.tip(branch), commits: readCommits(site, range, env), files };
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
