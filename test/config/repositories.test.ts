import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { identifyOnGitHub } from '../../lib/cli/identify.ts';
import { foldersOf } from '../../lib/config/layout.ts';
import { noteFirstRepository } from '../../lib/config/state-folder.ts';
import { ownRules } from '../../lib/jobs/shared/prompts.ts';
import { privatePaths } from '../../lib/runners/local/private-paths.ts';
import { scratch } from '../support/scratch.ts';
import { loadFiles as load } from './load.ts';

const SHOP = 'LO_GITHUB_REPO=acme/shop\n';
const API = 'LO_GITHUB_REPO=acme/backend\n';

test('a file adds a repository, which inherits what it does not set', () => {
  const env = `${SHOP}LO_MODEL=sonnet\nLO_BASE=develop\nLO_APP_COMMAND=npm start\nGITHUB_TOKEN=first-token`;
  const own = `\uFEFF${API}LO_BASE=\r\nLO_APP_COMPOSE=compose.yaml\r\nGITHUB_TOKEN=second-token\r\n`;
  const [shop, api] = load({ '.env': env, 'repos/api.env': own, 'repos/._api.env': '\0' }).repositories;
  expect([shop!.name, api!.name, api!.repo, api!.checkout]).toEqual(['shop', 'api', 'acme/backend', null]);
  expect(api!.settings).toMatchObject({ LO_MODEL: 'sonnet', LO_BASE: undefined, LO_APP_COMMAND: undefined });
  expect([shop!.credentials.github, api!.credentials.github]).toEqual(['first-token', 'second-token']);
  expect(shop!.secrets).toContain('second-token');
});

test("an agent gets none of another repository's variables, rules or folders", () => {
  const [shop, api] = load({
    '.env': `${SHOP}LO_AGENT_ENV=DATABASE_URL\nDATABASE_URL=of-the-shop\nANTHROPIC_API_KEY=shared`,
    'repos/api.env': `${API}LO_AGENT_ENV=DATABASE_URL QUEUE\nQUEUE=of-the-api`,
    'rules.md': 'For all',
    'repos/api.md': 'For the api',
  }).repositories;
  expect(shop!.agentEnv).toEqual({
    DATABASE_URL: 'of-the-shop',
    ANTHROPIC_API_KEY: 'shared',
    XDG_STATE_HOME: expect.any(String),
  });
  expect(api!.agentEnv).toEqual({
    QUEUE: 'of-the-api',
    ANTHROPIC_API_KEY: 'shared',
    XDG_STATE_HOME: expect.any(String),
  });
  expect([ownRules(shop!).text, ownRules(api!).text]).toEqual(['For all', 'For all\n\nFor the api']);
  const mayRead = (config, other) => !privatePaths(config).some((path) => foldersOf(other).worktrees.startsWith(path));
  expect([mayRead(shop, api), mayRead(api, shop), mayRead(api, api), mayRead(shop, shop)]).toEqual([
    false,
    false,
    true,
    true,
  ]);
});

test.each([
  [`${API}LO_DAILY_BUDGET_USD=5`, /api\.env: LO_DAILY_BUDGET_USD belongs to the whole gate/],
  [`${API}LINEAR_API_KEY=x\nANTHROPIC_API_KEY=y`, /LINEAR_API_KEY, ANTHROPIC_API_KEY belong to the whole gate/],
  [`${API}LO_MAX_AGENTS=1`, /own cap is LO_REPO_MAX_AGENTS/],
  [`${API}LO_CI=sometimes`, /api\.env: LO_CI is "sometimes"/],
  ['LO_BASE=main', /api\.env names no repository/],
  ['LO_GITHUB_REPO=ACME/shop', /is already configured as shop/],
])('%j is refused', (text, message) => {
  expect(() => load({ '.env': SHOP, 'repos/api.env': text })).toThrow(message);
});

test('a wrong name is refused or warned of', () => {
  expect(() => load({ '.env': SHOP, 'repos/Shop.env': API })).toThrow('has the name of acme/shop');
  expect(() => load({ '.env': `${SHOP}LO_DEFAULT_REPO=apy`, 'repos/api.env': API })).toThrow(
    'the repositories are: shop, api',
  );
  expect(load({ '.env': SHOP, 'repos/api.env.txt': API }).warnings).toEqual([
    expect.stringContaining('api.env.txt is not read'),
  ]);
});

