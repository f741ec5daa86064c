import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, it, onTestFinished } from 'vitest';
import { browserMcpServer, findBrowser } from '../../lib/screenshots/browser.ts';
import { failureMarker, obtainBrowser } from '../../lib/screenshots/download.ts';
import { browser } from '../support/browser.ts';
import { scratch } from '../support/scratch.ts';
import { serve } from './site.ts';

function machine(...programs: string[]) {
  const home = scratch();
  for (const program of programs) {
    mkdirSync(dirname(join(home, program)), { recursive: true });
    writeFileSync(join(home, program), '', { mode: 0o755 });
  }
  return { HOME: home, PATH: join(home, 'bin'), PLAYWRIGHT_BROWSERS_PATH: join(home, 'cache') };
}

it('takes the setting as a path or a name, and never falls back from it', () => {
  const env = machine('bin/chromium', 'bin/brave', 'my apps/chrome');
  expect(findBrowser(undefined, env)).toBe(join(env.PATH, 'chromium'));
  expect(findBrowser('brave', env)).toBe(join(env.PATH, 'brave'));
  expect(findBrowser(join(env.HOME, 'my apps/chrome'), env)).toBe(join(env.HOME, 'my apps/chrome'));
  expect(findBrowser('chromimu', env)).toBeUndefined();
  expect(findBrowser(env.PATH, env)).toBeUndefined();
});

// A Mac's own Chrome is found whatever the environment says.
describe.skipIf(findBrowser(undefined, { HOME: '/nowhere' }))('with no browser installed', () => {
  it.each([
    'chrome-linux64/chrome',
    'chrome-mac-arm64/Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing',
  ])("takes Playwright's newest finished download: %s", (program) => {
    const env = machine(
      ...[999, 1200, 1300].map((build) => `cache/chromium-${build}/${program}`),
      ...[999, 1200].map((build) => `cache/chromium-${build}/INSTALLATION_COMPLETE`),
    );
    expect(findBrowser(undefined, env)).toBe(join(env.HOME, 'cache/chromium-1200', program));
  });

  it('tries the download once, and remembers that it failed', async () => {
    const mirror = await serve({});
    onTestFinished(mirror.close);
    const env = { ...machine(), PLAYWRIGHT_DOWNLOAD_HOST: mirror.url };
    expect(await obtainBrowser(env)).toBeUndefined();
    expect(mirror.requests.splice(0)[0]).toMatch(/chrom.*\.zip$/);
    expect(existsSync(failureMarker(env))).toBe(true);

    expect(await obtainBrowser(env)).toBeUndefined();
    expect(mirror.requests).toEqual([]);
  });
});

it.skipIf(!browser)("gives an agent a logged-in browser that writes nothing in the agent's worktree", async () => {
  const site = await serve({
    '/': (request, response) => response.end(`<title>Hello ${request.headers.cookie}</title>`),
  });
  onTestFinished(site.close);
  const worktree = scratch();
  const outputDir = join(scratch(), 'browser output');
  const storageState = join(scratch(), 'login.json');
  writeFileSync(storageState, JSON.stringify({ cookies: [{ name: 'user', value: 'jan', url: site.url }] }));
  const deepTemp = join(scratch(), 'a-job-deep-in-the-state-folder'.repeat(4));
  mkdirSync(deepTemp);

  const agent = new Client({ name: 'agent', version: '1' }, { capabilities: { roots: {} } });
  agent.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(worktree).href }] }));
  const entry = browserMcpServer({ executable: browser!, headed: false, storageState, outputDir });
  await agent.connect(new StdioClientTransport({ ...entry, cwd: worktree, env: { TMPDIR: deepTemp, ...entry.env } }));
  onTestFinished(() => agent.close());

  const page = await agent.callTool({ name: 'browser_navigate', arguments: { url: site.url } });
  expect(JSON.stringify(page.content)).toContain('Hello user=jan');
  await agent.callTool({ name: 'browser_take_screenshot', arguments: { filename: 'mine.png' } });
  expect(readdirSync(outputDir)).toContain('mine.png');
  expect(readdirSync(worktree)).toEqual([]);
});
