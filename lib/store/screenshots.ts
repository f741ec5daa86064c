import { appendFileSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { layoutOf } from '../config/layout.ts';
import { digest } from '../text/format.ts';

/** Some tens of megabytes. A pull request's own screenshots are on GitHub. */
const SCREENSHOTS_KEPT = 500;

export function screenshotPath(stateDir: string, file: string): string {
  return join(layoutOf(stateDir).pictures, file);
}

/** Saves it under its hash, deletes the oldest ones, and returns its file's name. */
export function saveScreenshot(stateDir: string, png: Buffer): string {
  const dir = layoutOf(stateDir).pictures;
  const file = `${digest(png, 24)}.png`;
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, file), png);
  removeOldest(dir);
  return file;
}

/** For one that comes from another machine, in parts. A part that is here already is skipped. */
export function saveScreenshotPart(stateDir: string, file: string, offset: number, bytes: Buffer): void {
  const dir = layoutOf(stateDir).pictures;
  const size = statSync(join(dir, file), { throwIfNoEntry: false })?.size ?? 0;
  if (!/^[0-9a-f]+\.png$/.test(file) || size < offset) return;
  mkdirSync(dir, { recursive: true });
  appendFileSync(join(dir, file), bytes.subarray(size - offset));
  removeOldest(dir);
}

function removeOldest(dir: string): void {
  const newestFirst = readdirSync(dir)
    .map((name) => ({ name, at: statSync(join(dir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.at - a.at);
  for (const { name } of newestFirst.slice(SCREENSHOTS_KEPT)) rmSync(join(dir, name), { force: true });
}
