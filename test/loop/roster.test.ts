import { expect, test } from 'vitest';
import { HOUR_MS } from '../../lib/plan/comments.ts';
import { readRoster, refreshRoster } from '../../lib/runners/temporal/gate/roster.ts';
import { fact } from '../../lib/store/facts.ts';
import { open } from '../store/fixture.ts';

/** No machine has an open workflow on it. */
const emptyServer = { call: async () => [] };
const settings = { LO_MACHINE_TIMEOUT_SECONDS: 60 };

test.each([
  ['a week in which the gate was stopped is not held against a machine', 7 * 24, [1]],
  ['a machine is forgotten after a week in which the gate was watching', 0, []],
])('%s', async (_, hoursSinceRead, minutesAway) => {
  const store = open();
  const machines = [{ name: 'a', state: 'left', seenAt: Date.now() - 7 * 24 * HOUR_MS }];
  fact('machines').write(store, { machines, readAt: Date.now() - hoursSinceRead * HOUR_MS });
  await refreshRoster(emptyServer, store, undefined, settings);
  const away = readRoster(store).machines.map(({ seenAt, unwatchedMs }) => Date.now() - seenAt - unwatchedMs);
  expect(away.map((ms) => Math.round(ms / 60_000))).toEqual(minutesAway);
});
