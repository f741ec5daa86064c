import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { parse } from 'dotenv';
import { messageOf, UsageError } from '../domain/errors.ts';
import { packageRoot } from './package-root.ts';

export type Variables = Record<string, string | undefined>;

/** A .env is a few kilobytes, so a larger file was named by mistake. */
const MAX_BYTES = 256 * 1024;

/** Splits a .env into statements: an assignment, whose quoted value may span lines, or any other line. */
const STATEMENT =
  /^[^\S\n]*(?:export\s+)?(?<name>[A-Za-z_]\w*)[^\S\n]*=(?:[^\S\n]*(?<quoted>'[^']*'|"(?:\\.|[^"\\])*")[^\S\n]*(?:#.*)?$|(?<unquoted>.*))|^.+/gm;

/** A path that is one shell word, such as `~/my\ code` or `"$HOME"/code`. */
const SHELL_PATH = /^(?=["']?[~/$.])(?:[^\s"'\\#]|\\.|"[^"]*"|'[^']*')+(?=\s+#|\s*$)/;

interface Assignment {
  name?: string;
  quoted?: string;
  /** The rest of the line after `=`, including any comment. */
  unquoted?: string;
}

export function userEnvFile(shell: Variables): string {
  return join(shell.XDG_CONFIG_HOME || join(homedir(), '.config'), 'linear-orchestrator', '.env');
}

export function expandHome(path: string): string {
  return path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, homedir);
}

/** The .env in the current folder is never used: it belongs to the app that is being worked on. */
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

/** dotenv is given one statement at a time, because a value that ends in a backslash would swallow the next line. */
export function parseEnvFile(source: string, file: string): Record<string, string> {
  const text = source.replace(/\r\n?/g, '\n');
  const variables: Record<string, string> = {};
  for (const { 0: statement, groups = {}, index } of text.matchAll(STATEMENT)) {
    if (/^\s*(#|$)/.test(statement)) continue;
    const problem = findProblem(statement, groups);
    // The line is not quoted in the message, because it may hold a key.
    if (problem) throw new UsageError(`${file}, line ${text.slice(0, index).split('\n').length}: ${problem}`);
    for (const [name, value] of Object.entries(parse(statement))) {
      variables[name] = unescapeLikeShell(groups) ?? value.trim();
    }
  }
  return variables;
}

/** Finds what dotenv would silently skip or cut short. */
function findProblem(statement: string, { name, unquoted = '' }: Assignment): string | undefined {
  const value = unquoted.trimStart();
  if (statement.includes('\0')) return 'this is not UTF-8 text. Save the file as UTF-8';
  if (!name) return 'expected NAME=value, or a comment that starts with #';
  if (SHELL_PATH.test(value)) return undefined;
  if (/^["'`]/.test(value)) return `${name} has a quote that is not closed, or text after its closing quote`;
  if (/^[“”‘’„]/.test(value)) return `${name} is in curly quotes. Use straight ones`;
  if (/^#\S|^[^#]*\S#/.test(unquoted.replace(/\s#.*/, ''))) {
    return `${name} contains a #, which may or may not start a comment. Put the value in quotes`;
  }
  return undefined;
}

/** A shell may source the same file, so its rules apply to backslashes in quotes, and to partly quoted paths. */
function unescapeLikeShell({ quoted = '', unquoted = '' }: Assignment): string | undefined {
  if (quoted.includes('\\')) {
    const inner = quoted.slice(1, -1).trim();
    return quoted.startsWith('"') ? inner.replace(/\\(["$`\\])/g, '$1') : inner;
  }
  const path = SHELL_PATH.exec(unquoted.trimStart())?.[0] ?? '';
  return /["'\\]/.test(path) ? path.replace(/\\(.)|"([^"]*)"|'([^']*)'/g, '$1$2$3') : undefined;
}

/** Sets these values in the text of a .env, and leaves every other line as it is. */
export function withValues(source: string, values: Record<string, string>): string {
  const text = source.replace(/\r\n?/g, '\n');
  const missing = new Map(Object.entries(values));
  const edited = text.replace(STATEMENT, (statement, name: string | undefined) => {
    const value = name && values[name];
    if (!name || value === undefined) return statement;
    missing.delete(name);
    return `${/^\s*export\s/.test(statement) ? 'export ' : ''}${name}=${quote(value)}`;
  });
  const added = [...missing].map(([name, value]) => `${name}=${quote(value)}\n`);
  return edited.replace(/[^\n]$/, '$&\n') + added.join('');
}

/** Quotes a value so that both `parseEnvFile` and a shell read it back unchanged. */
function quote(value: string): string {
  if (/^[\w@%+=:,./-]*$/.test(value)) return value;
  return /['\\]/.test(value) ? `"${value.replace(/["$`\\]/g, '\\$&')}"` : `'${value}'`;
}
