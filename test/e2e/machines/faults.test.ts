import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Machine } from '../../../demo/machines.ts';
import { bash, loginExpired } from '../../../demo/model/moves.ts';
import { partOf } from '../../../demo/script/reading.ts';
import { commit, done } from '../../../demo/script/results.ts';
import { layoutOf } from '../../../lib/config/layout.ts';
import { isAlive } from '../../../lib/machine/identity.ts';
import { canTestMachines, clusterFor } from '../../support/cluster.ts';
import { freeze } from '../../support/freeze.ts';
import { eventually, marksOn, night } from '../../support/night.ts';
import { select } from '../../support/sql.ts';
import { alertsOf, gateOf, KEEP_ALERTS, kill, noted, release, turnsOf, WAIT } from '../faults/processes.ts';

const SOON = { LO_MACHINE_TIMEOUT_SECONDS: '8', LO_MACHINE_WAIT_MINUTES: '0' };
const DESCRIPTION = { problem: 'No note.', solution: 'A note.', testing: 'None.' };

/** The author notes which machine it is on, and waits there until that machine is released. */
const waitingAuthor = (turn) =>
  partOf(turn) === 'author'
    ? [
        bash('basename "$(dirname "$HOME")" >> machine.txt'),
        commit('Note the machine'),
        bash(WAIT),
        done('Noted.', { description: DESCRIPTION }),
      ]
    : undefined;

const logOf = ({ stateDir }: Machine) => readFileSync(layoutOf(stateDir).log, 'utf8');
const jobsIn = ({ stateDir }) =>
  select(stateDir, "SELECT job ->> 'kind' AS kind, machine, outcome FROM jobs ORDER BY started_at");

