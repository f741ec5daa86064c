// What the real Linear does that a simple board would not.
import { expect, test } from 'vitest';
import { labelledModel } from '../../lib/jobs/shared/agent-turn.ts';
import { commentText } from '../../lib/jobs/shared/prompts.ts';
import { fixture } from './fixture.ts';

test.each(['model:sonnet', 'model/sonnet', 'Model:sonnet'])(
  '%s, typed in the label picker, names the model',
  async (typed) => {
    const { ticket, tracker } = await fixture();
    const issue = ticket('a', { labels: ['Bug', typed] });
    expect(issue.labels[1]).toMatchObject({ name: 'sonnet', parent: { groupType: 'singleSelect' } });
    expect(labelledModel(await tracker.read(issue.id))).toBe('sonnet');
  },
);

test('a label with the colon in its own name names the model too, and another group does not', async () => {
  const { ticket, tracker } = await fixture();
  const [flat, poem] = [ticket('a', { labels: ['x'] }), ticket('b', { labels: ['form:sonnet'] })];
  flat.labels[0]!.name = 'model:haiku';
  expect(labelledModel(await tracker.read(flat.id))).toBe('haiku');
  expect(labelledModel(await tracker.read(poem.id))).toBeUndefined();
});

test('a thread on selected text is heard by the probe and by jobs, quoted in the prompt, and answered in place', async () => {
  const { site, ticket, tracker, probe, requests, bob } = await fixture();
  const issue = ticket('a', { description: 'Open at nine.\nClose at five.' });
  const first = site.addComment(issue, bob, 'Make it ten', { quotedText: 'at nine' });
  site.addComment(issue, bob, 'Or eleven', { parent: first });
  const scope = { allKeys: [issue.id] };

  const heard = (await probe(scope)).unanswered.toSorted((a, b) => a.body.localeCompare(b.body));
  expect(heard).toMatchObject(['Make it ten', 'Or eleven'].map((body) => ({ body, key: issue.id, label: 'ENG-1' })));
  expect((await tracker.read(issue.id))!.unanswered).toEqual(expect.arrayContaining(heard));
  for (const comment of heard) {
    expect(commentText(comment)).toContain(`  > at nine\n  ${comment.body}`);
    await tracker.answer(comment, 'Done');
  }

  expect(issue.comments.slice(2).map(({ parent }) => parent)).toEqual([first, first]);
  expect((await probe(scope)).unanswered).toEqual([]);
  expect(requests()).toEqual(['Probe']);
  expect((await tracker.read(issue.id))!.unanswered).toEqual([]);
});

test('on selected text, the desk hears the trigger word in the comment, and not in the selection', async () => {
  const { site, ticket, unanswered, otherTeam, bob } = await fixture();
  site.addComment(ticket('a'), bob, '@orchestrator why?', { quotedText: 'nine' });
  site.addComment(ticket('b'), bob, 'Who is that?', { quotedText: '@orchestrator' });
  site.addComment(ticket('c', { team: otherTeam }), bob, '@orchestrator not ours', { quotedText: 'nine' });
  expect(await unanswered()).toEqual(['@orchestrator why?']);
});

test.each(['internal error', 'lock timeout'] as const)('"%s" passes, and the write is made once', async (type) => {
  const { site, ticket, tracker, bob } = await fixture();
  const issue = ticket('a');
  const asked = site.addComment(issue, bob, 'Why?');
  const [comment] = (await tracker.read(issue.id))!.unanswered;

  site.declines = () => type;
  await expect(tracker.move(issue.id, 'working')).rejects.toMatchObject({ kind: 'temporary' });
  let writes = 0;
  site.declines = () => writes++ % 2 === 0 && type;
  await tracker.react(comment!);
  await tracker.answer(comment!, 'Because');
  expect([asked.reactions.length, issue.comments.length, writes]).toEqual([1, 2, 4]);
});

test('a reaction that the key may not make is a refusal, and one that is there already is none', async () => {
  const { site, ticket, tracker } = await fixture();
  const issue = ticket('@orchestrator why?');
  const [comment] = (await tracker.read(issue.id))!.unanswered;
  site.declines = () => 'forbidden';
  await expect(tracker.react(comment!)).rejects.toMatchObject({ kind: 'refused' });
  site.declines = () => false;
  for (const _ of [1, 2]) await tracker.react(comment!);
  expect(issue.reactions).toHaveLength(1);
});
