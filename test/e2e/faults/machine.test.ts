import { once } from 'node:events';
import { copyFileSync, mkdirSync, readFileSync, renameSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { bash } from '../../../demo/model/moves.ts';
import { packageRoot } from '../../../lib/config/package-root.ts';
import { identify, isAlive, signal } from '../../../lib/machine/identity.ts';
import { storeFile } from '../../../lib/store/store.ts';
import { eventually, night } from '../../support/night.ts';
import { scratch } from '../../support/scratch.ts';
import { fill, free, hasSmallDisks, withSmallDisk } from '../../support/small-disk.ts';
import { select } from '../../support/sql.ts';
import { alertsOf, KEEP_ALERTS, noted, release, script, turnsOf, WAIT, workersOf } from './processes.ts';

const CLI = join(packageRoot, 'dist', 'cli.js');
const DISK_MB = 16;

test.skipIf(!hasSmallDisks())(
  'the disk fills during a probe and a job: it says so, charges nothing, and goes on',
  async () => {
    const stage = await night({ settings: { ...KEEP_ALERTS, LO_DISK_FLOOR: '0', LO_SETUP_COMMAND: WAIT } });
    const { stateDir, envFile, shell, github, ticket, ready } = stage;
    mkdirSync(stateDir);
    const holder = execa('unshare', withSmallDisk(stateDir, DISK_MB, ['sh', '-c', 'echo; exec cat']), {
      reject: false,
    });
    await once(holder.stdout, 'data');
    const disk = `/proc/${holder.pid}/root${stateDir}`;
    const enter = [`--target=${holder.pid}`, '--user', '--mount', '--preserve-credentials', process.execPath];
    const cli = (...args: string[]) =>
      execa('nsenter', [...enter, CLI, '--env', envFile, ...args], { env: shell, extendEnv: false });
    const issue = ticket('Write a note');
    const gate = identify(JSON.parse((await cli('start', '--json')).stdout).pid)!;
    onTestFinished(() => void [signal(gate, 'SIGKILL'), holder.kill()]);
    const setUp = await noted(stage, 'waiting');

    // The probe holds its lock while it asks GitHub.
    github.fault = ({ writes }) => {
      if (writes) return undefined;
      github.fault = () => undefined;
      fill(disk, DISK_MB);
      return undefined;
    };
    await eventually(() => alertsOf(stage).length > 0 && !isAlive(setUp));
    const said = (...args: string[]): Promise<string> =>
      cli(...args)
        .catch((failed) => failed)
        .then(({ stdout, stderr }) => stdout + stderr);
    const full = `the disk is full at ${stateDir}. Free some space`;
    expect(await Promise.all([said('status'), said('why', 'ENG-1'), said('doctor')])).toEqual([
      expect.stringContaining(`Now    ${full}`),
      expect.stringContaining(`No agent starts, because ${full}`),
      expect.stringMatching(/^✗ Disk +the disk is full at \S+ Free some space first$/),
    ]);

    release(stage);
    free(disk);
    await ready(issue);
    await eventually(() => alertsOf(stage).length > 1);
    expect(alertsOf(stage)).toMatchObject([
      { event: 'paused', reason: expect.stringContaining('the disk is full') },
      { event: 'ready' },
    ]);
    expect((await cli('logs')).stdout).toMatch(/the disk is full at.*the disk has room again/s);
    expect((await cli('stop')).stdout).toContain('The gate has stopped.');
    const copy = scratch();
    copyFileSync(storeFile(disk), storeFile(copy));
    expect(select(copy, "SELECT outcome, error FROM jobs WHERE outcome != 'done'")).toEqual([
      { outcome: 'stopped', error: expect.stringMatching(/^the disk is full/) },
    ]);
  },
);

test('whatever happens to its store, and when it hangs, there is one gate, and `stop` ends it', async () => {
  const stage = await night({ lines: () => [bash(WAIT)] });
  const { stateDir, envFile, shell, dir, ticket, start, json, cli, log } = stage;
  const file = storeFile(stateDir);
  const { pid } = await start();
  const gate = identify(pid)!;
  onTestFinished(() => void signal(gate, 'SIGKILL'));
  const older = readFileSync(file);
  ticket('Write a note');
  const command = await noted(stage, 'waiting');
  const workers = workersOf(stage);
  const probedAt = async () => (await json('status')).gate.lastProbeAt;

  for (const damage of [() => truncateSync(file), () => writeFileSync(file, older), () => truncateSync(file, 5_000)]) {
    const before = Date.now();
    damage();
    expect(await start()).toMatchObject({ started: false, pid });
    await eventually(async () => (await probedAt()) > before);
    expect(workersOf(stage)).toEqual(workers);
  }
  expect([isAlive(command), turnsOf(stage).length]).toEqual([true, 1]);
  expect((await cli('status')).stdout).toMatch(/^Store +the store was damaged .* set aside as \S+store.db.damaged/m);
  expect(log()).toContain('the store was damaged');

  signal(gate, 'SIGSTOP');
  // A new file, on which the suspended gate can hold no lock.
  writeFileSync(join(dir, 'junk'), 'not a database '.repeat(100));
  renameSync(join(dir, 'junk'), file);
  const status = await eventually(() => json('status').then((one) => one.gate.overdue && one));
  expect(status).toMatchObject({ gate: { pid }, reason: expect.stringMatching(/overdue.*Run `stop`/) });
  script(stage, 'linear-orchestrator', `exec node '${CLI}' --env '${envFile}' "$@"`);
  const options = { env: { ...shell, PATH: `${dir}:${shell.PATH}` }, extendEnv: false, reject: false };
  const [health, shown, why] = await Promise.all([
    execa(join(packageRoot, 'docker', 'check-health'), options),
    cli('status'),
    cli('why', 'ENG-1'),
  ]);
  expect(health).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('the gate is overdue') });
  expect(shown.stdout).toMatch(/^Gate +overdue on/);
  expect(why.stdout).toContain('No agent starts, because the gate is overdue');
  expect(await json('stop', '--now')).toMatchObject({ stopped: true, ended: 1 });
  expect([gate, ...workers].filter(isAlive)).toEqual([]);
});
