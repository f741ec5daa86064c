// What the flags of a rehearsal ask for, checked before anything is started.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../lib/domain/errors.ts';
import { type OwnSettings, readAddedSettings, readOwnSettings } from './settings.ts';
import { readSource, type Source } from './source.ts';

const PLAIN_TICKET = `Make one small improvement to the documentation
Find one sentence that is wrong, unclear or missing, and fix it. Change nothing else.`;

export interface OwnRepository {
  source: Source;
  own: OwnSettings;
}

export interface Rehearsal {
  repositories: OwnRepository[];
  ciCommand: string | undefined;
  tickets: string[];
}

export function readRehearsal(paths: string[], flags: { env?: string; ci?: string; ticket?: string[] }): Rehearsal {
  const tickets = (flags.ticket ?? [PLAIN_TICKET]).map((text) => text.trim());
  if (tickets.includes('')) throw new UsageError('--ticket is empty. Say what should be done');
  if (flags.ci?.trim() === '') throw new UsageError('--ci is empty. Give a command, such as "npm test"');
  const names = paths.map((path) => readSource(path, undefined).name);
  refuseTwins(paths, names);
  const repositories = paths.map((path, index) => {
    const name = names[index] as string;
    const own = index === 0 ? readOwnSettings(flags.env, process.env) : readAddedSettings(name, flags.env, process.env);
    return readRepository(path, own);
  });
  return { repositories, ciCommand: flags.ci, tickets: tickets.flatMap((text) => forEachRepository(text, names)) };
}

function refuseTwins(paths: string[], names: string[]): void {
  for (const [index, name] of names.entries()) {
    const first = names.findIndex((other) => other.toLowerCase() === name.toLowerCase());
    if (first === index) continue;
    throw new UsageError(
      `--repo "${paths[first]}" and --repo "${paths[index]}" would both be named ${name}, after their folder. Leave one out, or clone it into a folder of another name`,
    );
  }
}

function readRepository(path: string, own: OwnSettings): OwnRepository {
  const source = readSource(path, own.settings.LO_BASE);
  const missing = own.settings.LO_COPY_FILES.find((file) => !existsSync(join(source.checkout ?? source.gitDir, file)));
  if (missing) throw new UsageError(`LO_COPY_FILES contains "${missing}", which is not in ${path}`);
  return { source, own };
}

/** A ticket whose description names no repository is filed once for each. */
function forEachRepository(text: string, names: string[]): string[] {
  return names.length === 1 || /\n\s*repo:/i.test(text) ? [text] : names.map((name) => `${text}\n\nrepo: ${name}`);
}
