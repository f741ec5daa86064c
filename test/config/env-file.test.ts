import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig } from '../../lib/config/config.ts';
import { parseEnvFile } from '../../lib/config/env-file.ts';
import { UsageError } from '../../lib/domain/errors.ts';
import { scratch } from '../support/scratch.ts';
import { load } from './load.ts';

const STATE = join(homedir(), 'my state');
const CLEAN = `LINEAR_API_KEY=lin_api_1\nLO_TIER1=Zoë Ng, me\nLO_STATE_DIR=${STATE}\n`;

test.each([
  ['nothing odd', CLEAN],
  ['a BOM', `\ufeff${CLEAN}`],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['no last newline', CLEAN.trim()],
  ['export', CLEAN.replace(/^L/gm, 'export L')],
  ['double quotes', CLEAN.replace(/=(.*)/g, '="$1"')],
  ['single quotes', CLEAN.replace(/=(.*)/g, "='$1'")],
  ['trailing comments', CLEAN.replaceAll('\n', " # it's mine\n")],
  ['quotes and trailing comments', CLEAN.replace(/=(.*)/g, '="$1"  # the "real" one')],
  ['comments, blank lines and stray spaces', `# Mine\n\n  \n${CLEAN.replace(/^(\w+)=(.*)/gm, '  $1 = $2\t')}`],
  ['~', CLEAN.replace(homedir(), '~')],
  ['$HOME', CLEAN.replace(homedir(), '$HOME')],
  ['$HOME in braces and quotes', CLEAN.replace(STATE, `"\${HOME}/my state"`)],
  ['$HOME in quotes of its own', CLEAN.replace(STATE, '"$HOME"/my\\ state')],
  ['an escaped space', CLEAN.replace(STATE, '~/my\\ state')],
  ['quotes around part of a path', CLEAN.replace(STATE, '~/"my state"')],
])('a file with %s reads as a clean one', (_name, text) => {
  expect(load(text)).toMatchObject({
    stateDir: STATE,
    credentials: { linear: 'lin_api_1' },
    settings: { LO_TIER1: ['Zoë Ng', 'me'] },
    warnings: [],
  });
});

test.each([
  ['A="x # y"', 'x # y'],
  ['A= # unset', ''],
  ['A= ## unset', ''],
  ["A='dir\\' # the users'", 'dir\\'],
  ['A="say \\"hi\\""', 'say "hi"'],
  ["A='one\ntwo'", 'one\ntwo'],
  [`A="printf 'a\\n'"`, "printf 'a\\n'"],
  ['A=npm start -- --port $PORT --name "my app"', 'npm start -- --port $PORT --name "my app"'],
  ["A=Pat O'Brien", "Pat O'Brien"],
  ['A=1\nA=2', '2'],
])('%j is %j', (text, value) => {
  expect(parseEnvFile(text, '.env')).toEqual({ A: value });
});

test('a value that ends in a backslash does not swallow the next line', () => {
  expect(parseEnvFile('A="dir\\\\"\nB="#1"', '.env')).toEqual({ A: 'dir\\', B: '#1' });
});

test.each([
  ['LO_TEAM: secret', 'expected NAME=value'],
  ['LO_TEAM="secret', 'LO_TEAM has a quote that is not closed'],
  ['LO_TEAM=“secret”', 'LO_TEAM is in curly quotes'],
  ['LO_TEAM=secret#1', 'LO_TEAM contains a #'],
])('%j is refused by its line, which is not shown', (line, problem) => {
  const read = () => load(`# Mine\n${line}\n`);
  expect(read).toThrow(`line 2: ${problem}`);
  expect(read).not.toThrow('secret');
});

test.each([
  ['UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['UTF-16 without a BOM', Buffer.from('LO_OWNER=jan', 'utf16le')],
  ['Latin-1', Buffer.from(CLEAN, 'latin1')],
])('%s is refused, with the way out', (_name, bytes) => {
  expect(() => load(bytes)).toThrow(/Save (it|the file) as UTF-8/);
});

test('a file that is named and missing is a wrong call', () => {
  const read = () => loadConfig(join(scratch(), 'nowhere'), {});
  expect(read).toThrow(UsageError);
  expect(read).toThrow('nowhere: there is no such file');
});
