import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, it } from 'vitest';
import { identify, isAlive, signal } from '../../lib/machine/identity.ts';
import { parseProcesses } from '../../lib/machine/processes.ts';
import { adopt, startScript } from './children.ts';

it('knows a process until it ends, whatever it calls itself', async () => {
  const { id, child } = await startScript('process.title = "a) Z (b"; console.log()');
  expect(isAlive(id)).toBe(true);
  expect(signal(id, 'SIGTERM')).toBe(true);
  await once(child, 'exit');
  expect(isAlive(id)).toBe(false);
  expect(signal(id, 'SIGTERM')).toBe(false);
});

it('leaves alone a process that has only inherited the pid', async () => {
  const { id } = await startScript('console.log()');
  const earlierHolder = { pid: id.pid, started: identify(1)!.started };
  expect(isAlive(earlierHolder)).toBe(false);
  expect(signal(earlierHolder, 'SIGKILL')).toBe(false);
  expect(isAlive(id)).toBe(true);
});

it('counts a zombie as ended', async () => {
  const parent = spawn('sh', ['-c', 'sleep 60 & echo $!; exec sleep 60']);
  adopt(parent.pid!);
  const id = adopt(String(await once(parent.stdout, 'data')));
  const ps = (column: string, pid: number) => String(execFileSync('ps', ['-o', `${column}=`, '-p', String(pid)]));
  await expect.poll(() => ps('comm', parent.pid!), { timeout: 10_000 }).toContain('sleep');
  signal(id, 'SIGKILL');
  await expect.poll(() => ps('stat', id.pid), { timeout: 10_000 }).toContain('Z');
  expect(isAlive(id)).toBe(false);
});

it.each([0, -1, 1.5, Number.NaN])('takes %d for no process', (pid) => {
  expect(identify(pid)).toBeUndefined();
});

it("reads macOS's ps, where an argument is not a variable and a zombie is not a process", () => {
  const rows = [
    ['  501     1  20480 Ss   Mon Nov  2 01:02:03 2026     node server.js', ' PATH=/bin TAG=job-1 HOME=/Users/a b'],
    ['  502   501   1024 S+   Thu Nov 12 01:02:04 2026     grep TAG=job-1', ' PATH=/bin OLD_TAG=job-1'],
    ['  503   501      0 Z    Thu Nov 12 01:02:05 2026     <defunct>', ''],
  ];
  const ps = {
    plain: rows.map(([row]) => `${row}\n`).join(''),
    withEnvironment: rows.map((row) => `${row.join('')}\n`).join(''),
  };
  expect(parseProcesses(ps, 'TAG')).toEqual([
    { pid: 501, parent: 1, rssBytes: 20480 * 1024, started: 'Mon Nov  2 01:02:03 2026', value: 'job-1' },
    { pid: 502, parent: 501, rssBytes: 1024 * 1024, started: 'Thu Nov 12 01:02:04 2026', value: undefined },
  ]);
});
