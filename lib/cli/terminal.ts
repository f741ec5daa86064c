import { printable } from '../text/format.ts';
import type { Common } from './action.ts';

/** Everything is printed through these, so that no ticket's text can drive the terminal. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function warn(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function report({ json }: Common, value: unknown, text: string): void {
  print(json ? JSON.stringify(value, null, 2) : text);
}

/** A report that can also say that something failed. */
export interface Verdict {
  value: unknown;
  text: string;
  exitCode: number;
}

export function conclude(options: Common, { value, text, exitCode }: Verdict): void {
  report(options, value, text);
  process.exitCode = exitCode;
}

export function lines(...parts: (string | false | null | undefined)[]): string {
  return parts.filter((part) => typeof part === 'string').join('\n');
}
