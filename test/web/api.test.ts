import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadConfig } from '../../lib/config/config.ts';
import { privatePaths } from '../../lib/runners/local/private-paths.ts';
import { storeFile } from '../../lib/store/store.ts';
import { createToken } from '../../lib/store/tokens.ts';
import { MAX_BODY_BYTES } from '../../lib/web/api.ts';
import { webToken } from '../../lib/web/token.ts';
import { eventually } from '../support/night.ts';
import { feedOf, range, served, started, statusOf, viewNight } from './view.ts';

const READS = [
  '/status',
  '/report',
  '/jobs',
  '/feed',
  '/activity',
  '/activity/page',
  '/tasks',
  '/tasks/TASK-1',
  '/pictures/ab.png',
  '/nothing',
];
const WRITES = ['/tasks', '/tasks/TASK-1/messages', '/pause', '/resume', '/tickets/ENG-1/cancel'];

test('the API serves its token holder, and refuses a web page, another user and bad input', async () => {
  const n = await viewNight();
  n.ticket('Not ours', { assignee: n.teammate.linear });
  const { url, token, headers, api, get, post } = await served(n);

  for (const authorization of ['', 'Bearer', `Bearer ${token}0`, `Bearer lo_web_${'0'.repeat(32)}`, token]) {
    for (const path of READS) expect((await api(path, { headers: { authorization } })).status, path).toBe(401);
    for (const path of WRITES) {
      const init = { method: 'POST', headers: { authorization }, body: '{"text":"Do it"}' };
      expect((await api(path, init)).status, path).toBe(401);
    }
  }
  expect(await statusOf(`${url}/api/status?token=${token}`, {})).toBe(401);
  const foreign = [
    { host: 'shop.example' },
    { host: '127.0.0.1.shop.example' },
    { origin: 'http://shop.example' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
  ];
  for (const path of ['/', '/api/status', '/mcp']) {
    for (const one of foreign) expect(await statusOf(url + path, { ...headers, ...one }), path).toBe(403);
  }
  const forwarded = { host: 'localhost:9000', origin: 'http://localhost:9000' };
  expect(await statusOf(`${url}/api/status`, { ...headers, ...forwarded })).toBe(200);

  const large = { text: 'x'.repeat(MAX_BODY_BYTES) };
  expect((await post('/tasks', large)).status).toBe(413);
  expect(await statusOf(`${url}/api/tasks`, headers, JSON.stringify(large))).toBe(413);
  for (const body of [null, [], { text: 1 }, { text: ' ' }, { text: 'x'.repeat(10_001) }]) {
    expect((await post('/tasks', body)).status).toBe(400);
  }
  expect(await (await post('/tickets/ENG-9/retry')).json()).toEqual({ error: expect.stringMatching(/ENG-9.*ENG-1/) });
  for (const path of ['/feed?after=-1', '/activity?last=1001', '/report?since=lately']) {
    expect((await api(path)).status, path).toBe(400);
  }
  expect((await api('/pictures/..%2Fstore.db')).status).toBe(404);

  expect(await get('/tasks')).toEqual([]);
  expect(await get('/status')).toMatchObject({ paused: false, items: [{ label: 'ENG-1' }] });
  const page = await fetch(url);
  expect(page.headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(await page.text()).not.toContain(token);
});

test('a reader who joins late or reconnects gets each event once, in order', async () => {
  const n = await viewNight();
  const { api, get, store } = await served(n);
  const [one, other] = [feedOf(n, 'ONE'), feedOf(n, 'OTHER')];

  /** Reads until the given message has come, and then hangs up. */
  async function readUpTo(last: number, response: Response) {
    let text = '';
    for await (const chunk of response.body!.pipeThrough(new TextDecoderStream())) {
      text += chunk;
      if (new RegExp(`"text":"${last}".*\n\n`).test(text)) break;
    }
    const frames = [...text.matchAll(/^id: (\d+)\ndata: (.*)\n\n/gm)];
    return { numbers: frames.map(([, , data]) => Number(JSON.parse(data!).activity.text)), id: frames.at(-1)![1]! };
  }

  one.count(1, 450);
  other.count(9_001, 9_005);
  const late = await api('/feed?key=ONE');
  one.count(451, 460);
  const first = await readUpTo(460, late);
  one.count(461, 900);
  const second = await readUpTo(900, await api('/feed?key=ONE&last=3', { headers: { 'last-event-id': first.id } }));
  expect(late.headers.get('content-type')).toBe('text/event-stream');
  expect([...first.numbers, ...second.numbers]).toEqual(range(1, 900));
  expect((await readUpTo(9_005, await api('/feed?key=OTHER&last=2'))).numbers).toEqual([9_004, 9_005]);
  expect(await get('/activity?before=452&last=2')).toMatchObject([
    { activity: { text: '450' }, job: { label: 'ONE' } },
    { activity: { text: '9001' }, job: { label: 'OTHER' } },
  ]);

  // A new store counts from 1 again, which must not leave a reader waiting for 901.
  rmSync(storeFile(n.stateDir));
  feedOf(n, 'NEW').count(1, 2);
  const headers = { authorization: `Bearer ${webToken(store)}`, 'last-event-id': second.id };
  expect((await readUpTo(2, await api('/feed', { headers }))).numbers).toEqual([1, 2]);
});

test('`open` keeps the token off the command line and from agents, and a new token shuts out the old', async () => {
  const n = await viewNight();
  const bin = join(n.dir, 'bin');
  mkdirSync(bin);
  for (const name of ['open', 'xdg-open']) {
    writeFileSync(join(bin, name), `#!/bin/sh\nprintf %s "$*" > '${n.dir}/opened'\n`);
    chmodSync(join(bin, name), 0o755);
  }
  n.shell.PATH = `${bin}:${n.shell.PATH}`;
  const { link, token, api, get } = await started(n);
  const { now: _, machine: __, slots: ___, ...steady } = await n.json('status');
  expect(await get('/status')).toMatchObject(steady);

  const { stdout } = await n.cli('open');
  const file = readFileSync(join(n.dir, 'opened'), 'utf8');
  expect(stdout + file + n.log()).not.toContain(token);
  expect(readFileSync(file, 'utf8')).toContain(link);
  for (const path of [file, storeFile(n.stateDir)]) {
    expect(statSync(path).mode & 0o077).toBe(0);
    expect(privatePaths(loadConfig(n.envFile, n.shell))).toContain(path);
  }

  const feed = await api('/feed');
  const next = await n.json('open', '--new-token');
  await feed.text();
  expect((await api('/status')).status).toBe(401);
  expect((await api('/status', { headers: { authorization: `Bearer ${next.token}` } })).status).toBe(200);
});

test('with LO_WEB_PORT=0, a last port that is taken gives way to another', async () => {
  const n = await viewNight();
  const first = await served(n);
  const second = await served(n);
  expect(second.url).not.toBe(first.url);
  expect((await second.api('/status')).status).toBe(200);
});

test('a port in use is said plainly, and the loop runs all the same', async () => {
  const squatter = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void squatter.close());
  await once(squatter, 'listening');
  const port = String((squatter.address() as any).port);
  const n = await viewNight({ settings: { LO_WEB_PORT: port, LO_WEBHOOK_PORT: port, LINEAR_WEBHOOK_SECRET: 'hush' } });

  const { stdout, exitCode } = await n.cli('start');
  expect(exitCode).toBe(0);
  expect(stdout).toContain(`The live view is off: port ${port} is in use. Set LO_WEB_PORT`);
  expect(stdout).toContain(`The webhook listener is off: port ${port} is in use. Set LO_WEBHOOK_PORT`);
  expect(n.log()).toContain('nothing to do');
  expect(await n.cli('open')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('is in use') });
});

test('/mcp is served by the `mcp` command or by the gate, and neither token opens the other door', async () => {
  const n = await viewNight();
  const view = await served(n);
  const { token } = createToken(view.store, 'laptop', ['read'], null);
  const call = (url: string, bearer: string) =>
    fetch(url, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${bearer}`,
        accept: 'application/json, text/event-stream',
        'content-type': 'application/json',
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'list_workspaces' } }),
    });

  const alone = n.cli('mcp');
  onTestFinished(() => void alone.kill());
  let said = '';
  alone.stdout.on('data', (chunk) => {
    said += chunk;
  });
  const url = await eventually(() => /http\S+\/mcp/.exec(said)?.[0]);
  expect(await (await call(url!, token)).text()).toContain('Engineering');
  expect((await fetch(new URL('/api/status', url))).status).toBe(404);
  alone.kill();
  expect((await alone).exitCode).toBe(0);

  expect(await (await call(`${view.url}/mcp`, token)).text()).toContain('Engineering');
  expect((await call(`${view.url}/mcp`, view.token)).status).toBe(401);
  expect((await view.api('/status', { headers: { authorization: `Bearer ${token}` } })).status).toBe(401);
});