test('the first repository keeps the state folder and its top, also when its settings move to repos/', () => {
  const dir = scratch();
  const alone = load({ '.env': SHOP }, dir);
  mkdirSync(foldersOf(alone).clone, { recursive: true });
  const placeOf = ({ repositories }) => foldersOf(repositories.find(({ name }) => name === 'shop'));
  expect(placeOf(load({ 'repos/api.env': API }, dir))).toEqual(foldersOf(alone));
  expect(placeOf(load({ '.env': '', 'repos/shop.env': SHOP }, dir))).toEqual(foldersOf(alone));
});

test('a state folder that does not say whose it is, is not given to another', () => {
  const dir = scratch();
  mkdirSync(join(dir, 'state/clone.git'), { recursive: true });
  const files = { '.env': 'LO_STATE_DIR=state', 'repos/api.env': API, 'repos/shop.env': SHOP };
  expect(() => load(files, dir)).toThrow('no longer says which repository');
  noteFirstRepository(join(dir, 'state'), 'acme/shop');
  expect(load(files, dir).repositories.map(({ scope }) => scope)).toEqual(['acme/backend', '']);
});

test('the first repository keeps its place while it is left out of the settings', () => {
  const dir = scratch();
  mkdirSync(join(dir, 'state'));
  noteFirstRepository(join(dir, 'state'), 'acme/shop');
  const without = load({ '.env': 'LO_STATE_DIR=state', 'repos/api.env': API }, dir);
  noteFirstRepository(without.stateDir, without.repositories.find(({ scope }) => scope === '')?.repo);
  expect(load({ 'repos/shop.env': SHOP }, dir).repositories.map(({ scope }) => scope)).toEqual(['acme/backend', '']);
});

test("an MCP server gets its own repository's variables, and is left out where they are missing", () => {
  const mcpServers = { db: { command: 'db', args: ['$'.concat('{DATABASE_URL}')] }, docs: { command: 'docs' } };
  const { repositories } = load({
    '.env': `${SHOP}LO_AGENT_ENV=DATABASE_URL\nDATABASE_URL=of-the-shop`,
    '.mcp.json': JSON.stringify({ mcpServers }),
    'repos/api.env': `${API}DATABASE_URL=of-the-api`,
    'repos/web.env': 'LO_GITHUB_REPO=acme/web',
  });
  const servers = repositories.map((one) =>
    Object.values<any>(one.mcpServers).map((server) => server.args?.[0] ?? server.command),
  );
  expect(servers).toEqual([['of-the-shop', 'docs'], ['of-the-api', 'docs'], ['docs']]);
});

test.each([
  ['the shell has it, and the first names it', 'LO_AGENT_ENV=DB', '', { DB: 'x' }, [['db'], []]],
  ['the shell has it, and the second names it', '', 'LO_AGENT_ENV=DB', { DB: 'x' }, [[], ['db']]],
  ['the shell has it, and neither names it', '', '', { DB: 'x' }, [['db'], ['db']]],
  ["only the second's file has it", '', 'DB=x', {}, [[], ['db']]],
])("an MCP server's variable: %s", (_, first, second, shell, servers) => {
  const mcp = JSON.stringify({ mcpServers: { db: { command: 'db', args: ['$'.concat('{DB}')] } } });
  const files = { '.env': SHOP + first, 'repos/api.env': API + second, '.mcp.json': mcp };
  expect(load(files, scratch(), shell).repositories.map((one) => Object.keys(one.mcpServers))).toEqual(servers);
});

test('an added repository whose checkout has gone fails its own checks, and the settings still load', async () => {
  const moved = 'LO_REPO=moved\nLO_COPY_FILES=.env';
  for (const first of [{ '.env': SHOP }, { '.env': '', 'repos/a-shop.env': SHOP }]) {
    const [shop, api] = load({ ...first, 'repos/api.env': API + moved }).repositories;
    expect([shop!.problem, api!.scope]).toEqual([undefined, 'acme/backend']);
    await expect(identifyOnGitHub(api!, undefined as any)).rejects.toThrow(/api\.env: LO_REPO is .*not a git checkout/);
  }
  expect(() => load({ '.env': SHOP, 'repos/api.env': moved })).toThrow(/not a git checkout.*or set LO_GITHUB_REPO/);
});

test("a file in repos/ does not silently drop the current folder's repository", () => {
  const [dir, before] = [scratch(), process.cwd()];
  execFileSync('sh', ['-c', 'git init -q && git remote add origin git@github.com:acme/shop.git'], { cwd: dir });
  process.chdir(dir);
  onTestFinished(() => process.chdir(before));
  mkdirSync(load({ '.env': '' }, dir).stateDir, { recursive: true });
  expect(() => load({ 'repos/api.env': API }, dir)).toThrow(/acme\/shop, has been worked on before.*set LO_REPO/);
});
