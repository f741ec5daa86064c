import { UsageError } from '../domain/errors.ts';
import { oneLine } from '../text/format.ts';

/** Enough to spot a misspelling, without filling a screen. */
const MAX_CHOICES = 40;

export function isUuid(text: string): boolean {
  return /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);
}

/** NFKC, because a name that was copied from a web page may hold a no-break space. */
export function sameName(a: string, b: string): boolean {
  return a.normalize('NFKC').toLowerCase() === b.normalize('NFKC').toLowerCase();
}

/** The team key and number in `ENG-12`, or in the URL of an issue. */
export function parseIdentifier(reference: string): { key: string; number: number } | undefined {
  const [, key, number] = /^(?:https:\/\/\S+\/issue\/)?([a-z\d]+)-(\d{1,9})(?:[/#?]\S*)?$/i.exec(reference) ?? [];
  return key ? { key: key.toUpperCase(), number: Number(number) } : undefined;
}

/** For example: `team is "Enginering", but the workspace has: Engineering (ENG), Design (DES)`. */
export function unknownNameError(field: string, value: string, owner: string, choices: string[]): UsageError {
  const more = choices.length > MAX_CHOICES ? [`and ${choices.length - MAX_CHOICES} more`] : [];
  const listed = [...choices.slice(0, MAX_CHOICES).map((choice) => oneLine(choice)), ...more].join(', ');
  return new UsageError(`${field} is "${oneLine(value)}", but ${owner} has: ${listed || 'none'}`);
}

/** Returns the only match, or undefined if there is none. Throws if there are several. */
export function onlyMatch<T>(
  field: string,
  value: string,
  matches: T[],
  describe: (match: T) => string,
): T | undefined {
  if (matches.length <= 1) return matches[0];
  const choices = matches.map((match) => oneLine(describe(match))).join(', ');
  throw new UsageError(`${field} is "${oneLine(value)}", which fits several. Give one of: ${choices}`);
}
