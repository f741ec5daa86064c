import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { oneLine } from '../text/format.ts';

export type Log = (text: string) => void;

/** Weeks of lines. The file before it is kept too. */
const MAX_BYTES = 2 ** 20;
const LINE_LIMIT = 1_000;

export const stamped = (text: string): string => `${new Date().toISOString()} ${oneLine(text, LINE_LIMIT)}`;

export function logTo(file: string): Log {
  return (text) => {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) renameSync(file, `${file}.1`);
    appendFileSync(file, `${stamped(text)}\n`);
  };
}

/** Passes on only what the probe before did not say, so that an hour's outage is one line. */
export function withoutRepeats(log: Log): { log: Log; nextProbe(): void } {
  let before = new Set<string>();
  let now = new Set<string>();
  return {
    log(text) {
      if (!before.has(text)) log(text);
      now.add(text);
    },
    nextProbe() {
      [before, now] = [now, new Set()];
    },
  };
}
