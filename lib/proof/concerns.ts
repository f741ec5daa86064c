// Was the bar lowered? Lists what in a branch may make the checks easier to pass. It reads commits, never the files.
import type { Concern } from '../domain/proof.ts';
import { count, digest, oneLine, shortSha, sliced } from '../text/format.ts';
import type { Worktree } from '../workspace/worktree.ts';
import { type ChangedFile, changedFiles, type Finding, readChanges, without } from './concerns-diff.ts';
import { parseTests } from './concerns-parse.ts';
import { scriptFindings } from './concerns-scripts.ts';
import { mayHoldSettings, settingsFindings } from './concerns-settings.ts';
import { testFindings } from './concerns-tests.ts';
import { isTestFile, mayHoldTests } from './test-files.ts';

/** A reviewer must answer each, and they all go into one comment. */
const MAX_CONCERNS = 15;
const MAX_TEXT = 200;
/** Leaves room in a sentence for what happened to the file. */
const MAX_PATH = 80;
/** The gravest first, as the end of a long list is joined into one concern. */
const ORDER: Finding['kind'][] = [
  'script',
  'undone',
  'dropped',
  'deleted',
  'unreachable',
  'focused',
  'skipped',
  'removed',
  'settings',
  'assertions',
  'unread',
];

/** `earlier` are the commits of this branch that were reviewed or pushed before, oldest first. */
export async function findConcerns(
  worktree: Worktree,
  commit: string,
  { command, earlier }: { command: string | null; earlier: string[] },
): Promise<Concern[]> {
  const { git } = worktree;
  const base = await worktree.mergeBase(commit);
  const files = await changedFiles(git, base, commit);
  const tests = await readChanges(git, files.filter(is(mayHoldTests)));
  const settings = await readChanges(git, files.filter(is(mayHoldSettings)));
  const changedPaths = new Set(files.flatMap(({ oldPath, path }) => [oldPath, path]));
  const scripts = (command ? await scriptFindings(git, base, commit, command) : []).filter(({ path }) =>
    changedPaths.has(path),
  );
  const findings = joined([
    ...scripts,
    ...testFindings(tests.texts),
    ...settingsFindings(settings.texts, scripts),
    ...tests.unread,
    ...settings.unread,
    ...(await findingsSince(worktree, earlier, commit, base)),
  ]);
  return bounded(findings);
}

function is(isWanted: (path: string) => boolean): (file: ChangedFile) => boolean {
  return ({ oldPath, path }) => isWanted(oldPath) || isWanted(path);
}

/** What the branch had at the last of the earlier commits and has lost since, which a diff with the base cannot show. */
async function findingsSince(worktree: Worktree, earlier: string[], commit: string, base: string): Promise<Finding[]> {
  const { git } = worktree;
  const known: string[] = [];
  for (const name of earlier) if ((await git.attempt(['merge-base', base, name])).ok) known.push(name);
  const last = known.pop();
  if (!last) return [];
  const lastBase = await worktree.mergeBase(last);
  const own = await changedFiles(git, lastBase, last);
  const since = await changedFiles(git, last, commit);

  const ownTests = await readChanges(git, own.filter(is(mayHoldTests)));
  const onBase = new Map(ownTests.texts.map(({ path, oldText }) => [path, parseTests(path, oldText)]));
  const added = new Set(own.filter(({ before }) => before === null).map(({ path }) => path));
  const tests = testFindings((await readChanges(git, since.filter(is(mayHoldTests)))).texts, {
    includes: (path, block) =>
      block !== undefined && (added.has(path) || onBase.get(path)?.every(({ name }) => name !== block.name) === true),
    ignoredAssertions: (path) => onBase.get(path)?.[0].assertions ?? [],
  }).filter(({ kind, path }) => kind !== 'assertions' || onBase.has(path));

  const ownPaths = new Set(own.flatMap(({ oldPath, path }) => [oldPath, path]));
  const reported = new Set(tests.map(({ path }) => path));
  // Whether the tests of a deleted file are gone or have moved was decided above.
  const changedAgain = since.filter(
    ({ path, after }) => ownPaths.has(path) && !reported.has(path) && (after !== null || !isTestFile(path)),
  );
  const undone = new Map<string, Finding>();
  for (const reference of changedAgain.length > 0 ? new Set([base, lastBase, ...known]) : []) {
    const differing = new Set(await git.paths(['diff-tree', '-r', '-z', '--name-only', reference, commit]));
    const detail = [base, lastBase].includes(reference) ? 'on the base' : `at ${shortSha(reference)}`;
    for (const { path, before } of changedAgain) {
      if (!differing.has(path) && !undone.has(path))
        undone.set(path, { kind: 'undone', path, items: [before ?? 'deleted'], detail });
    }
  }

  // The base changed these files, and merging it left them as they were.
  const differFromBase = new Set((await changedFiles(git, base, commit)).map(({ path }) => path));
  const dropped = (await changedFiles(git, lastBase, base))
    .filter(({ path }) => differFromBase.has(path) && !since.some((file) => file.path === path))
    .map(({ path, after }): Finding => ({ kind: 'dropped', path, items: [after ?? 'deleted'] }));
  return [...tests, ...undone.values(), ...dropped];
}

