import { existsSync, readFileSync, statfsSync } from 'node:fs';
import { availableParallelism, loadavg } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Machine } from '../domain/world.ts';
import { type Argv, run } from './run.ts';

const PRESSURE_LEVEL: Argv = ['/usr/sbin/sysctl', '-n', 'kern.memorystatus_vm_pressure_level'];
const PRESSURES: Record<string, Machine['memoryPressure']> = { 1: 'normal', 2: 'warning', 4: 'critical' };

/** Free disk space is measured at `dir`, which need not exist yet. */
export async function readMachine(dir: string): Promise<Omit<Machine, 'diskFull'>> {
  const disk = statfsSync(nearestExisting(resolve(dir)));
  return {
    availableBytes: await availableBytes(),
    ...(process.platform === 'darwin' && { memoryPressure: macMemoryPressure((await run(PRESSURE_LEVEL)).stdout) }),
    load: loadavg()[0] ?? 0,
    cores: availableParallelism(),
    freeDiskBytes: disk.bavail * disk.bsize,
  };
}

/** Not Node's figure, which counts the file cache as used on macOS and in containers: any install would fill it. */
async function availableBytes(): Promise<number> {
  if (process.platform !== 'darwin') return linuxAvailableBytes(readIfPresent);
  return macAvailableBytes((await run(['/usr/bin/vm_stat'])).stdout);
}

function nearestExisting(path: string): string {
  return existsSync(path) ? path : nearestExisting(dirname(path));
}

function readIfPresent(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** Returns a file's text, or '' if there is none. */
type Read = (path: string) => string;

const CGROUP_VERSIONS = [
  {
    membership: /^0::(\/.*)$/m,
    mount: '/sys/fs/cgroup',
    limit: 'memory.max',
    usage: 'memory.current',
    cache: ['active_file', 'inactive_file'],
  },
  {
    membership: /^\d+:[^:\n]*\bmemory\b[^:\n]*:(\/.*)$/m,
    mount: '/sys/fs/cgroup/memory',
    limit: 'memory.limit_in_bytes',
    usage: 'memory.usage_in_bytes',
    cache: ['total_active_file', 'total_inactive_file'],
  },
];

/** The machine's available memory, or less if a control group limits this process. */
export function linuxAvailableBytes(read: Read): number {
  const machineKb = numberAfter(read('/proc/meminfo'), 'MemAvailable');
  if (machineKb === undefined) throw new Error('Cannot measure memory: /proc/meminfo has no MemAvailable line');
  return Math.max(0, Math.min(machineKb * 1024, ...roomInControlGroups(read)));
}

function roomInControlGroups(read: Read): number[] {
  const memberships = read('/proc/self/cgroup');
  return CGROUP_VERSIONS.flatMap((version) =>
    withAncestors(version.membership.exec(memberships)?.[1] ?? '/').flatMap((group) => {
      const file = (name: string): string => read(join(version.mount, group, name));
      const limit = Number.parseInt(file(version.limit), 10);
      if (Number.isNaN(limit)) return [];
      const stat = file('memory.stat');
      return limit - Number(file(version.usage)) + sum(stat, version.cache);
    }),
  );
}

function withAncestors(group: string): string[] {
  return group === dirname(group) ? [group] : [group, ...withAncestors(dirname(group))];
}

/** Purgeable pages are left out: vm_stat already counts them as active or inactive. */
export function macAvailableBytes(vmStat: string): number {
  const pageSize = /page size of (\d+) bytes/.exec(vmStat)?.[1];
  if (pageSize === undefined) throw new Error('Cannot measure memory: vm_stat did not give its page size');
  return Number(pageSize) * sum(vmStat, ['Pages free', 'Pages inactive', 'Pages speculative']);
}

/** Undefined if the level could not be read: it is only a brake, and the slots are counted without it. */
export function macMemoryPressure(level: string): Machine['memoryPressure'] {
  return PRESSURES[level.trim()];
}

function sum(text: string, names: string[]): number {
  return names.reduce((total, name) => total + (numberAfter(text, name) ?? 0), 0);
}

function numberAfter(text: string, name: string): number | undefined {
  const digits = new RegExp(`^${name}:?\\s+(\\d+)`, 'm').exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
