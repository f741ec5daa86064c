// The names that a new branch may have.
import type { Pattern } from '../domain/rules.ts';
import { meetsAll } from '../text/patterns.ts';

/** A ref is a file, whose name may have 255 bytes, and a prefix or a number may still be added. */
const NAME_BYTES = 200;
/** For rules that allow branches only in some folders. GitHub does not say in which. */
const USUAL_FOLDERS = ['feature', 'feat', 'fix', 'chore'];

/** The name as it is if git and GitHub take it, or else the nearest one that they do. */
export function validRef(name: string): string {
  const letters = [...name.replace(/[\p{Cc}\s~^:?*[\\]+|\.{2,}|@\{/gu, '-')].slice(0, NAME_BYTES);
  while (Buffer.byteLength(letters.join('')) > NAME_BYTES) letters.pop();
  const parts = letters
    .join('')
    .split('/')
    .map((part) => part.replace(/^[.-]+|(\.lock|\.)+$/g, ''));
  const ref = parts.filter(Boolean).join('/');
  return /^(|@|HEAD|[0-9a-f]{40}|refs\/.*)$/.test(ref) ? `branch-${ref}` : ref;
}

/** The names to try, best first, given the rules for names that have been met so far. */
export function branchNames(wanted: string, label: string, login: string, patterns: Pattern[]): string[] {
  const own = validRef(wanted);
  const flat = own.replaceAll('/', '-');
  const last = own.replace(/^.*\//, '');
  // Linear links a pull request by the label in its branch's name, so every name has it.
  const slug = last.toLowerCase().includes(label.toLowerCase()) ? last : flat;
  const slugs = [slug, slug.replace(label.toLowerCase(), label), label.toLowerCase(), label];
  const asked = patterns.filter(({ negate }) => !negate);
  const words = asked.flatMap(({ pattern }) => pattern.replace(/\\.|\[.*?\]/g, ' ').match(/[A-Za-z][\w-]+/g) ?? []);
  const literals = asked.filter(({ operator }) => operator !== 'regex').map(({ pattern }) => pattern);
  const starts = [...USUAL_FOLDERS, login.replace('[bot]', ''), ...words].map((folder) => `${folder}/`);
  const made = (some: string[], leads: string[]): string[] => some.flatMap((one) => leads.map((lead) => lead + one));
  const names = [
    ...[own, flat, ...made([slug], starts)],
    ...(patterns.length > 0 ? made(slugs, [...starts, ...literals, '', ...words.map((word) => `${word}-`)]) : []),
    ...literals.map((literal) => slug + literal),
  ];
  return [...new Set(names.map(validRef))].filter((name) => meetsAll(name, patterns));
}

/**
 * Git keeps `robin/eng-7` as a file in a folder, so no branch can be called `robin` beside it. Names that differ only in
 * case are one file on macOS and Windows. `folder` means that no other name in the same folder would do either.
 */
export function clashOf(name: string, existing: string[]): 'folder' | 'name' | null {
  const lower = name.toLowerCase();
  const others = existing.map((one) => one.toLowerCase());
  if (others.some((other) => lower.startsWith(`${other}/`))) return 'folder';
  const folder = name.replace(/[^/]*$/, '');
  const neighbours = existing.filter((one) => one.toLowerCase().startsWith(folder.toLowerCase()));
  if (neighbours.length > 0 && !neighbours.some((one) => one.startsWith(folder))) return 'folder';
  return others.some((other) => other === lower || other.startsWith(`${lower}/`)) ? 'name' : null;
}
