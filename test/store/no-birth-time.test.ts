import { expect, test, vi } from 'vitest';
import { doneKeys, markDone } from '../../lib/store/done.ts';
import { storeSetAside } from '../../lib/store/facts.ts';
import { scratch } from '../support/scratch.ts';
import { open } from './fixture.ts';

// Where a file system keeps no time of birth, as NFS may not, Node gives 1970.
vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>();
  const statSync = (...args: Parameters<typeof fs.statSync>) => {
    const stats = fs.statSync(...args);
    return stats && Object.assign(stats, { birthtimeMs: 0 });
  };
  return { ...fs, statSync };
});

test('a new store is not taken for an emptied one where files have no time of birth', () => {
  const store = open(scratch());
  markDone(store, 'first');
  expect([doneKeys(store), storeSetAside.read(store)]).toEqual([['first'], undefined]);
});
