import { existsSync, readFileSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { layoutOf } from '../../lib/config/layout.ts';
import { identify } from '../../lib/machine/identity.ts';
import { damagedFile } from '../../lib/store/damage.ts';
import { doneKeys, markDone } from '../../lib/store/done.ts';
import { storeSetAside } from '../../lib/store/facts.ts';
import { becomeGate, findGate } from '../../lib/store/gate-file.ts';
import { beginJob } from '../../lib/store/jobs.ts';
import { holdsLock, withLock } from '../../lib/store/locks.ts';
import { Store, storeFile } from '../../lib/store/store.ts';
import { scratch } from '../support/scratch.ts';
import { withDatabase } from '../support/sql.ts';
import { ME, open, review } from './fixture.ts';

function empty(file: string) {
  truncateSync(file);
  // The test is quicker than the file system's clock.
  utimesSync(file, new Date(), new Date(Date.now() + 1_000));
}

const DAMAGE = {
  emptied: empty,
  'cut short': (file: string) => truncateSync(file, 5_000),
  overwritten: (file: string) => writeFileSync(file, 'not a database '.repeat(100)),
};

describe.each(Object.entries(DAMAGE))('a store that is %s', (_name, damage) => {
  test('while in use is replaced once, and the write that found it so is made', () => {
    const dir = scratch();
    const [gate, worker] = [open(dir), open(dir)];
    worker.onReplaced = () => beginJob(worker, { id: 'a', job: review }, ME);
    markDone(gate, 'before');
    damage(storeFile(dir));
    gate.transaction(() => markDone(gate, 'after'));
    expect(doneKeys(worker)).toEqual(['after']);
    expect(beginJob(gate, { id: 'b', job: review }, ME)).toBe(false);
    expect(storeSetAside.read(gate)?.text).toMatch(/^the store was damaged/);
  });

  test('before a start is set aside as it is, with a message', () => {
    const dir = scratch();
    const file = storeFile(dir);
    Store.open(dir).close();
    damage(file);
    const left = readFileSync(file, 'latin1');
    const { text } = storeSetAside.read(open(dir))!;
    expect(existsSync(damagedFile(file)) ? readFileSync(damagedFile(file), 'latin1') : '').toBe(left);
    expect(text).toContain(left ? `set aside as ${damagedFile(file)}` : 'emptied');
  });

  test('still has its one gate', () => {
    const dir = scratch();
    const store = open(dir);
    const gate = identify(process.ppid);
    writeFileSync(layoutOf(dir).gate, JSON.stringify(gate));
    damage(storeFile(dir));
    expect(becomeGate(store)).toMatchObject(gate!);
    expect(findGate(store)).toMatchObject(gate!);
  });
});

test('damage inside a value is found by reading all of it, and a sound store is left alone', () => {
  const store = open();
  markDone(store, 'kept');
  store.verify();
  expect([doneKeys(store), storeSetAside.read(store)]).toEqual([['kept'], undefined]);
  store.run(`INSERT INTO records VALUES ('ENG-1', '{"failures":#}')`);
  store.verify();
  expect(storeSetAside.read(store)?.text).toContain('a row of "records" cannot be read');
});

test('a later format is refused and left in place, also by a process that had it open', () => {
  const dir = scratch();
  const earlier = open(dir);
  withDatabase(dir, (db) => db.exec('DROP TABLE done; PRAGMA user_version = 99'));
  expect(() => Store.open(dir)).toThrow('a later release wrote it (format 99)');
  expect(() => doneKeys(earlier)).toThrow('a later release wrote it (format 99)');
  expect(existsSync(damagedFile(storeFile(dir)))).toBe(false);
});

test.each([undefined, '{"pid":'])("an earlier release's gate is found by its lock, with the gate file %s", (text) => {
  const store = open();
  const gate = identify(process.ppid);
  store.run("INSERT INTO locks VALUES ('gate', ?)", JSON.stringify(gate));
  if (text) writeFileSync(layoutOf(store.stateDir).gate, text);
  expect([findGate(store), becomeGate(store)]).toEqual([gate, gate]);
});

test('a write that does not fit says so, even in a transaction', () => {
  const store = open();
  store.all('PRAGMA max_page_count = 1');
  expect(() => store.transaction(() => markDone(store, 'x'.repeat(100_000)))).toThrow('disk is full');
});

test('a lock that could not be released is released once the store can be written', async () => {
  const store = open();
  await withLock(store, 'tick', async () => store.run('PRAGMA query_only = true'));
  expect(holdsLock(store, 'tick')).toBe(true);
  store.run('PRAGMA query_only = false');
  expect(await withLock(store, 'tick', async () => 'again')).toBe('again');
});
