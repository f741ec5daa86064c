import { expect, test } from 'vitest';
import { doChore } from '../../lib/loop/chores.ts';
import { readRecord, updateRecord } from '../../lib/store/records.ts';
import { Store } from '../../lib/store/store.ts';
import { NOW, ticketNote } from '../plan/worlds.ts';
import { scratch } from '../support/scratch.ts';

test("a comment that one repository's pull request answers lifts the ticket's park in another", async () => {
  const store = Store.peek(scratch());
  const api = store.of({ scope: 'acme/api' });
  const keys = ['ENG-1', 'ENG-2'];
  for (const key of keys) updateRecord(api, key, () => ({ hold: { kind: 'parked', at: NOW } }));
  const services = { store, trackers: { board: { async react() {} } } };
  const comment = ticketNote(1, { createdAt: NOW + 1 });
  await doChore(services, { kind: 'see', key: 'ENG-1', label: 'ENG-1', pr: 1, comment });
  expect(keys.map((key) => readRecord(api, key).hold?.kind)).toEqual([undefined, 'parked']);
});
