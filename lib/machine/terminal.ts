import { printable } from '../text/format.ts';

/** Everything is printed through these, so that no ticket's text can drive the terminal. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function warn(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function lines(...parts: (string | false | null | undefined)[]): string {
  return parts.filter((part) => typeof part === 'string').join('\n');
}

/** Rows of cells, in aligned columns. */
export function table(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows
    .map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')}`.trimEnd())
    .join('\n');
}

export interface CheckResult {
  check: string;
  /** Which of several repositories it is about. */
  repoName?: string;
  verdict: 'ok' | 'warning' | 'failed';
  text: string;
  /** A setting is wrong, and not a service or the machine. */
  isSetting?: boolean;
  /** It failed, but a gate can start and wait for that to pass. */
  mayPass?: boolean;
}

const SIGNS: Record<CheckResult['verdict'], string> = { ok: '✓', warning: '!', failed: '✗' };

export function showChecks(checks: CheckResult[]): string {
  return checks
    .map(
      ({ check, repoName, verdict, text }) =>
        `${SIGNS[verdict]} ${check.padEnd(11)} ${repoName ? `${repoName}: ` : ''}${text}`,
    )
    .join('\n');
}
