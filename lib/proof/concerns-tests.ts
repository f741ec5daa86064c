import { type ChangedText, type Finding, without } from './concerns-diff.ts';
import { type Block, parseTests } from './concerns-parse.ts';
import { mayHoldTests, REACH, runnerReach } from './test-files.ts';

/** A test with a new name is the same test if it keeps this share of its lines. */
const KEPT_LINES = 0.7;
/** Comparing lines costs the product of the two lists. Past this, tests that have no exact match count as removed. */
const MAX_COMPARISONS = 250_000;

interface TestFile extends ChangedText {
  old: [Block, ...Block[]];
  now: [Block, ...Block[]];
}

interface Located {
  block: Block;
  file: TestFile;
}

/** Which of the blocks that were there before are judged, and which assertions of a file are not. */
export interface Scope {
  includes(path: string, block: Block | undefined): boolean;
  ignoredAssertions(path: string): string[];
}

const EVERYTHING: Scope = { includes: () => true, ignoredAssertions: () => [] };

export function testFindings(changes: ChangedText[], scope = EVERYTHING): Finding[] {
  const files = changes.map(
    (change): TestFile => ({
      ...change,
      old: parseTests(change.oldPath, mayHoldTests(change.oldPath) ? change.oldText : ''),
      now: parseTests(change.path, mayHoldTests(change.path) ? change.newText : ''),
    }),
  );
  const successors = findSuccessors(files);
  const predecessors = new Map([...successors].map(([old, { block }]) => [block, old]));
  const gained = files.flatMap(({ old, now }) => without(now[0].assertions, old[0].assertions));

  return files.flatMap((file): Finding[] => {
    const { oldPath, path, old, now } = file;
    const tests = old.filter(({ kind }) => kind === 'test');
    const removed = tests.filter((test) => !successors.has(test) && scope.includes(oldPath, test));
    const names = removed.map(({ name }) => name);
    const lost = without(lostAssertions(file, successors, gained), scope.ignoredAssertions(oldPath));

    const isGone = file.after === null || runnerReach(path) < runnerReach(oldPath);
    const hadUnnamedTests =
      tests.length === 0 &&
      !path.endsWith('.rs') &&
      scope.includes(oldPath, old[0]) &&
      (old[0].assertions.length > 0 ? lost.length > 0 || file.after !== null : runnerReach(oldPath) === REACH.byName);
    if (isGone && (removed.length > 0 || hadUnnamedTests))
      return [{ kind: file.after ? 'unreachable' : 'deleted', path: oldPath, items: names, detail: path }];

    const marked = (mark: 'skipped' | 'focused'): string[] =>
      now
        .filter((block) => isNewlyMarked(mark, block, predecessors.get(block), file))
        .filter((block) => scope.includes(oldPath, predecessors.get(block)))
        .map(({ name }) => name);
    const findings: Finding[] = [
      { kind: 'removed', path, items: names },
      { kind: 'skipped', path, items: marked('skipped') },
      { kind: 'focused', path, items: marked('focused') },
      { kind: 'assertions', path, items: lost },
    ];
    return findings.filter(({ items }) => items.length > 0);
  });
}

/** What each old block has become: first by its name in its file, then by its name elsewhere, then by its code. */
function findSuccessors(files: TestFile[]): Map<Block, Located> {
  const successors = new Map<Block, Located>();
  const olds = new Set(files.flatMap((file) => file.old.map((block) => ({ block, file }))));
  const news = new Set(files.flatMap((file) => file.now.map((block) => ({ block, file }))));

  function pair(keyOf: (located: Located) => string | null, isSame = (_old: Block, _now: Block) => true): void {
    const candidates = new Map<string | null, Located[]>();
    for (const now of news) {
      const key = keyOf(now);
      const list = candidates.get(key) ?? [];
      list.push(now);
      if (key !== null) candidates.set(key, list);
    }
    for (const old of olds) {
      const reach = runnerReach(old.file.oldPath);
      const fits = (now: Located): boolean =>
        news.has(now) &&
        now.block.kind === old.block.kind &&
        isSame(old.block, now.block) &&
        runnerReach(now.file.path) >= reach;
      const match = candidates.get(keyOf(old))?.find(fits);
      if (!match) continue;
      successors.set(old.block, match);
      olds.delete(old);
      news.delete(match);
    }
  }

  pair(({ file, block }) => `${file.path}\0${block.name}\0${block.kind === 'test' ? block.body : ''}`);
  pair(({ file, block }) => `${file.path}\0${block.name}`);
  pair(({ block }) => block.name || null);
  pair(({ block }) => (block.kind === 'file' ? null : shapeOf(block)));
  if (olds.size * news.size <= MAX_COMPARISONS)
    pair(({ block }) => (block.kind === 'file' ? null : ''), keepsMostLines);
  return successors;
}

/** The code without its layout and its identifiers, so that renaming a function does not change it. */
function shapeOf({ body }: Block): string {
  const stringOrWord = /(["'`])(.*?)\1|\b(?!true|false|null|not|True|False|None)[A-Za-z_]\w*/g;
  return body.replace(stringOrWord, (_match, _quote, text) => text ?? '_').replace(/[\s;,]/g, '');
}

function keepsMostLines(old: Block, now: Block): boolean {
  const linesOf = ({ body }: Block): string[] =>
    body
      .split('\n')
      .slice(1)
      .map((line) => line.trim())
      .filter((line) => /\w{2}/.test(line) && line !== 'end');
  const lines = linesOf(old);
  return lines.length > 0 && without(lines, linesOf(now)).length <= lines.length * (1 - KEPT_LINES);
}

/** A new test may be limited to some platforms. A new suite in an old file may wrap old tests. */
function isNewlyMarked(mark: 'skipped' | 'focused', block: Block, old: Block | undefined, file: TestFile): boolean {
  const isNew = block.kind === 'test' ? !old : file.before === null;
  const grew = (matches: (found: string) => boolean): boolean =>
    block.marks.filter(matches).length > (old?.marks.filter(matches).length ?? 0);
  return grew((found) => found === mark) || (!isNew && grew((found) => found.endsWith(mark)));
}

/** As many lines as the file lost on balance. Those of a removed test, and those that moved, are not counted. */
function lostAssertions(file: TestFile, successors: Map<Block, Located>, gainedAnywhere: string[]): string[] {
  const tests = file.old.filter(({ kind }) => kind === 'test');
  const ofRemoved = tests.flatMap((test) => (successors.has(test) ? [] : test.assertions));
  const ofMoved = tests.flatMap((test) => {
    const successor = successors.get(test);
    return successor && successor.file !== file ? successor.block.assertions : [];
  });
  const before = without(file.old[0].assertions, ofRemoved);
  const after = [...file.now[0].assertions, ...ofMoved];
  const lost = without(without(before, after), without(gainedAnywhere, ofMoved));
  return lost.slice(without(after, before).length);
}
