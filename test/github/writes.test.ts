import { expect, test } from 'vitest';
import { readSection } from '../../lib/github/body.ts';
import { editSections, openDraft, postMarker, reactOnPull, setDraft } from '../../lib/github/writes.ts';
import { bench, bodyFor, ORIGIN } from './bench.ts';

test('a write whose response is lost is looked for, not sent again', async () => {
  const { site, github, pull } = await bench();
  site.commit({ branch: 'next', files: {}, message: 'Start' });
  site.fault = ({ writes }) => (writes ? 'lost' : undefined);
  for (const _try of [1, 2]) {
    expect(await openDraft(github, { branch: 'next', title: 'Next', body: bodyFor() })).toBe(2);
    await postMarker(github, 1, { kind: 'review', job: 'a' }, 'Fine');
  }
  expect([site.pulls.length, pull.comments.length]).toEqual([2, 1]);
  expect(site.requests.filter(({ writes }) => writes)).toHaveLength(2);
});

test('a write that did not happen is a failure', async () => {
  const { site, github } = await bench();
  site.fault = ({ writes }) => (writes ? 'outage' : undefined);
  await expect(postMarker(github, 1, { kind: 'review', job: 'a' }, 'Fine')).rejects.toMatchObject({
    kind: 'temporary',
  });
});

test('marks come back with their facts, in order, bounded and without secrets', async () => {
  const { github, me, pull, read } = await bench({ tag: 'jan' });
  const views = [{ path: '/cart?a=<b>', caption: 'The cart --> 🌙' }];
  const work = { kind: 'work', job: 'a', head: 'abc', visible: true, views } as const;
  const review = { kind: 'review', job: 'b', findings: 0, draftToggles: 0 } as const;
  await postMarker(github, 1, work, `${me.token} ${'x'.repeat(70_000)}`);
  await postMarker(github, 1, review, '<!-- 🌙 ack:1 owes:yes -->');
  expect(await read()).toMatchObject({ origin: ORIGIN, markers: [work, { ...review, acks: [], owes: false }] });
  expect(pull.comments[0]?.body).toMatch(/\n\[redacted\] x+\n\[cut: /);
});

test("a person's text in the body survives, inside our sections and outside", async () => {
  const { site, github, mate, pull } = await bench();
  await editSections(github, 1, () => ({ summary: 'Old line\n\n- [ ] Tested' }));
  const edited = pull.body.replace('Old line', 'Old line\nMind the cache').replace('- [ ]', '- [x]');
  site.editBody(pull, mate, `Ship Friday\n${edited}\nThanks, $& all`.replaceAll('\n', '\r\n'));
  for (const summary of ['Newer', 'Newest']) await editSections(github, 1, () => ({ summary }));
  expect(readSection(pull.body, 'summary')).toBe('Newest');
  expect(pull.body).toMatch(/^Ship Friday\n.*Mind the cache.*Thanks, \$& all$/s);
  expect(pull.body).not.toMatch(/Old line|Tested|Newer/);
});

test('it can react, promote and go back to draft', async () => {
  const { site, github, mate, pull, read } = await bench();
  const comment = site.comment(pull, mate, 'Why?');
  const ours = await read();
  await reactOnPull(github, ours.unanswered[0]!);
  expect(comment.reactions).toHaveLength(1);
  expect([await setDraft(github, ours, false), pull.isDraft]).toEqual([{ head: pull.head }, false]);
  await setDraft(github, ours, true);
  expect(await read()).toMatchObject({ isDraft: true, draftToggles: 2 });
});
