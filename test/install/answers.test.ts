import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseEnvFile, withValues } from '../../lib/config/env-file.ts';
import { commandsIn } from '../../lib/workspace/detect-commands.ts';
import { scratch } from '../support/scratch.ts';

it('writes any answer so that both we and a shell read it back', () => {
  const text = fc.string({ unit: fc.constantFrom(...'an \'"`\\$#&~/.=\n!é🌙') }).map((value) => value.trim());
  const values = Object.fromEntries(fc.sample(text, { seed: 8, numRuns: 2000 }).map((value, at) => [`V${at}`, value]));
  const written = withValues('V0=old\r\nV1="two\r\nlines"\r\nV0=twice\r\nKEPT=1', values);
  expect(parseEnvFile(written, '.env')).toEqual({ ...values, KEPT: '1' });
  const echo = `${written}\nprintf '%s\\0' ${Object.keys(values)
    .map((name) => `"$${name}"`)
    .join(' ')}`;
  const echoed = execFileSync('sh', { input: echo, encoding: 'utf8' });
  expect(echoed.split('\0').slice(0, -1)).toEqual(Object.values(values));
});

const scripts = (scripts: object, more = {}) => ({ 'package.json': JSON.stringify({ scripts, ...more }) });

it.each([
  [
    { ...scripts({ dev: 'next dev', start: 'next start' }), 'yarn.lock': '' },
    { setUp: 'yarn install --frozen-lockfile', app: 'yarn run dev' },
  ],
  [
    { ...scripts({ dev: 'vite' }), 'package-lock.json': '' },
    { setUp: 'npm ci', app: 'npm run dev -- --port $PORT' },
  ],
  [
    { ...scripts({ dev: 'vite' }), 'pnpm-lock.yaml': '' },
    { setUp: 'pnpm install --frozen-lockfile', app: 'pnpm run dev --port $PORT' },
  ],
  [scripts({ test: 'jest' }, { dependencies: { ms: '2' } }), { setUp: 'npm install --no-package-lock' }],
  [
    { 'manage.py': 'import django', 'uv.lock': '' },
    { setUp: 'uv sync --frozen', app: 'uv run python manage.py runserver $PORT' },
  ],
  [{ 'compose.yaml': 'services:\n  web:\n    build: .' }, { compose: 'compose.yaml' }],
  [{ 'compose.yaml': 'services:\n  db:\n    image: postgres' }, {}],
  [scripts({ dev: 'vitest' }), {}],
  [{ 'package.json': '{ broken' }, {}],
])('finds the commands of a repository: %#', (files, commands) => {
  const dir = scratch();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
  expect(commandsIn(dir)).toEqual(commands);
});
