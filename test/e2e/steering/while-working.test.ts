import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, steps } from '../../../demo/model/moves.ts';
import { partOf } from '../../../demo/script/reading.ts';
import { commit, done } from '../../../demo/script/results.ts';
import { eventually, marksOn } from '../../support/night.ts';
import { seedPull } from '../../support/seed.ts';
import { night } from './night.ts';
import { answersIn, oursOn, turnsOf } from './reading.ts';

const BUSY = 'sleep 1';
const DESCRIPTION = { problem: 'No note.', solution: 'A note.', testing: 'None.' };

test("comments reach the running agent, are answered by the ticket's own session, and hold up promotion", async () => {
  const stage = await night({
    lines(turn) {
      if (partOf(turn) === 'review') github.comment(pull, teammate.github, 'One more question.');
      if (partOf(turn) !== 'author') return;
      // It keeps working until it has heard both people, and then does as they said.
      if (turn.handedIn.length < 2) return bash(BUSY);
      const calls = turn.calls.filter(({ input }) => input.command !== BUSY);
      return steps({ ...turn, calls }, [
        bash(
          `echo '${turn.handedIn
            .join()
            .match(/USE \w+/g)
            ?.sort()}' > heard.txt`,
        ),
        commit('Do as told'),
        done('Changed course.', { description: DESCRIPTION }),
      ]);
    },
  });
  const { github, linear, model, teammate } = stage;
  const issue = stage.ticket('Write a note');
  await stage.start();
  const pull = await stage.opened(issue);
  await eventually(() => model.turns.length > 0);
  github.comment(pull, teammate.github, 'Stop, wrong approach: USE YAML');
  const onTicket = linear.addComment(issue, teammate.linear, 'And USE TABS');
  await stage.ready(issue);

  expect(github.readFile(pull.head, 'heard.txt')?.trim()).toBe('USE TABS,USE YAML');
  expect(marksOn(pull)).toEqual(['work', 'answer', 'review', 'answer', 'ready']);
  await eventually(() => oursOn(issue).length > 1);
  expect(oursOn(issue)).toMatchObject([
    { parent: { id: onTicket.id } },
    { body: expect.stringContaining(`/pull/${pull.number}`) },
  ]);

  // The worktree goes with the merge. The session does not.
  github.merge(pull, teammate.github, 'squash');
  await eventually(() => stage.log().includes('remove the worktree'));
  github.comment(pull, teammate.github, 'Why tabs?');
  await eventually(() => answersIn(pull.comments).length === 3);
  const [author] = turnsOf(model, 'author');
  expect(turnsOf(model, 'reply').map(({ sessionId }) => sessionId)).toEqual(Array(3).fill(author.sessionId));
});

test('closing the pull request, cancelling the ticket or giving it away stops the agent and keeps its work', async () => {
  const stage = await night({
    lines: (turn) => (partOf(turn) === 'author' ? bash('echo half done > draft.txt && sleep 600') : undefined),
  });
  const { github, linear, model, teammate, json } = stage;
  const all = ['Closed', 'Cancelled', 'Given away'].map((title) => seedPull(stage, title, { state: 'opened' }));
  const [closed, cancelled, givenAway] = all;
  const worktrees = join(stage.stateDir, 'worktrees');
  const drafts = () => readdirSync(worktrees).filter((name) => existsSync(join(worktrees, name, 'draft.txt')));
  await stage.start();
  await eventually(() => model.turns.length === 3 && drafts().length === 3);

  github.closePull(closed.pull, teammate.github);
  linear.updateIssue(cancelled.issue, { state: 'Canceled' });
  linear.updateIssue(givenAway.issue, { assignee: teammate.linear });
  await stage.atRest();

  const { agents, items, keptWorktrees } = await json('status');
  expect(agents).toEqual([]);
  expect(items.map(({ reason }) => reason)).toEqual([
    'the pull request was closed',
    'the ticket is in Canceled',
    'the ticket was given to Sam',
  ]);
  expect(keptWorktrees.map((dir) => existsSync(join(dir, 'draft.txt')))).toEqual([true, true, true]);
  expect(all.flatMap(({ pull }) => marksOn(pull))).toEqual([]);

  // What its new owner says on the ticket is not said to us, even once they have merged our branch.
  const aSecondAgo = { createdAt: Date.now() - 1_000 };
  linear.addComment(givenAway.issue, teammate.linear, 'Note to self: rewrite all of this.', aSecondAgo);
  github.setDraft(givenAway.pull, teammate.github, false);
  github.merge(givenAway.pull, teammate.github);
  await stage.atRest();
  expect(turnsOf(model).map(partOf)).toEqual(['author', 'author', 'author']);
});
