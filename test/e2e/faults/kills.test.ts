import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bash } from '../../../demo/model/moves.ts';
import { partOf } from '../../../demo/script/reading.ts';
import { commit, done } from '../../../demo/script/results.ts';
import type { Logged } from '../../../demo/server.ts';
import { isAlive } from '../../../lib/machine/identity.ts';
import { storeFile } from '../../../lib/store/store.ts';
import { eventually, marksOn, night } from '../../support/night.ts';
import {
  alertsOf,
  gateOf,
  KEEP_ALERTS,
  kill,
  noted,
  notePid,
  release,
  script,
  turnsOf,
  WAIT,
  workersOf,
  writesTo,
} from './processes.ts';

test('killed after each kind of write, it makes none twice, and pays for no finished turn again', async () => {
  const stage = await night();
  const { github, linear, teammate, ticket, start, ready, atRest } = stage;
  const worker = () => workersOf(stage);
  const gate = () => [gateOf(stage)];
  const kills = [
    { after: 'the claim', write: /^updateIssue$/, victims: worker },
    { after: 'the pull request', write: /^POST .*\/pulls$/, victims: () => [...gate(), ...worker()] },
    { after: 'the push', write: /^git push$/, victims: worker },
    { after: "the author's comment", write: /^POST .*\/comments$/, victims: worker },
    { after: 'the review', write: /^POST .*\/comments$/, victims: worker },
    { after: 'announcing the promotion', write: /^POST .*\/comments$/, victims: gate },
    { after: 'the answer', write: /^POST .*\/comments$/, victims: worker },
  ];
  // The write is carried out once its sender is dead.
  github.fault = linear.fault = async ({ name, writes }: Logged) => {
    if (writes && kills[0]?.write.test(name)) await kill(...kills.shift()!.victims());
    return undefined;
  };
  const issue = ticket('Write a note');
  for (const _gate of ['first', 'second']) {
    await start();
    await eventually(() => !gateOf(stage));
  }
  await start();
  const pull = await ready(issue);
  github.comment(pull, teammate.github, 'Why so?');
  await eventually(() => kills.length === 0);
  await atRest();

  expect(github.pulls).toEqual([pull]);
  expect(marksOn(pull)).toEqual(['work', 'review', 'ready', 'answer']);
  expect(turnsOf(stage).map(partOf)).toEqual(['author', 'review', 'reply']);
  expect(issue.state.name).toBe('In Review');
  expect(issue.attachments.map(({ title }) => title)).toEqual(['Pull request #1']);
});

test('a job outlives its CLI, the gate, the store and its worker, and nothing that it started outlives it', async () => {
  const stubborn = `(trap '' TERM; nohup sleep 600 >/dev/null 2>&1 & ${notePid('stray', '$!')})`;
  const work = `echo begun >> draft.txt; ${notePid('claude', '$PPID')}; [ $(wc -l < draft.txt) = 2 ] && ${stubborn}`;
  const description = { problem: 'None.', solution: 'A draft.', testing: 'None.' };
  const moves = [bash(`${work}; ${WAIT}`), commit('Keep the draft'), done('Done.', { description })];
  const stage = await night({
    lines: (turn) => (partOf(turn) === 'author' ? moves : undefined),
    settings: { ...KEEP_ALERTS, LO_POLL_SECONDS: '1' },
  });
  const { github, linear, stateDir, shell, dir, ticket, start, json, ready, atRest, log } = stage;
  for (const name of ['systemd-inhibit', 'caffeinate']) script(stage, name, `${notePid('awake', '$$')}; exec cat`);
  shell.PATH = `${dir}:${shell.PATH}`;
  const issue = ticket('Write a draft');
  await start();

  await noted(stage, 'waiting');
  await kill(await noted(stage, 'claude'));
  await noted(stage, 'waiting', 2);
  const [first, second] = turnsOf(stage);
  expect(second!.sessionId).toBe(first!.sessionId);
  const workers = workersOf(stage);
  const started = await Promise.all([noted(stage, 'claude', 2), noted(stage, 'stray'), noted(stage, 'awake', 2)]);

  await kill(gateOf(stage));
  const { pid, jobs } = await start();
  expect(jobs).toEqual([]);
  expect(await start()).toEqual({ started: false, pid, overdue: null });
  expect((await json('tick')).actions).toEqual([]);

  rmSync(storeFile(stateDir));
  await eventually(() => gateOf(stage)?.pid === pid && workersOf(stage).length > 0);
  expect(workersOf(stage)).toEqual(workers);
  expect(started.every(isAlive)).toBe(true);

  await kill(...workers);
  await noted(stage, 'waiting', 3);
  expect(started.filter(isAlive)).toEqual([]);
  expect(log()).toContain('ENG-1 #1: the author job ended early: its worker died');
  release(stage);
  const pull = await ready(issue);
  expect(github.readFile(pull.head, 'draft.txt')).toBe('begun\n'.repeat(3));

  // With no memory, and the ticket dragged back to Todo, there is still nothing to do again.
  await atRest();
  const writes = writesTo(stage).length;
  rmSync(storeFile(stateDir));
  linear.updateIssue(issue, { state: 'Todo' });
  await atRest();
  expect(writesTo(stage)).toHaveLength(writes);
  expect(marksOn(pull)).toEqual(['work', 'review', 'ready']);
  expect(alertsOf(stage)).toHaveLength(1);
});

test('with the gate and the worker both dead, `stop --now` still ends what the job started', async () => {
  const stage = await night({ settings: { LO_SETUP_COMMAND: WAIT } });
  stage.ticket('Write a note');
  await stage.cli('tick');
  const orphan = await noted(stage, 'waiting');
  await kill(...workersOf(stage));
  expect(isAlive(orphan)).toBe(true);

  await stage.cli('stop', '--now');
  expect(isAlive(orphan)).toBe(false);
});
