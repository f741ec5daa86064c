import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ANSWER_FLAGS } from '../../lib/cli/init/interview.ts';
import { parseEnvFile } from '../../lib/config/env-file.ts';
import { packageRoot } from '../../lib/config/package-root.ts';
import { FIELDS } from '../../lib/config/settings.ts';
import { load } from '../config/load.ts';

const read = (name: string) => readFileSync(join(packageRoot, name), 'utf8');

const CREDENTIALS = [
  'LINEAR_API_KEY',
  'LINEAR_AGENT_CLIENT_ID',
  'LINEAR_AGENT_CLIENT_SECRET',
  'GITHUB_TOKEN',
  'ANTHROPIC_API_KEY',
  'CLAUDE_CODE_OAUTH_TOKEN',
  'LINEAR_WEBHOOK_SECRET',
  'GITHUB_WEBHOOK_SECRET',
  'TEMPORAL_API_KEY',
];
const DEFAULTS = Object.fromEntries([
  ...CREDENTIALS.map((name) => [name, '']),
  ...Object.entries(FIELDS).map(([name, { fallback }]) => [name, fallback ?? '']),
]);

it('docs/settings.md has one row for each setting, with its default and a meaning', () => {
  // A default that is a value stands alone, in backticks. Any other is told in words.
  const rows = [...read('docs/settings.md').matchAll(/^\| `([A-Z\d_]+)` \|(?: `([^`]+)` |[^|]*)\| \S.* \|$/gm)];
  expect(rows.map(([, name, fallback = '']) => [name, fallback]).sort()).toEqual(Object.entries(DEFAULTS).sort());
});

it('docs/settings.md names every choice of a setting that has choices', () => {
  for (const [name, { must }] of Object.entries(FIELDS)) {
    const row = new RegExp(`^\\| \`${name}\`.*`, 'm').exec(read('docs/settings.md'))?.[0];
    for (const choice of /^one of: (.*)/.exec(must)?.[1]?.split(', ') ?? []) expect(row).toContain(`\`${choice}\``);
  }
});

it('.env.example has every setting with its default, and loads as it is', () => {
  const example = read('.env.example');
  expect(parseEnvFile(example.replace(/^# (?=[A-Z\d_]+=)/gm, ''), '.env.example')).toEqual(DEFAULTS);
  expect(load(example)).toMatchObject({ settings: load('').settings, warnings: [] });
});

it('.mcp.example.json loads, with its keys filled in and known as secrets', () => {
  const env = `MCP_GATEWAY_URL=https://mcp.example.com
MCP_GATEWAY_TOKEN=gateway-token
HANDBOOK_DIR=/srv/handbook
LINEAR_READ_ONLY_KEY=read-only-key`;
  const { mcpServers, secrets } = load(env, {}, read('.mcp.example.json'));
  expect(mcpServers).toMatchObject({
    gateway: { url: 'https://mcp.example.com', headers: { Authorization: 'Bearer gateway-token' } },
    handbook: { args: expect.arrayContaining(['/srv/handbook']) },
    'linear-hosted': { headers: { Authorization: 'Bearer read-only-key' } },
  });
  expect(secrets).toEqual(expect.arrayContaining(['gateway-token', 'read-only-key']));
});

it("docs/install.md names the flag for each of init's questions", () => {
  for (const { long } of Object.values(ANSWER_FLAGS)) expect(read('docs/install.md')).toContain(`\`${long}\``);
});
