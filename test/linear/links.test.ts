import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.ts';
import { fixture } from './fixture.ts';

const PULL = 'https://github.com/acme/shop/pull/7';

test("a ticket's links hold only the words of people who may steer", async () => {
  const { site, tracker, ticket, bob } = await fixture();
  const guest = site.addUser({ name: 'Gus', guest: true });
  const parent = ticket('The epic', { description: 'All of checkout.' });
  const edited = ticket('Edited', { state: 'Done', attachments: [{ title: 'GUEST', url: PULL, creator: null }] });
  site.updateIssue(edited, { description: 'GUEST' }, guest);
  const issue = ticket('A part', {
    parent,
    blockedBy: [edited, ticket('GUEST', { creator: guest }), ticket('GUEST', { bot: true })],
    attachments: [
      { title: 'The design', url: 'https://example.com/design', creator: bob },
      { title: 'GUEST', url: 'https://example.com/crash/1', creator: null },
      { title: 'GUEST', url: 'https://example.com/GUEST', creator: guest },
    ],
  });
  await tracker.claim((await tracker.read(issue.id))!);
  await tracker.file('once', 'What is left', 'Why', issue.id);

  const links = await tracker.readLinks(issue.id);
  expect(JSON.stringify(links)).not.toContain('GUEST');
  expect(links.attachments.toSorted((a, b) => `${a.url}`.localeCompare(`${b.url}`))).toEqual([
    { title: null, url: 'https://example.com/crash/1' },
    { title: 'The design', url: 'https://example.com/design' },
    { title: null, url: null },
  ]);
  expect(links.related.toSorted((a, b) => a.label.localeCompare(b.label))).toMatchObject([
    { relation: 'parent', text: { title: 'The epic', description: 'All of checkout.' } },
    { relation: 'blocker', column: 'Done', text: null, pullUrls: [PULL] },
    { relation: 'blocker', text: null },
    { relation: 'blocker', text: null },
    { relation: 'related', text: { title: 'What is left' } },
  ]);
});

test('an uploaded file of any type is saved', async () => {
  const { site, tracker } = await fixture();
  const url = site.addUpload('orders.csv', 'id,total', 'text/csv; charset=utf-8');
  const [saved] = await tracker.downloadImages(`See [orders.csv](${url}).`, scratch());
  expect([saved.file, readFileSync(saved.file, 'utf8')]).toEqual([expect.stringMatching(/\.csv$/), 'id,total']);
});
