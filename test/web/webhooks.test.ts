import { createHmac } from 'node:crypto';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MAX_WEBHOOK_BYTES, MIN_GAP_MS, webhookApp } from '../../lib/web/webhooks.ts';
import { eventually } from '../support/night.ts';
import { viewNight } from './view.ts';

const SECRETS = { linearWebhook: 'for-linear', githubWebhook: 'for-github' };

const sign = (secret: string, body: string) => createHmac('sha256', secret).update(body).digest('hex');
const event = (webhookTimestamp: unknown = Date.now()) => JSON.stringify({ type: 'Issue', webhookTimestamp });
const linear = (body: string, signature = sign(SECRETS.linearWebhook, body)) => ({
  method: 'POST',
  body,
  headers: { 'linear-signature': signature },
});
const github = (body: string, signature = `sha256=${sign(SECRETS.githubWebhook, body)}`) => ({
  method: 'POST',
  body,
  headers: { 'x-hub-signature-256': signature },
});

test.each<[string, string, () => RequestInit, number]>([
  ['signed and fresh', 'linear', () => linear(event()), 200],
  ['not signed', 'linear', () => ({ method: 'POST', body: event() }), 401],
  ['signed with another secret', 'linear', () => linear(event(1), sign('guess', event(1))), 401],
  ['changed after signing', 'linear', () => ({ ...linear(event()), body: `${event()} ` }), 401],
  ['signed with rubbish', 'linear', () => linear(event(), 'é'), 401],
  ['two minutes old', 'linear', () => linear(event(Date.now() - 120_000)), 401],
  ['from the future', 'linear', () => linear(event(Date.now() + 120_000)), 401],
  ['without a time', 'linear', () => linear(event(null)), 401],
  ['not JSON', 'linear', () => linear('{'), 401],
  ['too large', 'linear', () => linear(' '.repeat(MAX_WEBHOOK_BYTES + 1)), 413],
  ['signed', 'github', () => github('{}'), 200],
  ['not signed', 'github', () => ({ method: 'POST', body: '{}' }), 401],
  ["signed with Linear's secret", 'github', () => github('{}', `sha256=${sign(SECRETS.linearWebhook, '{}')}`), 401],
])('a webhook that is %s, from %s', async (_name, service, init, status) => {
  const wake = vi.fn();
  expect(
    (await webhookApp([{ repo: 'acme/shop', credentials: SECRETS }], wake).request(`/webhook/${service}`, init()))
      .status,
  ).toBe(status);
  expect(wake).toHaveBeenCalledTimes(status === 200 ? 1 : 0);
});

test('a service with no secret has no route, so an empty key signs nothing', async () => {
  const app = webhookApp([{ repo: 'acme/shop', credentials: { linearWebhook: 'for-linear' } }], () => {});
  expect((await app.request('/webhook/github', github('{}', `sha256=${sign('', '{}')}`))).status).toBe(404);
});

test('a burst brings one probe at once, and one more for whatever came after it', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const wake = vi.fn();
  const app = webhookApp([{ repo: 'acme/shop', credentials: SECRETS }], wake);
  for (let sent = 0; sent < 50; sent++) await app.request('/webhook/github', github('{}'));
  expect(wake).toHaveBeenCalledTimes(1);
  vi.advanceTimersByTime(10 * MIN_GAP_MS);
  expect(wake).toHaveBeenCalledTimes(2);
  await app.request('/webhook/github', github('{}'));
  expect(wake).toHaveBeenCalledTimes(3);
});

test('a webhook delivered four times, across a restart and out of order, starts one job', async () => {
  const n = await viewNight({
    settings: { LO_WEB_PORT: 'off', LO_WEBHOOK_PORT: '0', LINEAR_WEBHOOK_SECRET: SECRETS.linearWebhook },
    // The agent never ends, so that the one job stays the only one.
    lines: () => new Promise(() => {}),
  });
  async function startAndDeliver(beforehand: () => void) {
    await n.start();
    const { url } = (await n.json('status')).webhooks;
    beforehand();
    for (const at of [Date.now(), Date.now() - 1_000]) {
      expect((await fetch(`${url}/webhook/linear`, linear(event(at)))).status).toBe(200);
    }
    return url;
  }

  // The next probe is an hour away, so only the webhook can have brought this about.
  const url = await startAndDeliver(() => n.ticket('Add a footer'));
  await eventually(() => n.github.pulls[0]);
  for (const path of ['/', '/page.js', '/api/status', '/mcp', '/webhook/linear']) {
    expect((await fetch(url + path)).status, path).toBe(404);
  }
  await n.json('stop');
  await startAndDeliver(() => {});
  expect((await n.json('stop')).agents).toHaveLength(1);
  expect(n.github.pulls).toHaveLength(1);
  expect(n.log().match(/ENG-1.*: (take the ticket|write the change)/g)).toHaveLength(1);
});
