// The scan before a push: what in the unpushed commits must not reach GitHub.
import { posix } from 'node:path';
import { MIN_SECRET_LENGTH, redactAll, redactor } from '../config/secrets.ts';
import type { ScanHit } from '../domain/proof.ts';
import type { Worktree } from '../workspace/worktree.ts';
import { trunkCommitOf } from '../workspace/worktree-reader.ts';
import { findCredentials } from './credentials.ts';
import { type CommittedFile, type StoredFile, UnpushedCommits } from './scan-commits.ts';
import { type LfsFile, lfsFilesAmong } from './scan-lfs.ts';
import { readScanSettings, type ScanSettings } from './scan-settings.ts';
import { scanSubmodules } from './scan-submodules.ts';

/** Also the most that is read into memory of a file in LFS, which may be larger. */
const MAX_FILE_MB = 10;
const ENV_FILE = /^\.env\.|\.env$/i;
const TEMPLATE = /(^|[._-])(example|sample|template|tmpl|tpl|dist|defaults?|schema|d\.ts)([._-]|$)/i;
const KEY_FILE = /^id_(rsa|dsa|ecdsa|ed25519)(_sk)?$|\.(pem|key|p8|p12|pfx|ppk|jks|keystore)$/i;
const PUBLIC_KEY = /-----BEGIN [A-Z ]*(CERTIFICATE|PUBLIC KEY)/;
const HELD_SECRET = { problem: 'a credential that the orchestrator holds', mayBeAllowed: false };

export interface ScanOptions {
  /** The values of the credentials that we hold. */
  secrets: string[];
  /** LO_COPY_FILES: files or folders. */
  privateFiles: string[];
}

type Rules = ScanOptions & ScanSettings;

/** A hit, unless GitHub has it already. */
interface Candidate extends ScanHit {
  /** The credential that was found. */
  value?: string;
  /** The file that it was found in. */
  source?: StoredFile;
  /** Whether a published file at the same path excuses it. */
  isExcusedBy?(published: StoredFile): boolean;
}

const isLarge = ({ size }: { size: number }): boolean => size > MAX_FILE_MB * 1024 * 1024;

/** Scans every commit that GitHub lacks, as of the last fetch. Each hit names the first commit that has it. */
export async function scanUnpushed(worktree: Worktree, options: ScanOptions): Promise<ScanHit[]> {
  const { clone } = worktree;
  // The branch that a pull request is based on may have been merged and deleted.
  const base = (await clone.git.resolve(worktree.base)) ?? (await clone.fetch());
  const unpushed = await UnpushedCommits.of(worktree, base);
  if (unpushed.commits.length === 0) return [];
  const files = await unpushed.files();
  const inLfs = await lfsFilesAmong(worktree, unpushed, files, base);
  const inSubmodules = await scanSubmodules(worktree, unpushed, base);
  const candidates = await findCandidates(unpushed, files, inLfs, {
    ...(await readScanSettings(clone, await trunkCommitOf(worktree))),
    secrets: options.secrets.filter(({ length }) => length >= MIN_SECRET_LENGTH),
    privateFiles: options.privateFiles.map((path) => posix.join(path, '.').replace(/\/$/, '')),
  });
  if (candidates.length === 0) return inSubmodules;

  const hits = new Map<string, ScanHit>();
  for (const { file, line, commit, problem, mayBeAllowed, value } of await withoutPublished(unpushed, candidates)) {
    const key = JSON.stringify([file ?? commit, value ?? problem]);
    if (!hits.has(key)) hits.set(key, { file, line, commit, problem, mayBeAllowed });
  }
  // A file's name can hold a credential too.
  const redact = redactor([...new Set(candidates.flatMap(({ value }) => value ?? []))]);
  return [...hits.values(), ...inSubmodules].map((hit) => ({ ...hit, file: redactAll(hit.file, redact) }));
}

