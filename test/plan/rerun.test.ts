import { expect, test } from 'vitest';
import type { Check } from '../../lib/domain/pull.ts';
import type { Rerun } from '../../lib/domain/world.ts';
import { blamedFile } from '../../lib/plan/rerun.ts';
import { check, draft, HEAD, MINUTE, moves, NOW, recorded } from './worlds.ts';

const run = { id: 1, workflow: 1, file: null };
const FAILED = check('failed', { run });
const RUNNING = check('running', { name: 'e2e', run });
const tried = (state: Rerun['state'], minutes = 0, head = HEAD): Rerun => ({
  head,
  state,
  order: 1,
  at: NOW - minutes * MINUTE,
});

test.each<[string, Check[], Rerun | undefined, string[]]>([
  ['a job of Actions', [FAILED], undefined, ['rerun']],
  ['another CI, too', [FAILED, check('failed', { name: 'jenkins' })], undefined, ['repair ci']],
  ['a broken workflow', [{ ...FAILED, isWholeRun: true }], undefined, ['repair ci']],
  ['only an earlier commit was run again', [FAILED], tried('started', 9, 'earlier'), ['rerun']],
  ['the rest of the run is going', [FAILED, RUNNING], tried('due'), []],
  ['the rest of the run has ended', [FAILED], tried('due'), ['rerun']],
  ['the rest of the run hangs', [FAILED, RUNNING], tried('due', 31), ['repair ci']],
  ['GitHub does not show the re-run yet', [FAILED], tried('started', 1), []],
  ['GitHub never shows it', [FAILED], tried('started', 3), ['repair ci']],
  ['it failed again', [{ ...FAILED, order: 2 }], tried('started'), ['repair ci']],
  ['it was declined', [FAILED], tried('declined'), ['repair ci']],
])('red CI, and %s', (_name, checks, rerun, next) => {
  expect(moves({ pulls: [draft({ checks })], local: recorded({ rerun }) })).toEqual(next);
});

test.each([
  ['at total (/home/runner/work/shop/src/cart.ts:12:3)', 'src/cart.ts'],
  ['FAIL cart.test.ts > adds tax', 'test/cart.test.ts'],
  [' ✓ test/cart.test.ts\n FAIL test/clock.test.ts', undefined],
  ['FAIL src/shopcart.ts, src/cart.tsx', undefined],
  ['src/cart.ts: read ECONNRESET', undefined],
])('the log %j blames %s', (log, file) => {
  expect(blamedFile([log], ['src/cart.ts', 'test/cart.test.ts'])).toBe(file);
});
