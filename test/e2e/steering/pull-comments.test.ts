import { expect, test } from 'vitest';
import { commentsOf, partOf } from '../../../demo/script/reading.ts';
import { answered } from '../../../demo/script/results.ts';
import { eventually, marksOn } from '../../support/night.ts';
import { seedMark, seedPull } from '../../support/seed.ts';
import { night } from './night.ts';
import { answersIn, oursOn, turnsOf } from './reading.ts';

test('every kind of comment is seen with no slot free, then answered first, by name, where it was made', async () => {
  const stage = await night({
    settings: { LO_RAM_PER_AGENT: '100000' },
    lines: (turn) =>
      answered(...commentsOf(turn).map((text) => ({ answer: `Re ${/\w+$/.exec(text)}.`, action: 'none' }))),
  });
  const { github, linear, model, teammate, owner, outsider, cli, json } = stage;
  const waiting = stage.ticket('An urgent ticket', { priority: 1 });
  const { pull, issue, file } = seedPull(stage, 'Write a note');
  const onPull = [
    github.comment(pull, teammate.github, 'In the conversation'),
    github.comment(pull, owner.github, "With the token's own login"),
    github.comment(pull, teammate.github, `${'A long log '.padEnd(9_996, '.')}kept BEYOND THE LIMIT`),
    github.review(pull, teammate.github, { body: 'In a review' }),
    github.lineComment(pull, teammate.github, 'On a line', { path: file, line: 1 }),
  ];
  const onTicket = linear.addComment(issue, teammate.linear, 'On the ticket');
  const ignored = [
    github.comment(pull, outsider, 'FROM A STRANGER'),
    github.comment(pull, github.addUser({ login: 'linear', bot: true, permission: 'write' }), 'FROM A BOT'),
  ];
  github.review(pull, teammate.github, { state: 'APPROVED' });

  await json('tick');
  expect([...onPull, onTicket].map(({ reactions }) => reactions.length)).toEqual([1, 1, 1, 1, 1, 1]);
  expect(ignored.flatMap(({ reactions }) => reactions)).toEqual([]);
  expect(model.turns).toEqual([]);
  const why = (await cli('why', issue.identifier)).stdout;
  expect(why).toContain('waiting to answer 6 comments: no memory for another agent');
  expect(why).toContain('A comment by passer-by was skipped: no write access.');

  stage.configure({ LO_RAM_PER_AGENT: '0.1', LO_MAX_AGENTS: '1' });
  await json('tick');
  await eventually(() => oursOn(issue).length > 0 && answersIn([...pull.comments, ...pull.lineComments]).length === 5);
  expect(answersIn(pull.comments)).toEqual([
    '> In the conversation\n\n@sam: Re conversation.',
    "> With the token's own login\n\n@robin: Re login.",
    expect.stringMatching(
      /^> A long log \.+…\n\n@sam: Re kept\.\n\n_Your comment was too long: .* 10,000 characters\._$/,
    ),
    '> In a review\n\n@sam: Re review.',
  ]);
  expect(answersIn(pull.lineComments.filter(({ replyTo }) => replyTo === onPull[4]))).toEqual(['@sam: Re line.']);
  expect(oursOn(issue)).toMatchObject([{ body: '🌙 Sam: Re ticket.', parent: { id: onTicket.id } }]);
  expect(turnsOf(model)).toHaveLength(1);
  expect(model.turns[0].text).not.toMatch(/FROM A STRANGER|FROM A BOT|BEYOND THE LIMIT/);
  expect(pull.isDraft).toBe(false);
  expect(waiting.state.name).toBe('Todo');
});

test('a requested change, or the label "invalid", is reworked, reviewed and promoted again', async () => {
  const stage = await night({
    lines(turn) {
      if (partOf(turn) !== 'reply' || !turn.prompt.includes('Rename it')) return;
      return answered({ answer: 'I will rename it.', action: 'both', items: [1] });
    },
  });
  const { github, linear, model, teammate } = stage;
  const asked = seedPull(stage, 'Write a note', { suggestions: ['Date each note.'] });
  const labelled = seedPull(stage, 'Write another');
  stage.configure({ LO_MAX_OPEN_PRS: '2' });
  github.comment(asked.pull, teammate.github, 'Rename it, and make a ticket for 1.');
  github.label(labelled.pull, teammate.github, 'invalid');
  await stage.start();
  await eventually(() => [asked, labelled].every(({ pull }) => marksOn(pull).length === 8 && !pull.isDraft));
  await stage.atRest();

  for (const { pull, issue } of [asked, labelled]) {
    expect(marksOn(pull).slice(3)).toEqual(['answer', 'draft', 'work', 'review', 'ready']);
    expect(github.changedFiles(pull)).toContain(`notes/${issue.identifier}.md`);
    expect(pull.body).toContain(`a fresh session approved ${pull.head.slice(0, 7)}`);
    expect(issue.state.name).toBe('In Review');
  }
  expect(labelled.pull.labels).toEqual([]);
  expect(linear.issues.at(-1)?.title).toBe('Date each note.');
  const [reply, rework, review] = turnsOf(model).filter(({ prompt }) => prompt.includes('Rename it'));
  expect(rework.sessionId).toBe(reply.sessionId);
  expect(review.sessionId).not.toBe(reply.sessionId);
});

test('a comment resumes a blocked pull request from its ticket, and a parked one from its conversation', async () => {
  const stage = await night();
  const { github, linear, model, teammate, json } = stage;
  const blocked = seedPull(stage, 'Write a note', { state: 'opened' });
  const parked = seedPull(stage, 'Write another', { state: 'reviewed' });
  seedMark(stage, blocked.pull, { kind: 'blocked' }, '**Blocked.**\n\nIn which language?');
  seedMark(stage, parked.pull, { kind: 'parked' });
  await stage.start();
  await eventually(() => blocked.pull.body.includes('In which language?'));
  expect((await json('status')).items.map(({ stage }) => stage)).toEqual(['blocked', 'parked']);

  linear.addComment(blocked.issue, teammate.linear, 'In Welsh.');
  github.comment(parked.pull, teammate.github, 'Try again.');
  await Promise.all([stage.ready(blocked.issue), stage.ready(parked.issue)]);

  expect(marksOn(blocked.pull)).toEqual(['blocked', 'resumed', 'work', 'review', 'ready']);
  expect(marksOn(parked.pull)).toEqual(['work', 'review', 'parked', 'answer', 'ready']);
  expect(blocked.pull.comments[1].body).toContain('> In Welsh.');
  expect(turnsOf(model, 'author')[0].prompt).toContain('In Welsh.');
  expect(blocked.pull.body).not.toContain('In which language?');
});
