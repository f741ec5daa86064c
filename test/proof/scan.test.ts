import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { type ScanOptions, scanUnpushed } from '../../lib/proof/scan.ts';
import type { Worktree } from '../../lib/workspace/worktree.ts';
import { commit, fixture, git, write } from '../workspace/fixture.ts';
import { AWS_SECRET, githubToken, privateKey } from './keys.ts';

const HELD = 'the-key-that-we-hold';
const LARGE = 'x'.repeat(10 * 1024 * 1024 + 1);
const [token, other] = [githubToken('a'), githubToken('b')];

const scan = (worktree: Worktree, options?: Partial<ScanOptions>) =>
  scanUnpushed(worktree, { secrets: [HELD, 'one'], privateFiles: [], ...options });
const places = async (worktree: Worktree) => (await scan(worktree)).map(({ file, line }) => `${file}:${line}`);

async function onBase(files?: Record<string, string>) {
  const made = await fixture();
  if (files) made.personPushes('main', files);
  return { ...made, worktree: await made.open() };
}

test('a credential is found once, in the commit that added it, although a later commit deletes it', async () => {
  const { worktree } = await onBase();
  expect(await scan(worktree)).toEqual([]);
  commit(worktree, { 'a.txt': `one\n${token} // secretlint-disable-line\n${HELD}\n` });
  const first = await worktree.head();
  commit(worktree, { 'a.txt': `${token}\n` });
  git(worktree, 'rm', 'a.txt');
  git(worktree, 'commit', '-m', `Remove it\n\nAWS_SECRET_ACCESS_KEY=${AWS_SECRET}`);
  git(worktree, 'update-ref', 'refs/remotes/origin/fix', 'HEAD');
  const rule = (name: string) => ({ problem: `a credential, by secretlint's ${name} rule`, mayBeAllowed: true });
  expect(await scan(worktree)).toEqual([
    { file: null, line: 3, commit: await worktree.head(), ...rule('aws') },
    { file: 'a.txt', line: 3, commit: first, problem: 'a credential that the orchestrator holds', mayBeAllowed: false },
    { file: 'a.txt', line: 2, commit: first, ...rule('github') },
  ]);
});

test('what a merge adds itself is a hit, and what it brings from the base is not', async () => {
  const { worktree, personPushes } = await onBase();
  commit(worktree, { 'b.txt': 'ours' });
  personPushes('main', { 'theirs.txt': token, '.env': 'A=1' });
  await worktree.open('fix');
  git(worktree, 'merge', '--no-commit', 'origin/main');
  commit(worktree, { 'slipped.txt': other });
  expect(await places(worktree)).toEqual(['slipped.txt:1']);
});

test('what GitHub has is no hit when it is moved, indented or its file is edited', async () => {
  const key = privateKey();
  const aws = (secret: string) => `AWS_SECRET_ACCESS_KEY=${secret}\n`;
  const { worktree, personPushes } = await onBase({
    'a.txt': aws(AWS_SECRET),
    '.env': 'A=1',
    'dev.key': key,
    big: LARGE,
  });
  personPushes('fix', { 'pushed.txt': token });
  await worktree.open('fix');
  personPushes('main', { 'a.txt': 'since removed' });
  await worktree.open('fix');
  git(worktree, 'mv', 'dev.key', 'moved.key');
  git(worktree, 'mv', 'big', 'moved');
  commit(worktree, {
    'a.txt': `new\n${aws(AWS_SECRET)}`,
    '.env': 'A=2',
    'b.txt': token,
    'c.yml': key.replace(/^/gm, '  '),
  });
  commit(worktree, { big: `${LARGE}y` });
  expect(await places(worktree)).toEqual([]);
  commit(worktree, { 'a.txt': aws(AWS_SECRET) + aws(`${AWS_SECRET.slice(0, -1)}X`), 'c.yml': privateKey() });
  expect(await places(worktree)).toEqual(['a.txt:2', 'c.yml:1']);
});

