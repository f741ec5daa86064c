import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bash } from '../../../demo/model/moves.ts';
import { layoutOf } from '../../../lib/config/layout.ts';
import { isAlive } from '../../../lib/machine/identity.ts';
import { folderOf } from '../../../lib/plan/housekeeping.ts';
import { eventually, night } from '../../support/night.ts';
import { seedPull } from '../../support/seed.ts';
import { noted, notePid, script, sessionsOf, turnsOf, WAIT, workersOf } from './processes.ts';

test('the operator pauses, cancels, retries and attaches to a ticket, and its session and work last', async () => {
  const stage = await night({
    lines: () => [bash(`echo begun >> draft.txt; ${WAIT}`)],
    settings: { LO_POLL_SECONDS: '1' },
  });
  const { ticket, start, opened, cli, atRest, configure, linear, stateDir, dir } = stage;
  const say = async (...args: string[]) => (await cli(...args)).stdout;
  const issue = ticket('Write a draft');
  await start();
  const worktree = join(layoutOf(stateDir).worktrees, folderOf((await opened(issue)).branch));
  let command = await noted(stage, 'waiting');
  const stopped = () => eventually(() => !isAlive(command) && workersOf(stage).length === 0);

  expect(await say('why', 'eng-1')).toMatch(/^working: .*\nJust now: Bash: echo begun/m);
  expect(await cli('why', 'ENG-99')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('ENG-1') });
  const following = cli('logs', 'ENG-1', '-f');
  onTestFinished(() => void following.kill());
  let followed = '';
  following.stdout.on('data', (chunk) => (followed += chunk));
  await eventually(() => followed.includes('Bash: echo begun'));

  await say('pause', 'ENG-1');
  await stopped();
  await eventually(() => followed.includes('paused by the operator'));
  expect(await say('why', '1')).toContain('stopped: paused by you');
  await say('resume', 'ENG-1');
  command = await noted(stage, 'waiting', 2);

  await say('cancel', '#1');
  await stopped();
  expect(await say('resume', 'ENG-1')).toContain('was not paused: cancelled by you');
  await say('retry', 'ENG-1');
  command = await noted(stage, 'waiting', 3);

  // The gate keeps the settings that it started with, so only `attach` opens this in place of Claude Code.
  const session = `echo "$PWD $*" > '${dir}/opened'; ${notePid('attached', '$$')}; exec sleep 600`;
  configure({ LO_CLAUDE_BIN: script(stage, 'session', session) });
  const attached = cli('attach', 'ENG-1');
  onTestFinished(() => void attached.kill());
  const { pid } = await noted(stage, 'attached');
  expect(isAlive(command)).toBe(false);
  const sessions = sessionsOf(turnsOf(stage));
  expect(readFileSync(join(dir, 'opened'), 'utf8')).toBe(`${worktree} --resume ${[...sessions].join()}\n`);
  await say('retry', 'ENG-1');
  await atRest();
  expect(await say('why', 'ENG-1')).toContain('you are attached to its session');
  process.kill(pid);
  expect((await attached).stdout).toContain('The worktree has unpushed work');
  command = await noted(stage, 'waiting', 4);

  linear.updateIssue(issue, { state: 'Canceled' });
  await stopped();
  await atRest();
  expect(await say('status')).toContain(`unpushed work\n  ${worktree}`);
  expect(readFileSync(join(worktree, 'draft.txt'), 'utf8')).toBe('begun\n'.repeat(4));
});

test('a pause that comes in the middle of a probe starts no agent, and a merged ticket leaves no worktree', async () => {
  const stage = await night();
  const { start, cli, atRest, ready, github, linear, teammate, stateDir, model } = stage;
  await start();
  let paused = false;
  let seeded: ReturnType<typeof seedPull> | undefined;
  // The probe has read the store when it asks GitHub, and goes on to find work.
  github.fault = async () => {
    if (seeded) return undefined;
    seeded = seedPull(stage, 'Write a note', { state: 'written' });
    await cli('pause');
    paused = true;
    return undefined;
  };
  await eventually(() => paused);
  await atRest();
  expect(model.turns).toEqual([]);

  await cli('resume');
  const pull = await ready(seeded!.issue);
  const worktree = join(layoutOf(stateDir).worktrees, folderOf(pull.branch));
  expect(existsSync(worktree)).toBe(true);
  github.merge(pull, teammate.github);
  linear.updateIssue(seeded!.issue, { state: 'Done' });
  await eventually(() => !existsSync(worktree));
});
