import { expect, test } from 'vitest';
import { describeFullDisk, isDiskToBlame, pauseAfterFullDisk } from '../../lib/plan/disk.ts';
import { GB, slotsOf } from '../../lib/plan/slots.ts';
import { world } from './worlds.ts';

const ROOMY = { wasFull: false, leastFreeBytes: 50 * GB, earlierErrors: [] };
const NO_SPACE = 'git fetch: fatal: write error: No space left on device';

test.each([
  [NO_SPACE, true],
  ['The set-up command `npm ci` failed (exit code 228). Its output ends:\nnpm error code ENOSPC', true],
  ['cp: error writing "a": Disk quota exceeded', true],
  ['write: Disc quota exceeded', true],
  ['Claude Code exited with code 1 and no result: EDQUOT', true],
  ['Unknown system error -122: Unknown system error -122, write', true],
  ['database or disk is full', true],
  ['Error: ENOSPC: System limit for number of file watchers reached', false],
  ['The agent ended without a result', false],
])('whether the disk is to blame for %j: %s', (error, isToBlame) => {
  expect(isDiskToBlame({ ...ROOMY, error })).toBe(isToBlame);
});

test('whatever fails while the disk is full is free', () => {
  expect(isDiskToBlame({ ...ROOMY, wasFull: true, error: 'disk I/O error' })).toBe(true);
});

test('words alone are believed three times in a row, and always when the disk was nearly full', () => {
  const after = (earlierErrors: (string | null)[], leastFreeBytes = 50 * GB) =>
    isDiskToBlame({ wasFull: false, error: NO_SPACE, earlierErrors, leastFreeBytes });
  const thrice = [NO_SPACE, NO_SPACE, NO_SPACE];
  expect([after(thrice.slice(1)), after(thrice), after([...thrice, null])]).toEqual([true, false, true]);
  expect(after(thrice, 0.1 * GB)).toBe(true);
});

test('after a job has filled the disk, no agent starts for ten probes', () => {
  const { policy, now } = world();
  const pause = pauseAfterFullDisk(policy, now);
  const slotsAt = (probes: number) =>
    slotsOf(world({ machine: { diskFull: describeFullDisk(null, pause, now + probes * policy.pollMs) } }));
  expect(slotsAt(9)).toMatchObject({ free: 0, text: expect.stringContaining('the disk is full') });
  expect(slotsAt(10).free).toBeGreaterThan(0);
});