async function findCandidates(
  unpushed: UnpushedCommits,
  files: CommittedFile[],
  inLfs: Map<CommittedFile, LfsFile>,
  rules: Rules,
): Promise<Candidate[]> {
  const found: Candidate[][] = [];
  for (const { commit, text } of await unpushed.messages()) found.push(await inText(text, null, commit, rules));
  for await (const [file, committed] of unpushed.contents(files.filter((one) => !isLarge(one)))) {
    const content = inLfs.get(file)?.content;
    const text = content && !isLarge(content) ? await content.text() : committed;
    const inContent = await inText(text, file.path, file.commit, rules);
    found.push([...byName(file, text, rules), ...inContent].map((candidate) => ({ ...candidate, source: file })));
  }
  for (const [file, { problem, content }] of inLfs) {
    const place = { file: file.path, line: null, commit: file.commit, source: file };
    if (problem) found.push([{ ...place, problem, mayBeAllowed: true }]);
    if (content && isLarge(content) && (await content.holdsAny(rules.secrets)))
      found.push([{ ...place, ...HELD_SECRET }]);
  }
  for (const file of files.filter(isLarge)) {
    const place = { file: file.path, line: null, commit: file.commit };
    const problem = `a file of over ${MAX_FILE_MB} MB that is not in LFS`;
    const candidates = [...byName(file, '', rules), { ...place, problem, mayBeAllowed: true, isExcusedBy: isLarge }];
    if (await unpushed.holdsAny(file, rules.secrets.map(longestLine))) candidates.push({ ...place, ...HELD_SECRET });
    found.push(candidates.map((candidate) => ({ ...candidate, source: file })));
  }
  for (const candidate of await inText(files.map(({ path }) => path).join('\n'), null, '', rules)) {
    const file = files.find(({ path }) => path.includes(candidate.value));
    const problem = `${candidate.problem}, in the file's name`;
    if (file)
      found.push([
        { ...candidate, file: file.path, line: null, commit: file.commit, problem, isExcusedBy: () => true },
      ]);
  }
  return found.flat();
}

async function inText(
  text: string,
  file: string | null,
  commit: string,
  rules: Rules,
): Promise<(Candidate & { value: string })[]> {
  const held = rules.secrets.filter((value) => text.includes(value)).map((value) => ({ value, ...HELD_SECRET }));
  const credentials = file && rules.isIgnored(file) ? [] : await findCredentials(text, file ?? 'message', rules.rules);
  const recognised = credentials.map(({ rule, value }) => ({
    value,
    problem: `a credential, by secretlint's ${rule} rule`,
    mayBeAllowed: true,
  }));
  const lineOf = (value: string): number | null =>
    text.includes('\0') ? null : text.slice(0, text.indexOf(value)).split('\n').length;
  return [...held, ...recognised].map((one) => ({ ...one, file, commit, line: lineOf(one.value) }));
}

function byName({ path, commit, isSymlink }: CommittedFile, text: string, rules: Rules): Candidate[] {
  const place = { file: path, line: null, commit };
  if (rules.privateFiles.some((one) => `${path}/`.startsWith(`${one}/`))) {
    return [{ ...place, problem: 'a private file from LO_COPY_FILES', mayBeAllowed: false }];
  }
  const name = posix.basename(path);
  if (isSymlink || rules.isIgnored(path)) return [];
  const isEnv = ENV_FILE.test(name) && !TEMPLATE.test(name);
  const isKey = KEY_FILE.test(name) && (text.includes('PRIVATE KEY') || !PUBLIC_KEY.test(text));
  if (!isEnv && !isKey) return [];
  return [{ ...place, problem: isEnv ? 'a .env file' : 'a key file', mayBeAllowed: true, isExcusedBy: () => true }];
}

async function withoutPublished(unpushed: UnpushedCommits, candidates: Candidate[]): Promise<Candidate[]> {
  const files = await unpushed.publishedFiles();
  const ids = new Set(files.map(({ id }) => id));
  const paths = new Set(candidates.map(({ file }) => file));
  const namesakes = files.filter(({ path }) => paths.has(path));
  const unexcused = candidates.filter(
    ({ file, source, isExcusedBy }) =>
      !(source && ids.has(source.id)) && !namesakes.some((one) => one.path === file && isExcusedBy?.(one)),
  );

  const newValues = new Set(unexcused.flatMap(({ value }) => value ?? []));
  const holders = await unpushed.publishedPathsWith([...newValues].map(longestLine));
  for await (const [, text] of unpushed.contents(files.filter((file) => holders.has(file.path) && !isLarge(file)))) {
    const content = withoutSpace(text);
    for (const value of newValues) if (content.includes(withoutSpace(value))) newValues.delete(value);
  }
  return unexcused.filter(({ value }) => value === undefined || newValues.has(value));
}

/** Git searches line by line, and a private key has many. */
const longestLine = (value: string): string =>
  value.split('\n').reduce((longest, line) => (line.trim().length > longest.length ? line.trim() : longest), '');

/** A private key stays the same when it is indented, or its line endings change. */
const withoutSpace = (text: string): string => text.replace(/\s+/g, '');
