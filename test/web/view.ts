import { request } from 'node:http';
import { onTestFinished } from 'vitest';
import { probe } from '../../gate.ts';
import { servicesFor } from '../../lib/cli/identify.ts';
import { loadConfig } from '../../lib/config/config.ts';
import type { Activity } from '../../lib/domain/activity.ts';
import { recordActivity } from '../../lib/store/activity.ts';
import { liveView, userPause } from '../../lib/store/facts.ts';
import { Store } from '../../lib/store/store.ts';
import { serve } from '../../lib/web/serve.ts';
import { linkWith, webToken } from '../../lib/web/token.ts';
import { endedJob } from '../support/ended-job.ts';
import { type Night, night } from '../support/night.ts';

export const NO_LINEAR = { LINEAR_API_KEY: undefined, LO_TEAM: undefined, LO_TIER1: undefined };

/** A night with the live view on. It probes only when something wakes it, unless the settings say otherwise. */
export function viewNight({ lines, settings }: Parameters<typeof night>[0] = {}) {
  return night({ lines, settings: { LO_WEB_PORT: '0', LO_POLL_SECONDS: '3600', ...settings } });
}

/** Starts the gate, and gets its address and token as a user would. */
export async function started(n: Night) {
  await n.start();
  return clientOf(await n.json('open'));
}

/** The gate's servers after one probe, in this process, for a test that needs no loop. If paused, it starts no agent. */
export async function served(n: Night, { paused = false } = {}) {
  const store = Store.open(n.stateDir);
  if (paused) userPause.write(store, true);
  const services = await servicesFor(loadConfig(n.envFile, n.shell), store);
  await probe(services, () => {});
  const servers = await serve(
    services,
    () => {},
    () => {},
  );
  onTestFinished(servers.close);
  const [{ url }, token] = [liveView.read(store) as { url: string }, webToken(store)];
  return { ...clientOf({ url, token, link: linkWith(token, url) }), store };
}

function clientOf({ url, token, link }: Record<'url' | 'token' | 'link', string>) {
  const headers = { authorization: `Bearer ${token}` };
  const api = (path: string, init: RequestInit = {}) =>
    fetch(`${url}/api${path}`, { ...init, headers: { ...headers, ...init.headers } });
  const get = async (path: string): Promise<any> => (await api(path)).json();
  const post = (path: string, body: unknown = {}) => api(path, { method: 'POST', body: JSON.stringify(body) });
  return { url, token, link, headers, api, get, post };
}

/** `fetch` will not send a Host of one's own choosing. A body goes in chunks, with no length. */
export function statusOf(url: string, headers: Record<string, string>, body?: string) {
  return new Promise<number | undefined>((resolve, reject) => {
    const sent = request(url, { headers, method: body ? 'POST' : 'GET', agent: false }, (response) => {
      resolve(response.statusCode);
      response.destroy();
    });
    sent.on('error', reject).write(body ?? '');
    sent.end();
  });
}

/** Writes to a ticket's feed as its worker would, for when it takes more events than a scripted agent could make. */
export function feedOf(n: Night, key: string) {
  const store = Store.open(n.stateDir);
  onTestFinished(() => store.close());
  const jobId = endedJob(store, key);
  const tell = (...activities: Activity[]) =>
    store.transaction(() => {
      for (const activity of activities) recordActivity(store, jobId, activity);
    });
  const count = (from: number, to: number) =>
    tell(...range(from, to).map((number): Activity => ({ type: 'message', text: String(number) })));
  return { tell, count };
}

export function range(from: number, to: number) {
  return Array.from({ length: to - from + 1 }, (_, index) => from + index);
}
