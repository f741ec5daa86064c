import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { parse } from 'dotenv';
import { messageOf, UsageError } from '../domain/errors.ts';
import { packageRoot } from './package-root.ts';

export type Variables = Record<string, string | undefined>;

/** A file of settings is a few kilobytes. One this large is some other file. */
const MAX_BYTES = 256 * 1024;

/** One assignment, whose quoted value may run over several lines, or else one line of anything. */
export const STATEMENT =
  /^[^\S\n]*(?:export\s+)?([A-Za-z_]\w*)[^\S\n]*=([^\S\n]*)(?:('[^']*'|"(?:\\.|[^"\\])*")[^\S\n]*(?:#.*)?$|(.*))|^.+/gm;

/** A path as a shell takes it: one word, with parts of it in quotes or after a backslash. */
const SHELL_PATH = /^(?=["']?[~/$.])(?:[^\s"'\\#]|\\.|"[^"]*"|'[^']*')+(?=\s+#|\s*$)/;

export function userEnvFile(shell: Variables): string {
  return join(shell.XDG_CONFIG_HOME || join(homedir(), '.config'), 'linear-orchestrator', '.env');
}

export function expandHome(path: string): string {
  return path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, homedir);
}

/** Never the current folder's, which belongs to the app that is being worked on. */
export function findEnvFile(given: string | undefined, shell: Variables): string | null {
  if (given !== undefined) return resolve(given);
  return [join(packageRoot, '.env'), userEnvFile(shell)].find((file) => existsSync(file)) ?? null;
}

export function readText(file: string, maxBytes = MAX_BYTES): string {
  try {
    if (statSync(file).size > maxBytes) throw new Error(`it is larger than ${maxBytes / 1024} kB`);
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const reasons: Variables = {
      ENOENT: 'there is no such file',
      EISDIR: 'it is a folder',
      ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text. Save it as UTF-8',
    };
    throw new UsageError(`Cannot read ${file}: ${reasons[(error as { code: string }).code] ?? messageOf(error)}`);
  }
}

/** dotenv passes over what it cannot read, and a shell would read some of it otherwise, so those lines are errors. */
export function parseEnvFile(source: string, file: string): Record<string, string> {
  const text = source.replace(/\r\n?/g, '\n');
  const variables: Record<string, string> = {};
  for (const { 0: statement, 1: name, 2: gap, 3: quoted, 4: bare = '', index } of text.matchAll(STATEMENT)) {
    // The line itself is not shown, because it may hold a key.
    const refuse = (problem: string): UsageError =>
      new UsageError(`${file}, line ${text.slice(0, index).split('\n').length}: ${problem}`);
    if (/^\s*(#|$)/.test(statement)) continue;
    if (statement.includes('\0')) throw refuse('this is not UTF-8 text. Save the file as UTF-8');
    if (!name) throw refuse('expected NAME=value, or a comment that starts with #');
    const path = SHELL_PATH.exec(bare)?.[0];
    if (path) {
      variables[name] = path.replace(/\\(.)|"([^"]*)"|'([^']*)'/g, '$1$2$3');
      continue;
    }
    if (/^["'`]/.test(bare)) throw refuse(`${name} has a quote that is not closed, or text after its closing quote`);
    if (/^[“”‘’„]/.test(bare)) throw refuse(`${name} is in curly quotes. Use straight ones`);
    if (/^[^#]*\S#/.test(bare.replace(/\s#.*/, '')) || (!gap && /^#\S/.test(bare))) {
      throw refuse(`${name} holds a #, which may or may not start a comment. Put the value in quotes`);
    }
    // Between double quotes dotenv turns \n into a line break, which a shell does not.
    const value = quoted?.startsWith('"')
      ? quoted.slice(1, -1).replace(/\\(["$`\\])/g, '$1')
      : parse(`${name}=${quoted ?? bare}`)[name];
    variables[name] = value?.trim() ?? '';
  }
  return variables;
}
