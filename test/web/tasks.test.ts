import { expect, test } from 'vitest';
import type { Pull } from '../../lib/domain/pull.ts';
import type { RunningJob } from '../../lib/domain/world.ts';
import { savedReadings } from '../../lib/jobs/readings.ts';
import { lastProbe } from '../../lib/loop/last-probe.ts';
import { followUp, listTasks, startTask } from '../../lib/loop/tasks.ts';
import { worldOf } from '../../lib/loop/world.ts';
import { plan } from '../../lib/plan/plan.ts';
import { Store } from '../../lib/store/store.ts';
import { markTaken, taskTickets } from '../../lib/store/tasks.ts';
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
  savedReadings.write(store, { github: { pulls: [] } } as any);
  lastProbe.write(store, { at: Date.now(), unreadable: null } as any);
  followUp(store, key, 'Before it is taken');
  markTaken(store, key);
  expect(() => followUp(store, key, 'Weeks after its merge')).toThrow('Start a new task');
  expect(listTasks(store)[0]!.messages).toHaveLength(2);
  store.close();
});

test('a task is one line of the board while it is taken, and after its merge', () => {
  const store = Store.open(scratch());
  const key = startTask(store, 'Add a footer');
  markTaken(store, key);
  const { machine, local, policy } = world();
  function stages(pulls: Pull[], running: RunningJob[]) {
    const here = { machine, local: { ...local, running }, tasks: taskTickets(store), chat: [] };
    return plan(worldOf(here, { github: { pulls } } as any, policy, null)).items.map(({ stage }) => stage);
  }
  const job = { key, label: key, pr: null, kind: 'author' } as const;
  expect(stages([], [{ id: 'a', job, startedAt: 0, rssBytes: 0, stopping: false }])).toEqual(['working']);
  expect(stages([draft({ state: 'merged', origin: { key, label: key, assignee: null, since: 0 } })], [])).toEqual([
    'merged',
  ]);
  store.close();
});
