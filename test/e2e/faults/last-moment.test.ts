// What a person does between a decision and the write that follows from it.
import { describe, expect, test } from 'vitest';
import type { Issue } from '../../../demo/linear/index.ts';
import { blocked } from '../../../demo/script/results.ts';
import type { Logged } from '../../../demo/server.ts';
import { eventually, marksOn, type Night, night } from '../../support/night.ts';
import { select, withDatabase } from '../../support/sql.ts';
import { reviewedDraft } from './drafts.ts';

const isClaimed = (issue: Issue) => issue.state.name === 'In Progress';

describe.each([
  ['moved to another column', () => ({ state: 'Backlog' }), ['Backlog', 'Robin']],
  ['given to someone else', ({ teammate }: Night) => ({ assignee: teammate.linear }), ['In Progress', 'Sam']],
])('a ticket that is %s is let go', (_, change, columnAndAssignee) => {
  const shortNight = () => night({ lines: () => blocked('This ticket should not have been worked.') });
  const intervene = (stage: Night, issue: Issue) =>
    stage.linear.updateIssue(issue, change(stage), stage.teammate.linear);

  async function expectLetGo(stage: Night, issue: Issue) {
    await stage.start();
    await stage.atRest();
    expect({
      pulls: stage.github.pulls.length,
      turns: stage.model.turns.length,
      ticket: [issue.state.name, issue.assignee?.name],
    }).toEqual({ pulls: 0, turns: 0, ticket: columnAndAssignee });
  }

  test('just after the claim', async () => {
    const stage = await shortNight();
    const { github, linear } = stage;
    const issue = stage.ticket('Write a note');
    github.fault = linear.fault = () => {
      if (!isClaimed(issue)) return undefined;
      github.fault = linear.fault = () => undefined;
      return void intervene(stage, issue);
    };
    await expectLetGo(stage, issue);
  });

  test('after a job that claimed it and got no further', async () => {
    const stage = await shortNight();
    const { github, stateDir } = stage;
    const issue = stage.ticket('Write a note');
    github.fault = ({ name }) => (isClaimed(issue) && name.startsWith('git ') ? 'outage' : undefined);
    await stage.json('tick');
    await eventually(() => select(stateDir, 'SELECT id FROM jobs WHERE ended_at IS NOT NULL').length > 0);
    expect([isClaimed(issue), github.pulls]).toEqual([true, []]);

    github.fault = () => undefined;
    intervene(stage, issue);
    await expectLetGo(stage, issue);
  });
});

describe.each([
  ['has a pull request', (stage: Night) => reviewedDraft(stage, { findings: 1 }).issue],
  ['has no pull request', (stage: Night) => stage.ticket('Write a note')],
])('a ticket that %s and has used up its attempts stays paused', (_, seed) => {
  async function pauseDuringTick(isTheMoment: (request: Logged) => boolean) {
    const stage = await night();
    const { github, linear, stateDir, json } = stage;
    const issue = seed(stage);
    // This creates the store.
    await json('token', 'create');
    const record = JSON.stringify({ failures: 3, lastError: 'it made no commit', lastEndedAt: Date.now() });
    withDatabase(stateDir, (db) => db.prepare('INSERT INTO records (key, record) VALUES (?, ?)').run(issue.id, record));
    expect((await json('gate')).chores).toContainEqual(expect.objectContaining({ kind: 'park' }));

    let paused: { exitCode?: number } | undefined;
    github.fault = linear.fault = async (request) => {
      if (!isTheMoment(request)) return undefined;
      github.fault = linear.fault = () => undefined;
      paused = await stage.cli('pause', issue.identifier);
      return undefined;
    };
    await stage.cli('tick');
    expect(paused).toMatchObject({ exitCode: 0 });
    expect(await json('why', issue.identifier)).toMatchObject({ stage: 'stopped', hold: 'paused' });
    return { stage, issue };
  }

  test('if the pause comes during the probe', async () => {
    const { stage, issue } = await pauseDuringTick(({ name }) => name.includes('Probe'));
    expect([stage.pullsOf(issue).flatMap(marksOn).includes('parked'), issue.comments]).toEqual([false, []]);
  });

  test('if the pause comes while the parking comment is posted', async () => {
    await pauseDuringTick(({ writes, name }) => writes && /comment/i.test(name));
  });
});
