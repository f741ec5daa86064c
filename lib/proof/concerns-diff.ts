import { randomUUID } from 'node:crypto';
import type { Git } from '../workspace/git.ts';

/** Tests and settings that people write are far smaller. */
const MAX_FILE_BYTES = 1_000_000;
/** Bounds the memory that one comparison takes. */
const MAX_TOTAL_BYTES = 20_000_000;

/** What one file lost, before it is put into words. */
export interface Finding {
  kind:
    | 'deleted'
    | 'unreachable'
    | 'removed'
    | 'skipped'
    | 'focused'
    | 'assertions'
    | 'settings'
    | 'script'
    | 'undone'
    | 'dropped'
    | 'unread';
  path: string;
  /** The tests or lines concerned. The concern's id is made from them, so they hold no line number. */
  items: string[];
  /** What the sentence needs besides: a new path, a kind of settings, or the names of scripts. */
  detail?: string;
}

/** `before` and `after` are blob ids, or null where there is no file. */
export interface ChangedFile {
  oldPath: string;
  path: string;
  before: string | null;
  after: string | null;
}

export interface ChangedText extends ChangedFile {
  oldText: string;
  newText: string;
}

export async function changedFiles(git: Git, from: string, to: string): Promise<ChangedFile[]> {
  const fields = await git.paths(['diff-tree', '-r', '-z', '--find-renames', from, to]);
  const blob = (id: string): string | null => (/^0+$/.test(id) ? null : id);
  const files: ChangedFile[] = [];
  for (let index = 0; index < fields.length; ) {
    const [, , before = '', after = '', status = ''] = (fields[index++] ?? '').split(' ');
    const oldPath = fields[index++] ?? '';
    const path = status.startsWith('R') ? (fields[index++] ?? '') : oldPath;
    files.push({ oldPath, path, before: blob(before), after: blob(after) });
  }
  return files;
}

/** Takes blob ids or `commit:path`. What is missing, no file or too large is left out. */
export async function readBlobs(git: Git, names: string[]): Promise<Map<string, string>> {
  if (names.length === 0) return new Map();
  const sizes = await git.run(['cat-file', '--batch-check=%(objecttype) %(objectsize)'], { input: names.join('\n') });
  const sizeLines = sizes.split('\n');
  let total = 0;
  const wanted = names.filter((_, index) => {
    const size = Number(/^blob (\d+)$/.exec(sizeLines[index] ?? '')?.[1]);
    if (!(size <= MAX_FILE_BYTES && total + size <= MAX_TOTAL_BYTES)) return false;
    total += size;
    return true;
  });
  if (wanted.length === 0) return new Map();
  // Git counts bytes and we get decoded text, so the files are split at a line that none of them can hold.
  const separator = randomUUID();
  const output = await git.run(['cat-file', `--batch=${separator}`], { input: wanted.join('\n') });
  const texts = output.split(`${separator}\n`).slice(1);
  return new Map(wanted.map((name, index) => [name, (texts[index] ?? '').replaceAll('\r\n', '\n')]));
}

/** A file that is too large to compare becomes a finding, unless it is new. */
export async function readChanges(
  git: Git,
  files: ChangedFile[],
): Promise<{ texts: ChangedText[]; unread: Finding[] }> {
  const blobs = await readBlobs(git, [
    ...new Set(files.flatMap(({ before, after }) => [before ?? [], after ?? []].flat())),
  ]);
  const texts: ChangedText[] = [];
  const unread: Finding[] = [];
  for (const file of files) {
    const [oldText, newText] = [file.before, file.after].map((id) => (id ? blobs.get(id) : ''));
    if (oldText !== undefined && newText !== undefined) texts.push({ ...file, oldText, newText });
    else if (file.before) unread.push({ kind: 'unread', path: file.oldPath, items: [file.after ?? 'deleted'] });
  }
  return { texts, unread };
}

/** Each of `others` cancels one equal item. */
export function without(items: string[], others: string[]): string[] {
  const left = new Map<string, number>();
  for (const item of others) left.set(item, (left.get(item) ?? 0) + 1);
  return items.filter((item) => {
    const amount = left.get(item) ?? 0;
    left.set(item, amount - 1);
    return amount <= 0;
  });
}

/** The lines that went and came, marked with - and +. Lines that only changed places count as both. */
export function changedLines(before: string[], after: string[]): string[] {
  const marked = (gone: string[], come: string[]): string[] => [
    ...gone.map((line) => `-${line}`),
    ...come.map((line) => `+${line}`),
  ];
  const changed = marked(without(before, after), without(after, before));
  if (changed.length > 0) return changed;
  const moved = before.filter((line, index) => line !== after[index]);
  return marked(moved, moved);
}

/** Without empty lines and lines that are only a comment. */
export function meaningfulLines(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trimEnd())
    .filter((line) => !/^\s*($|#(?!!)|\/\/)/.test(line));
}

/** Text that is no JSON object counts as an empty one. */
export function jsonObject(text: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {};
  }
}

/** The scripts of a package.json or composer.json. */
export function scriptsIn(manifest: string): Map<string, string> {
  return new Map(Object.entries(jsonObject(manifest).scripts ?? {}).map(([name, script]) => [name, String(script)]));
}
