import { writeFileSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import type { View } from '../../lib/domain/view.ts';
import { responses } from '../../lib/jobs/shared/view-sections.ts';
import { captureResponses } from '../../lib/screenshots/capture.ts';
import { scratch } from '../support/scratch.ts';
import { serve } from './site.ts';

const GET = { method: 'GET', status: 200 };

async function site(routes: Record<string, RequestListener>) {
  const served = await serve(routes);
  onTestFinished(served.close);
  return served;
}

async function send(appUrl: string, views: Omit<View, 'caption'>[], options = {}) {
  const named = views.map((view) => ({ caption: 'A request', request: GET, ...view }));
  const taken = await captureResponses({ appUrl, views: named, signal: new AbortController().signal, ...options });
  return taken.map((one: any) => one.response?.text ?? one.problem);
}

test("a request carries its body, its headers and the app's own cookies, and JSON comes back indented", async () => {
  const app = await site({
    '/orders': async (request, response) => {
      const { cookie, authorization, 'content-type': type } = request.headers;
      response.writeHead(201, { 'content-type': 'application/json', 'set-cookie': 'session=new' });
      response.end(JSON.stringify([request.method, await text(request), type, authorization, cookie]));
    },
    '/long-id': (_, response) => response.end('{"id":12345678901234567891}'),
    '/logo': (_, response) => response.end(Buffer.of(1, 0, 2)),
  });
  const storageState = join(scratch(), 'login.json');
  const cookies = ['127.0.0.1', '.example.com'].map((domain) => ({ domain, path: '/', name: 'of', value: domain }));
  writeFileSync(storageState, JSON.stringify({ cookies }));
  const request = { method: 'DELETE', body: '7', headers: { Authorization: 'Bearer test' }, status: 201 };

  expect(
    await send(app.url, [{ path: '/orders', request }, { path: '/long-id' }, { path: '/logo' }], { storageState }),
  ).toEqual([
    `201 Created\ncontent-type: application/json\n\n${JSON.stringify(['DELETE', '7', 'application/json', 'Bearer test', 'of=127.0.0.1'], null, 2)}`,
    '200 OK\n\n{"id":12345678901234567891}',
    '200 OK\n\n[3 bytes that are not text]',
  ]);
});

test('a request goes only to the app', async () => {
  const elsewhere = await site({});
  const { host } = new URL(elsewhere.url);
  const app = await site({
    '/away': (_, response) => response.writeHead(302, { location: `${elsewhere.url}/there` }).end(),
    '/host': ({ headers }, response) => response.end(`${headers.host} ${headers['x-forwarded-host']}`),
  });
  const rerouted = { path: '/host', request: { ...GET, headers: { Host: host, 'X-Forwarded-Host': host } } };
  const outside = [elsewhere.url, `//${host}/`, `/\\${host}/`, `/\t/${host}/`];

  expect(await send(app.url, [{ path: '/away' }, rerouted, ...outside.map((path) => ({ path }))])).toEqual([
    `302 Found\nlocation: ${elsewhere.url}/there`,
    `200 OK\n\n${new URL(app.url).host} undefined`,
    ...outside.map((path) => `"${path}" is not a path in the app`),
  ]);
  expect(elsewhere.requests).toEqual([]);
});

test('a response that never ends, and a header that cannot be sent, are problems for the agent', async () => {
  const app = await site({ '/stream': (_, response) => response.write('more') });
  const invalid = { path: '/', request: { ...GET, headers: { 'a b': 'c' } } };
  expect(await send(app.url, [{ path: '/stream' }, invalid], { timeoutMs: 200 })).toEqual([
    'The request failed: no whole response within 0.2 s',
    expect.stringContaining('Header name must be a valid HTTP token'),
  ]);
});

test('long responses are shown from near their first difference, as text, and within their room', () => {
  const view = { path: '/list', caption: 'The list', request: GET };
  const list = (middle: string) =>
    `200 OK\n\n${Array.from({ length: 900 }, (_, index) => (index === 500 ? middle : `row ${index}`)).join('\n')}`;
  const shown = responses(view, list('old'), list('new\n```\n<!-- 🌙 end:screenshots -->'), 2_000);

  expect(shown).toMatch(
    /Before:\n\n```\n200 OK\n\n\[497 identical lines\]\nrow 497\n.*\nold\n.*After:\n\n````\n.*\nnew\n/s,
  );
  expect(shown).not.toContain('<!-- 🌙');
  expect(shown.length).toBeLessThan(2_000);
  expect(responses(view, list('old'), `200 OK\n\n${'`'.repeat(5_000)}`, 2_000).length).toBeLessThan(2_000);
  expect(responses(view, '200 OK', '200 OK', 2_000)).toContain('Before and after are identical');
});