describe.runIf(canTestMachines)('several machines', () => {
  test('a frozen machine is replaced, writes nothing when it thaws, and lists the work that it kept', async () => {
    const stage = await night({ lines: waitingAuthor, settings: SOON });
    const { github, json } = stage;
    const cluster = await clusterFor(stage);
    const [frozen] = await cluster.join(1);
    const issue = stage.ticket('Write a note');
    await stage.start();
    await noted(frozen, 'waiting');
    const [spare] = await cluster.join(1);
    const thaw = await freeze(frozen);
    await noted(spare, 'waiting');
    expect((await json('status')).problems).toMatchObject([
      { text: expect.stringMatching(/^Machine worker-1: .*not answered/) },
    ]);

    // Only its job goes on at first, with nobody to tell it that it was replaced, and with a push that would succeed.
    release(frozen);
    thaw.jobs();
    await eventually(() => stage.model.turns.some(({ calls }) => calls.length === 3));
    await eventually(() => select(frozen.stateDir, 'SELECT * FROM outbox').some(({ entry }) => /Push/.test(entry)));
    release(spare);
    const pull = await stage.ready(issue);
    thaw.worker();
    const kept = await eventually(async () => (await json('status')).keptWorktrees[0]);
    await stage.atRest();

    expect(github.readFile(pull.head, 'machine.txt')).toBe('worker-2\n');
    expect(marksOn(pull)).toEqual(['moved', 'work', 'review', 'ready']);
    expect(pull.comments[0].body).toMatch(/worker-1 .* worker-2 .* fresh session/);
    expect(readFileSync(join(kept.replace('worker-1:', ''), 'machine.txt'), 'utf8')).toBe('worker-1\n');
    expect(jobsIn(stage).map(({ machine, outcome }) => `${machine} ${outcome}`)).toEqual([
      'worker-1 cut',
      'worker-2 done',
      'worker-2 done',
    ]);
  });

  test('a job that takes longer than the timeout ends at its first attempt, and then its machine can leave', async () => {
    const author = (turn) => waitingAuthor(turn)?.with(2, bash('sleep 25'));
    const stage = await night({ lines: author, settings: { LO_MACHINE_TIMEOUT_SECONDS: '15' } });
    const [machine] = await (await clusterFor(stage)).join(1);
    const issue = stage.ticket('Write a note');
    await stage.start();
    await stage.ready(issue);
    expect(logOf(machine).match(/the author job is done/g)).toHaveLength(1);
    await machine.end('SIGINT');
    await eventually(() => stage.log().includes('worker-1 has left'));
  });

  test('a job outlasts the deaths of the server, the gate and its worker, and nothing is charged', async () => {
    const stage = await night({ lines: waitingAuthor, settings: { LO_MACHINE_TIMEOUT_SECONDS: '20' } });
    const cluster = await clusterFor(stage);
    const [machine] = await cluster.join(1);
    const issue = stage.ticket('Write a note');
    await stage.start();
    const command = await noted(machine, 'waiting');

    await cluster.server.kill();
    const late = stage.ticket('Filed in the outage');
    await eventually(() => stage.log().includes('Temporal: no answer'));
    const leaseIsOver = () => select(machine.stateDir, 'SELECT * FROM remote_jobs')[0].lease_until < Date.now();
    await eventually(leaseIsOver);
    expect(stage.log().match(/Temporal: no answer/g)).toHaveLength(1);
    expect([issue.state.name, late.state.name]).toEqual(['In Progress', 'Todo']);
    stage.linear.updateIssue(late, { state: 'Canceled' });
    await cluster.server.start();
    await eventually(() => !leaseIsOver());

    await kill(gateOf(stage));
    await machine.end('SIGKILL');
    await machine.start();
    await stage.start();
    expect(isAlive(command)).toBe(true);
    release(machine);
    await stage.ready(issue);
    await stage.atRest();
    expect(jobsIn(stage).map(({ kind, outcome }) => `${kind} ${outcome}`)).toEqual(['author done', 'review done']);
    expect(turnsOf(stage, 'author')).toHaveLength(1);
  });

  test('`pause`, `cancel` and `stop --now` reach a machine, and Ctrl-C there finishes the job in hand', async () => {
    const stage = await night({ lines: waitingAuthor });
    const [machine] = await (await clusterFor(stage)).join(1);
    const issue = stage.ticket('Write a note');
    await stage.start();
    const controls = [
      [
        ['pause', 'ENG-1'],
        ['resume', 'ENG-1'],
      ],
      [
        ['cancel', 'ENG-1'],
        ['retry', 'ENG-1'],
      ],
      [['stop', '--now'], ['start']],
    ];
    for (const [index, [stop, goOn]] of controls.entries()) {
      const command = await noted(machine, 'waiting', index + 1);
      await stage.json(...stop);
      await eventually(() => !isAlive(command) && jobsIn(stage).every(({ outcome }) => outcome === 'stopped'));
      await stage.json(...goOn);
    }

    await noted(machine, 'waiting', controls.length + 1);
    const ended = machine.end('SIGINT');
    await eventually(() => logOf(machine).includes('finishing the running jobs'));
    release(machine);
    await ended;
    await stage.atRest();
    expect(machine.process?.exitCode).toBe(0);
    expect(marksOn(stage.pullsOf(issue)[0])).toEqual(['resumed', 'work']);
    await eventually(async () => (await stage.cli('why', 'ENG-1')).stdout.includes('which has its session, is away'));
  });

  test('an expired login stops only its machine, and one that cannot serve the repository gets no job', async () => {
    const stage = await night({
      lines: (turn) => (JSON.stringify(turn).includes('/machines/worker-1/') ? loginExpired() : undefined),
      settings: { LO_MACHINE_WAIT_MINUTES: '0' },
    });
    const cluster = await clusterFor(stage);
    const other = stage.github.addRepository({ repo: 'example/other', base: 'main', files: { 'CLAUDE.md': 'Other' } });
    await Promise.all([cluster.join(1), cluster.join(1, { LO_GITHUB_REPO: other.repo })]);
    const issue = stage.ticket('Write a note');
    await stage.start();
    await eventually(() => jobsIn(stage)[0]?.outcome);
    await cluster.join(1);
    await stage.ready(issue);

    const { pause, machines } = await stage.json('status');
    expect(pause).toBeNull();
    expect(machines.map(({ problem }) => problem)).toEqual([
      expect.stringMatching(/login/),
      "its settings name none of the gate's repositories",
      null,
    ]);
    expect(new Set(jobsIn(stage).map(({ machine, outcome }) => `${machine} ${outcome ?? 'done'}`))).toEqual(
      new Set(['worker-1 stopped', 'worker-3 done']),
    );
    await stage.json('resume');
    await eventually(async () => (await stage.json('status')).machines[0].problem === null);
  });

  test('a machine whose token is revoked gets no more jobs, and its ticket is not charged', async () => {
    const stage = await night({ settings: { LO_POLL_SECONDS: '1', ...KEEP_ALERTS } });
    const { github, owner } = stage;
    const cluster = await clusterFor(stage);
    // The first works with the owner's token as it is now. The gate and the second get a new one.
    const [revoked] = await cluster.join(1);
    owner.github.token = `${owner.github.token}2`;
    stage.configure({ GITHUB_TOKEN: owner.github.token });
    await cluster.join(1);
    const issue = stage.ticket('Write a note');
    await stage.start();
    await stage.ready(issue);
    expect(github.pulls).toHaveLength(1);
    expect(jobsIn(stage).filter(({ machine }) => machine === revoked.name)).toMatchObject([{ outcome: 'stopped' }]);
    expect(alertsOf(stage)[0].reason).toMatch(/^worker-1: GitHub: /);
  });

  test('a machine whose set-up fails passes its ticket on, at no cost to it', async () => {
    const stage = await night({ settings: { LO_POLL_SECONDS: '2', ...KEEP_ALERTS } });
    const cluster = await clusterFor(stage);
    const [broken] = await cluster.join(1, { LO_SETUP_COMMAND: 'exit 3' });
    const issue = stage.ticket('Write a note');
    await stage.start();
    await eventually(() => alertsOf(stage).length > 0);
    await cluster.join(1);
    await stage.ready(issue);
    const outcomes = jobsIn(stage).flatMap(({ machine, outcome }) => (machine === broken.name ? outcome : []));
    expect(new Set(outcomes)).toEqual(new Set(['stopped']));
    expect(alertsOf(stage)[0].reason).toMatch(/^worker-1: set-up fails on main/);
  });

  test('a gate that cannot follow a running job repeats none: with a new state folder, or with Temporal turned off', async () => {
    const stage = await night({ lines: waitingAuthor });
    const [machine] = await (await clusterFor(stage)).join(1);
    const issue = stage.ticket('Write a note');
    await stage.start();
    await noted(machine, 'waiting');
    await stage.json('stop');

    stage.configure({ LO_STATE_DIR: join(stage.dir, 'new-state') });
    const { stdout } = await stage.cli('tick');
    expect(stdout).toContain('a gate with another state folder');

    stage.configure({ LO_STATE_DIR: stage.stateDir, LO_TEMPORAL_ADDRESS: undefined });
    await stage.start();
    expect((await stage.cli('status')).stdout).toContain('Jobs were left on worker-1');
    expect(turnsOf(stage, 'author')).toHaveLength(1);
    await machine.end();
    await stage.json('stop', '--now');
    release(stage);
    await stage.start();
    await stage.ready(issue);
  });
});