/** One finding for each file and kind, in order. */
function joined(findings: Finding[]): Finding[] {
  const byKey = new Map<string, Finding>();
  for (const finding of findings) {
    const key = `${finding.kind} ${finding.path}`;
    const items = byKey.get(key)?.items ?? [];
    byKey.set(key, { ...finding, items: [...items, ...without(finding.items, items)] });
  }
  return [...byKey.values()].sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
}

function bounded(findings: Finding[]): Concern[] {
  const idOf = ({ kind, path, items }: Finding): string => digest(JSON.stringify([kind, path, items.toSorted()]), 8);
  const concerns = findings.map((finding) => ({ id: idOf(finding), text: oneLine(sentence(finding), MAX_TEXT) }));
  if (concerns.length <= MAX_CONCERNS) return concerns;
  const rest = findings.slice(MAX_CONCERNS - 1);
  const paths = [...new Set(rest.map(({ path }) => path))];
  const text = `${rest.length} more changes may weaken the checks, in ${count(paths.length, 'file')}: ${paths.join(', ')}.`;
  return [
    ...concerns.slice(0, MAX_CONCERNS - 1),
    { id: digest(rest.map(idOf).join(), 8), text: oneLine(text, MAX_TEXT) },
  ];
}

function sentence({ kind, path, items, detail = '' }: Finding): string {
  const file = path.length > MAX_PATH ? `…${sliced(path, -MAX_PATH)}` : path;
  const names = items.map((name) => (name ? `"${name}"` : 'the whole file')).join(', ');
  const tests = count(items.length, 'test');
  const lines = (sign: string): number => items.filter((item) => item.startsWith(sign)).length;
  const size = `${count(lines('-'), 'line')} removed, ${lines('+')} added`;
  switch (kind) {
    case 'deleted':
      return items.length > 0 ? `${file} was deleted, with ${tests}: ${names}.` : `The test file ${file} was deleted.`;
    case 'unreachable':
      return `${file} was renamed to where the test runner may not find ${items.length > 0 ? `its ${tests}` : 'it'}: ${detail}.`;
    case 'removed':
      return `${file} has ${tests} removed or commented out: ${names}.`;
    case 'skipped':
      return `${file} newly skips ${items.length > 1 ? `${items.length} tests or suites: ` : ''}${names}.`;
    case 'focused':
      return `${file} is newly focused, so that other tests do not run, on ${names}.`;
    case 'assertions':
      return `${file} lost ${count(items.length, 'assertion')} overall.`;
    case 'settings':
      return `The ${detail} settings in ${file} changed: ${size}.`;
    case 'script':
      return `The check's own script changed in ${file}: ${detail || size}.`;
    case 'undone':
      return `A later commit undid this branch's change to ${file}: it is again as it was ${detail}.`;
    case 'dropped':
      return `A merge of the base left out the base's change to ${file}, so merging this would undo it.`;
    case 'unread':
      return `${file} changed, and was too large to search for removed tests or changed settings.`;
  }
}
