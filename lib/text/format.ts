import { hash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';

export function shortSha(sha: string): string {
  return sha.slice(0, 7);
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** Such as "#1, #2 and #3". */
export function pullList(prs: number[]): string {
  return prs
    .map((pr) => `#${pr}`)
    .join(', ')
    .replace(/, (?=#\d+$)/, ' and ');
}

export function thousands(amount: number): string {
  return amount.toLocaleString('en-US');
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(2)}`;
}

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7_200) return `${Math.round(seconds / 60)} min`;
  const hours = Math.round(seconds / 3_600);
  return hours <= 72 ? `${hours} h` : `${Math.round(hours / 24)} days`;
}

const UNIT_MS: Record<string, number> = { s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** A span such as 90m or 12h, in milliseconds. NaN for anything else. */
export function spanMs(text: string): number {
  const [, amount, unit = ''] = /^(\d{1,5})([a-z])$/.exec(text) ?? [];
  return Number(amount) * (UNIT_MS[unit] ?? Number.NaN);
}

export function digest(text: string | Uint8Array, length = 12): string {
  return hash('sha256', text).slice(0, length);
}

/** A slice without half an emoji at either end, for which the model's API refuses the whole request. */
export function sliced(text: string, start: number, end?: number): string {
  return text.slice(start, end).replace(/^\p{Cs}|\p{Cs}$/gu, '');
}

/** The start of a text, saying so if there was more. */
export function head(text: string, limit: number): string {
  return text.length <= limit ? text : `${sliced(text, 0, limit)}\n[cut: ${text.length - limit} more characters]`;
}

/** The end of a text, saying so if there was more. */
export function tail(text: string, limit: number): string {
  return text.length <= limit ? text : `[cut: ${text.length - limit} earlier characters]\n${sliced(text, -limit)}`;
}

/** Without escape sequences, control characters and direction overrides, which can redraw or disguise a line. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');
}

export function oneLine(text: string, limit = 200): string {
  const line = printable(text).replace(/\s+/g, ' ').trim();
  return line.length <= limit ? line : `${sliced(line, 0, limit - 1)}…`;
}

/** In any case, and not as part of a longer word: `ENG-1` is not in `ENG-12`. */
export function hasWord(text: string, word: string): boolean {
  const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  return new RegExp(`(?<![\\p{L}\\p{N}_])${literal}(?![\\p{L}\\p{N}_]|-[\\p{L}\\p{N}])`, 'iu').test(text);
}
