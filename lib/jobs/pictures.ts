import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { layoutOf } from '../config/layout.ts';
import { digest } from '../text/format.ts';
import type { JobContext } from './context.ts';

/** Some tens of megabytes. A pull request's own pictures are on GitHub. */
const PICTURES_KEPT = 500;

/** Keeps a picture for the live view, and gives its file's name. */
export function keepPicture({ config, tell }: JobContext, png: Buffer, caption: string): string {
  const dir = layoutOf(config.stateDir).pictures;
  const file = `${digest(png, 24)}.png`;
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, file), png);
  tell({ type: 'picture', file, caption });

  const age = (name: string): number => -(statSync(join(dir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0);
  const aged = readdirSync(dir).map((name) => ({ name, age: age(name) }));
  for (const { name } of aged.sort((a, b) => a.age - b.age).slice(PICTURES_KEPT)) {
    rmSync(join(dir, name), { force: true });
  }
  return file;
}