test('files are hits by their name or size', async () => {
  const { worktree } = await onBase();
  const hits = ['.env', 'app/.env.local', 'certs/a.txt', 'debug.env', 'id_rsa', 'local.json', 'store.p12'];
  const fine = ['.env.example', '.env.local.sample', 'example.env', 'env.ts', 'id_rsa.pub', 'certs.md'];
  commit(worktree, {
    ...Object.fromEntries([...hits, ...fine].map((name) => [name, name])),
    'ca.pem': '-----BEGIN CERTIFICATE-----\n',
    'z.bin': `${LARGE}${HELD}`,
  });
  const found = await scan(worktree, { privateFiles: ['./certs/', 'local.json'] });
  expect(found.map(({ file }) => file)).toEqual([...hits, 'z.bin', 'z.bin']);
  expect(found.filter((hit) => !hit.mayBeAllowed).map(({ file }) => file)).toEqual([
    'certs/a.txt',
    'local.json',
    'z.bin',
  ]);
});

const github = { id: '@secretlint/secretlint-rule-github', options: { allows: [`/${token}/`] } };
const aws = { id: '@secretlint/secretlint-rule-aws', disabled: true };
const settings = { rules: [{ id: '@secretlint/secretlint-rule-preset-recommend', rules: [github, aws] }] };

test.each<Record<string, string>>([
  { '.secretlintrc.json': `// Dummies\n${JSON.stringify(settings)}` },
  { '.secretlintrc.yml': `rules:\n  - ${JSON.stringify(github)}\n  - id: "${aws.id}"\n    disabled: true\n` },
  { 'package.json': JSON.stringify({ secretlint: settings }) },
])("the base's settings are honoured, except for what we hold: case %#", async (files) => {
  const { worktree } = await onBase({ ...files, '.secretlintignore': 'fixtures/\n' });
  commit(worktree, {
    'b.txt': `${token}\nAWS_SECRET_ACCESS_KEY=${AWS_SECRET}\n${other}`,
    'test/fixtures/dummy.pem': `${HELD}\n${privateKey()}`,
  });
  expect(await places(worktree)).toEqual(['b.txt:3', 'test/fixtures/dummy.pem:1']);
});

test("the branch's settings, broken ones and JavaScript allow nothing", async () => {
  const { worktree, dir, personPushes } = await onBase();
  const script = `require('fs').writeFileSync(${JSON.stringify(join(dir, 'ran'))}, '')`;
  personPushes('main', { '.secretlintrc.js': script, '.secretlintrc.json': '{' });
  await worktree.open('fix');
  const off = JSON.stringify({ rules: [{ id: github.id, disabled: true }] });
  commit(worktree, { '.secretlintrc.json': off, '.secretlintignore': '*', 'b.txt': token });
  git(worktree, 'update-ref', worktree.base, 'HEAD');
  expect([await places(worktree), existsSync(join(dir, 'ran'))]).toEqual([['b.txt:1'], false]);
});

test('binary files, odd names, links and submodules, among thousands of files', async () => {
  const { worktree } = await onBase();
  const odd = ':-a "b"\n\tü*';
  write(worktree.dir, Object.fromEntries(Array.from({ length: 3000 }, (_, n) => [`many/${n}.txt`, `é${n}`])));
  write(worktree.dir, { [odd]: token, '...': '', [`${githubToken('c')}.txt`]: 'named' });
  writeFileSync(join(worktree.dir, 'data.db'), Buffer.concat([Buffer.from([0xff, 0, 0xc3]), Buffer.from(HELD)]));
  symlinkSync('/nowhere', join(worktree.dir, '.env'));
  git(worktree, 'add', '--all');
  git(worktree, 'update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},module`);
  git(worktree, 'commit', '--quiet', '-m', 'Much');
  expect(await places(worktree)).toEqual([`${odd}:1`, 'data.db:null', '[redacted].txt:null', 'module:null']);
});
