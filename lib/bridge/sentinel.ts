import { randomBytes } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { layoutOf } from '../config/layout.ts';
import { packageRoot } from '../config/package-root.ts';

const SKILL = 'sentinel-check';

const phraseFile = (stateDir: string): string => join(layoutOf(stateDir).skills, SKILL, 'pass-phrase.txt');

export function readPassPhrase(stateDir: string): string | null {
  return existsSync(phraseFile(stateDir)) ? readFileSync(phraseFile(stateDir), 'utf8').trim() : null;
}

/** Puts the skill beside a pass-phrase that no model can know without reading it here. */
export function installSentinel(stateDir: string): void {
  // This may be the first thing that is written there, and the folder will hold private code.
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  cpSync(join(packageRoot, 'agent-skills', SKILL), join(layoutOf(stateDir).skills, SKILL), { recursive: true });
  if (!readPassPhrase(stateDir)) writeFileSync(phraseFile(stateDir), `moon-${randomBytes(6).toString('hex')}\n`);
}
