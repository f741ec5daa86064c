import { expect, test } from 'vitest';
import { bash, call, result, together, withTokens, write } from '../../../demo/model/moves.ts';
import { blocksOf, commentsOf, partOf, ticketOf } from '../../../demo/script/reading.ts';
import { eventually } from '../../support/night.ts';
import { night } from './night.ts';
import { oursOn, turnsOf } from './reading.ts';

const says = (answer: string, more = {}) => result({ answer, take: false, summary: 'Nothing yet.', ...more });

test('the desk is one session that only reads, answers in order, outlives a restart and hands on a summary', async () => {
  const LINES = {
    'Where is money formatted, @orchestrator?': [
      together(call('Read', { file_path: 'src/money.js' }), write('a.txt', 'a'), bash('git rm -q src/money.js')),
      says('In src/money.js.'),
    ],
    '@Orchestrator, and the cart?': [says('In src/cart.js.')],
    '@orchestrator tell me all': [
      withTokens(says('That was long.', { summary: 'Money is in cents.' }), { input: 60_000, output: 10 }),
    ],
    '@orchestrator still there?': [says('Yes.')],
  };
  const [first, second, long, last] = Object.keys(LINES);
  const stage = await night({ settings: { LO_DESK_TOKENS: '50000' }, lines: (turn) => LINES[commentsOf(turn)[0]] });
  const { linear, model, teammate, owner, cli } = stage;
  const [one, other] = ['Prices', 'Baskets'].map((title) => stage.ticket(title, { assignee: teammate.linear }));
  await stage.start();
  const question = linear.addComment(one, teammate.linear, first, { createdAt: Date.now() - 1 });
  // The API key is this person's own.
  linear.addComment(other, owner.linear, second);
  await eventually(() => oursOn(other).length === 1);
  await cli('stop');
  linear.addComment(one, teammate.linear, long, { parent: question, createdAt: Date.now() - 1 });
  linear.addComment(other, teammate.linear, last);
  await stage.start();
  await eventually(() => oursOn(other).length === 2);

  const turns = turnsOf(model);
  expect(turns.flatMap(commentsOf)).toEqual([first, second, long, last]);
  expect(turns.map(({ sessionId }) => sessionId === turns[0].sessionId)).toEqual([true, true, true, false]);
  expect(turns[2].text).toContain('Where is money formatted');
  expect(blocksOf(turns[3], 'your-earlier-summary')).toEqual(['Money is in cents.']);
  expect(model.turns[1].calls.map(({ isError }) => isError)).toEqual([false, true, true]);
  expect(oursOn(one).map(({ parent }) => parent)).toEqual([question, question]);
  expect(oursOn(other).map(({ body }) => body)).toEqual(['🌙 Robin: In src/cart.js.', '🌙 Sam: Yes.']);
  expect(question.reactions).toHaveLength(1);
});

test("the trigger word calls it to anyone's ticket in its teams, for full members, and a request is worked once", async () => {
  const stage = await night({
    lines: (turn) =>
      partOf(turn) === 'desk' ? says('Here I am.', { take: ticketOf(turn).title === 'Labelled' }) : undefined,
  });
  const { github, linear, model, teammate } = stage;
  const [design, sales] = ['DES', 'SAL'].map((key) => linear.addTeam({ key, name: key }));
  const guest = linear.addUser({ name: 'Gus', guest: true });
  stage.configure({ LO_TRIGGER: '@owl', LO_TEAM_KEYS: 'DES' });
  await stage.start();
  const ticket = (title: string, more = {}) =>
    stage.ticket(title, { assignee: teammate.linear, state: 'Backlog', ...more });
  const unheard = [
    ticket('Feed the @owls'),
    ticket('@owl in another team', { team: sales }),
    ticket('@owl from a guest', { creator: guest }),
    ticket('Strangers comment here'),
  ];
  linear.addComment(unheard[3], guest, '@owl, a guest asks');
  linear.addComment(unheard[3], null, '@owl, an integration asks', { bot: true });
  linear.addComment(unheard[3], null, '@owl, a customer asks', { external: true });
  linear.addComment(unheard[3], teammate.linear, '@orchestrator is no longer the word');
  const asked = [ticket('@OWL, is this in a title?'), ticket('Described', { description: 'Is it, @owl?' })];
  const labelled = ticket('Labelled', { team: design, labels: ['owl'] });
  await stage.ready(labelled);
  // An edit to a ticket that still has its label is no new request.
  linear.updateIssue(labelled, { priority: 1 });
  await stage.atRest();

  expect(asked.flatMap(oursOn).map(({ body }) => body)).toEqual(['🌙 Sam: Here I am.', '🌙 Sam: Here I am.']);
  expect(oursOn(labelled).map(({ body }) => body)).toEqual([
    expect.stringContaining('Taken.'),
    expect.stringContaining('Ready for review'),
  ]);
  expect([github.pulls.length, labelled.state.name, labelled.assignee?.name]).toEqual([1, 'In Review', 'Sam']);
  expect(unheard.flatMap(oursOn)).toEqual([]);
  expect(turnsOf(model, 'desk')).toHaveLength(3);

  // With all of that on the board, an idle probe is still one request to each service.
  await eventually(() => github.requests.slice(-3).every(({ name }) => name === 'Probe'));
  for (const { requests } of [github, linear]) requests.length = 0;
  await eventually(() => github.requests.length >= 4);
  expect([...github.requests, ...linear.requests].filter(({ name }) => name !== 'Probe')).toEqual([]);
  expect(linear.requests.length).toBeLessThanOrEqual(github.requests.length + 1);
});

test('LO_ANSWER=all answers whatever those in LO_LINEAR_USERS say, and `off` nothing', async () => {
  const stage = await night({
    settings: { LO_ANSWER: 'all', LO_LINEAR_USERS: 'sam' },
    lines(turn) {
      // Its author deletes it while the desk thinks.
      if (commentsOf(turn)[0] === 'Oops') deleteComment();
      return says('Good idea.', { take: true });
    },
  });
  const { github, linear, model, teammate, owner, json } = stage;
  const issue = stage.ticket('Prices', { assignee: teammate.linear });
  await stage.start();
  linear.addComment(issue, owner.linear, '@orchestrator, I am not on the list');
  const regretted = linear.addComment(issue, teammate.linear, 'Oops', { createdAt: Date.now() - 1 });
  const overheard = linear.addComment(issue, teammate.linear, 'Someone should fix this.');
  function deleteComment() {
    for (const list of [issue.comments, linear.workspace.comments]) list.splice(list.indexOf(regretted), 1);
  }
  await eventually(() => oursOn(issue).length > 0);
  await stage.atRest();
  await stage.cli('stop');

  // The deleted comment held up nothing, and the trigger word in our own answer started nothing.
  expect(turnsOf(model).flatMap(commentsOf)).toEqual(['Oops', 'Someone should fix this.']);
  expect(oursOn(issue)).toMatchObject([{ parent: { id: overheard.id } }]);
  expect(oursOn(issue)[0].body).toContain('To have me work on it, ask with `@orchestrator`');
  expect([github.pulls, issue.state.name]).toEqual([[], 'Todo']);

  stage.configure({ LO_ANSWER: 'off' });
  linear.addComment(issue, teammate.linear, '@orchestrator?');
  expect((await json('tick')).actions).toEqual([]);
});
