import { expect, test } from 'vitest';
import type { Pull } from '../../lib/domain/pull.ts';
import { rememberedWorlds } from '../../lib/loop/observe.ts';
import { followUp, listTasks, startTask } from '../../lib/loop/tasks.ts';
import { plan } from '../../lib/plan/plan.ts';
import { savedGitHub } from '../../lib/runners/readings.ts';
import { lastProbe } from '../../lib/store/facts.ts';
import { beginJob, endJob } from '../../lib/store/jobs.ts';
import { thisProcess } from '../../lib/store/locks.ts';
import { Store } from '../../lib/store/store.ts';
import { markTaken } from '../../lib/store/tasks.ts';
import { draft, world } from '../plan/worlds.ts';
import { eventually } from '../support/night.ts';
import { scratch } from '../support/scratch.ts';
import { NO_LINEAR, viewNight } from './view.ts';

test('a task waits for the gate, and a follow-up before its pull request lifts a cancel and reaches the agent', async () => {
  const prompts: string[] = [];
  const n = await viewNight({
    settings: NO_LINEAR,
    lines: (turn) => new Promise(() => prompts.push(turn.prompt)),
  });
  const { key, message } = await n.json('task', 'Add', 'a `$(footer)`');
  expect(message).toContain('The gate is not running');
  expect(await n.cli('task', '--to', 'TASK-0', 'Hello')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(key),
  });

  await n.json('cancel', key);
  const { stdout } = await n.cli('start');
  expect(stdout).toContain('GitHub alone');
  expect(stdout).toContain('started no agent');
  await n.json('task', '--to', key.toLowerCase(), 'Make it green.');
  const prompt = await eventually(() => prompts[0]);
  expect(prompt).toContain('Add a `$(footer)`');
  expect(prompt).toContain('Make it green.');
  expect((await n.json('status')).items).toMatchObject([{ key, stage: 'working' }]);
});

test('a follow-up that nothing would ever read is refused', () => {
  const store = Store.open(scratch());
  const key = startTask(store, 'Add a footer');
  savedGitHub.write(store, { reading: { pulls: [] } } as any);
  lastProbe.write(store, { at: Date.now(), unreadable: null } as any);
  followUp(store, key, 'Before it is taken');
  markTaken(store, key);
  expect(() => followUp(store, key, 'Weeks after its merge')).toThrow('Start a new task');
  expect(listTasks({}, store)[0]!.messages).toHaveLength(2);
  store.close();
});

test('a task is one line of the board while it is taken, and after its merge', async () => {
  const stateDir = scratch();
  const store = Store.open(stateDir);
  const key = startTask(store, 'Add a footer');
  markTaken(store, key);
  lastProbe.write(store, {
    at: 0,
    pid: 0,
    unreadable: null,
    repositories: [{ policy: world().policy, unreadable: null }],
  });
  async function stages(pulls: Pull[]) {
    savedGitHub.write(store, { reading: { pulls } });
    return plan(...(await rememberedWorlds({ stateDir, settings: {}, repositories: [] }, store))).items.map(
      ({ stage }) => stage,
    );
  }
  const order = { id: 'a', job: { key, label: key, pr: null, kind: 'author' } };
  beginJob(store, order, thisProcess);
  expect(await stages([])).toEqual(['working']);
  endJob(store, order, 'done', null);
  const origin = { key, label: key, assignee: null, since: 0 };
  expect(await stages([draft({ state: 'merged', origin })])).toEqual(['merged']);
  store.close();
});
