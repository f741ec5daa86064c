import { closeSync, mkdirSync, openSync, renameSync, statSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { oneLine } from '../text/format.ts';

export type Log = (text: string) => void;

/** Weeks of lines. The file before it is kept too. */
const MAX_BYTES = 2 ** 20;
const LINE_LIMIT = 1_000;
/** A gate that cannot write says little, so this lasts for a night. */
const MAX_UNWRITTEN_BYTES = 2 ** 16;

export const stamped = (text: string): string => `${new Date().toISOString()} ${oneLine(text, LINE_LIMIT)}`;

/** It never throws. Lines that cannot be written, as on a full disk, are written with the next one that can. */
export function logTo(file: string): Log {
  let unwritten = Buffer.alloc(0);
  const size = (): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  return (text) => {
    if (unwritten.length < MAX_UNWRITTEN_BYTES)
      unwritten = Buffer.concat([unwritten, Buffer.from(`${stamped(text)}\n`)]);
    try {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      if (size() > MAX_BYTES) renameSync(file, `${file}.1`);
      const handle = openSync(file, 'a');
      try {
        // The last free bytes of a disk may take half a line.
        while (unwritten.length > 0) unwritten = unwritten.subarray(writeSync(handle, unwritten));
      } finally {
        closeSync(handle);
      }
    } catch {
      // There is nowhere to report it.
    }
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
