import { mkdirSync, readFileSync, rmdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startLinear } from '../../demo/linear/index.ts';
import type { StandIn } from '../../demo/server.ts';
import { layoutOf } from '../../lib/config/layout.ts';
import { logTo } from '../../lib/loop/log.ts';
import { awaitHeartbeat, overdue, Watchdog } from '../../lib/loop/watchdog.ts';
import { recordHeartbeat } from '../../lib/store/gate-file.ts';
import { connectLinear } from '../../lib/trackers/linear/client.ts';
import { fixture } from '../github/fixture.ts';
import { scratch } from '../support/scratch.ts';

/** How many more seconds the gate goes on recording its heartbeat, up to an hour. */
function patienceOf(watchdog: Watchdog) {
  let seconds = 0;
  while (seconds < 3_600 && watchdog.tick()) seconds++;
  return seconds;
}

test('a probe is stuck after three intervals without a step, and a first probe after fifteen minutes', async () => {
  const watchdog = new Watchdog(60_000);
  expect(await watchdog.watch(true, async () => patienceOf(watchdog))).toBe(900);
  await watchdog.watch(false, async () => {
    expect(patienceOf(watchdog)).toBe(180);
    watchdog.noting(() => {})('a chore is done');
    expect(patienceOf(watchdog)).toBe(180);
  });
  expect(patienceOf(watchdog)).toBe(3_600);
});

test('a gate on a laptop that just woke is not overdue', async () => {
  const dir = scratch();
  recordHeartbeat(dir);
  utimesSync(layoutOf(dir).gate, new Date(), new Date(Date.now() - 8 * 3_600_000));
  expect(overdue(dir)).toContain('Run `stop`, and then `start`');
  setTimeout(() => recordHeartbeat(dir), 200);
  await awaitHeartbeat(dir);
  expect(overdue(dir)).toBeNull();
});

test('a line that cannot be logged is logged with the next one', () => {
  const file = join(scratch(), 'gate.log');
  const log = logTo(file);
  mkdirSync(file);
  log('first');
  rmdirSync(file);
  log('second');
  expect(readFileSync(file, 'utf8')).toMatch(/^\S+ first\n\S+ second\n$/);
});

const CLIENTS = {
  async GitHub() {
    const { site, connection } = await fixture();
    return { site, read: () => connection.octokit.rest.pulls.list({ owner: 'acme', repo: 'shop' }) };
  },
  async Linear() {
    const site = await startLinear();
    onTestFinished(() => site.close());
    const api = connectLinear(site.addUser({ name: 'Ada' }).key, `${site.url}/graphql`, {
      spentUntil: () => 0,
      spend() {},
    });
    return { site, read: () => api.request('{ viewer { id } }') };
  },
} satisfies Record<string, () => Promise<{ site: StandIn; read(): Promise<unknown> }>>;

const CASES = (['GitHub', 'Linear'] as const).flatMap((name) =>
  (['hang', 'stall', 'cut'] as const).map((fault) => ({ name, fault })),
);

test.each(CASES)(
  '$name: a request that meets a $fault fails within a minute, as an outage',
  async ({ name, fault }) => {
    const { site, read } = await CLIENTS[name]();
    const [timers, fetches] = [vi.spyOn(globalThis, 'setTimeout'), vi.spyOn(globalThis, 'fetch')];
    onTestFinished(() => void vi.restoreAllMocks());
    const before = site.requests.length;
    site.fault = () => fault;
    const outcome = read().catch((error) => error);
    while (site.requests.length === before) await setImmediate();
    if (fault === 'stall') await fetches.mock.results[0]!.value;
    await setImmediate();
    // The time limit is reached by hand.
    const [giveUp] = timers.mock.calls.find(([, ms = 0]) => ms >= 30_000 && ms <= 60_000)!;
    if (fault !== 'cut') giveUp();
    expect(await outcome).toMatchObject({ service: name, kind: 'temporary' });
  },
);
