import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Move } from '../../../demo/model/index.ts';
import { promptTooLong, say } from '../../../demo/model/moves.ts';
import { partOf } from '../../../demo/script/reading.ts';
import { blocked, done } from '../../../demo/script/results.ts';
import { layoutOf } from '../../../lib/config/layout.ts';
import { folderOf } from '../../../lib/plan/housekeeping.ts';
import { eventually, marksOn, night } from '../../support/night.ts';
import { seedPull } from '../../support/seed.ts';
import { alertsOf, gateOf, KEEP_ALERTS, kill, sessionsOf, turnsOf } from './processes.ts';

test('an agent that keeps failing is parked once, across a restart, and a comment gives it a fresh start', async () => {
  let author: Move | undefined = say('All done!');
  const stage = await night({
    lines: (turn) => (partOf(turn) === 'author' ? author : undefined),
    settings: KEEP_ALERTS,
  });
  const { ticket, start, opened, atRest, cli, json, log, github, teammate, shell } = stage;
  const issue = ticket('Write a note');
  const attempts = () => log().match(/the author job failed.*/g) ?? [];
  await start();
  const pull = await opened(issue);
  await eventually(() => log().includes('ENG-1 #1: write the change'));
  await kill(gateOf(stage));
  author = done('Done, without a commit.');
  await start();
  await eventually(() => marksOn(pull).includes('parked'));
  await atRest();
  expect(attempts()).toHaveLength(3);
  expect(attempts()[0]).toContain('The agent ended without a result');
  expect(marksOn(pull)).toEqual(['parked']);
  expect((await cli('why', '1')).stdout).toMatch(/^parked: 3 attempts .* the branch changes no file/m);

  // Its session is gone, so the answer comes from one fresh session, which goes on to ask a question.
  const [lost] = sessionsOf(turnsOf(stage));
  rmSync(join(shell.HOME!, '.claude', 'projects'), { recursive: true });
  author = blocked('Which key may I use?');
  github.comment(pull, teammate.github, 'Try again.');
  await eventually(() => marksOn(pull).includes('blocked'));
  await atRest();
  expect([...sessionsOf(turnsOf(stage))]).toEqual([lost, expect.any(String)]);
  expect(pull.body).toContain('Which key may I use?');
  expect((await json('status')).agents).toEqual([]);

  // That one grows too long, and is replaced once too.
  const full = turnsOf(stage).at(-1)!.sessionId;
  const { script } = stage.model;
  stage.model.script = (turn) => (turn.sessionId === full ? promptTooLong() : script(turn));
  author = undefined;
  github.comment(pull, teammate.github, 'Use none.');
  await eventually(() => marksOn(pull).includes('work'));
  expect(sessionsOf([...turnsOf(stage, 'author'), ...turnsOf(stage, 'reply')]).size).toBe(3);
  expect(marksOn(pull).slice(0, 5)).toEqual(['parked', 'answer', 'blocked', 'answer', 'work']);
  expect(
    alertsOf(stage)
      .map(({ event }) => event)
      .slice(0, 2),
  ).toEqual(['parked', 'blocked']);
});

test('a ticket whose every job throws, and an alert command that fails, stop nothing else', async () => {
  const stage = await night({ settings: { LO_NOTIFY_COMMAND: 'echo no mail today >&2; exit 3' } });
  const { start, stateDir, log, atRest } = stage;
  const broken = seedPull(stage, 'Has no room', { state: 'written' }).pull;
  const sound = seedPull(stage, 'Is reviewed', { state: 'reviewed' }).pull;
  const { worktrees } = layoutOf(stateDir);
  mkdirSync(worktrees, { recursive: true });
  writeFileSync(join(worktrees, folderOf(broken.branch)), 'A file where the worktree should go');
  await start();
  await eventually(() => marksOn(broken).includes('parked'));
  await atRest();

  expect(sound.isDraft).toBe(false);
  expect(log().match(/LO_NOTIFY_COMMAND failed \(exit code 3\): no mail today/g)).toHaveLength(2);
  expect(stage.model.turns).toEqual([]);
});
