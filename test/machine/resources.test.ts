import { totalmem } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { linuxAvailableBytes, macAvailableBytes, readMachine } from '../../lib/machine/resources.ts';
import { scratch } from '../support/scratch.ts';

const GB = 1024 ** 3;

const linux = (files: Record<string, string | number>) => {
  const all = { '/proc/meminfo': 'MemTotal: 33554432 kB\nMemFree: 1048576 kB\nMemAvailable: 16777216 kB\n', ...files };
  return linuxAvailableBytes((path) => String(all[path] ?? '')) / GB;
};

it('measures this machine, for a folder that does not exist yet', async () => {
  const machine = await readMachine(join(scratch(), 'not/yet'));
  expect(machine.availableBytes).toBeGreaterThan(totalmem() / 1000);
  expect(machine.availableBytes).toBeLessThan(totalmem());
  expect(machine.freeDiskBytes).toBeGreaterThan(0);
  expect(machine.cores).toBeGreaterThan(0);
});

it('takes what Linux calls available where no limit is set', () => {
  expect(linux({ '/proc/self/cgroup': '0::/\n', '/sys/fs/cgroup/memory.max': 'max\n' })).toBe(16);
});

it("counts a container's file cache as available, but not its shared memory", () => {
  const available = linux({
    '/proc/self/cgroup': '0::/\n',
    '/sys/fs/cgroup/memory.max': 8 * GB,
    '/sys/fs/cgroup/memory.current': 7 * GB,
    '/sys/fs/cgroup/memory.stat': `file ${4 * GB}\nshmem ${GB}\ninactive_file ${2 * GB}\nactive_file ${GB}\n`,
  });
  expect(available).toBe(4);
});

it('obeys a limit on an enclosing control group', () => {
  const available = linux({
    '/proc/self/cgroup': '0::/user.slice/night.scope\n',
    '/sys/fs/cgroup/user.slice/night.scope/memory.max': 'max\n',
    '/sys/fs/cgroup/user.slice/memory.max': 6 * GB,
    '/sys/fs/cgroup/user.slice/memory.current': GB,
  });
  expect(available).toBe(5);
});

it('reads the older control groups, whose container sees its own group as the root', () => {
  const available = linux({
    '/proc/self/cgroup': '5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n',
    '/sys/fs/cgroup/memory/memory.limit_in_bytes': 4 * GB,
    '/sys/fs/cgroup/memory/memory.usage_in_bytes': 3 * GB,
    '/sys/fs/cgroup/memory/memory.stat': `inactive_file 0\ntotal_inactive_file ${GB}\ntotal_active_file 0\n`,
  });
  expect(available).toBe(2);
});

it('never promises more than the machine has, nor less than nothing', () => {
  expect(linux({ '/sys/fs/cgroup/memory.max': 64 * GB, '/sys/fs/cgroup/memory.current': GB })).toBe(16);
  expect(linux({ '/sys/fs/cgroup/memory.max': GB, '/sys/fs/cgroup/memory.current': 2 * GB })).toBe(0);
});

it('counts free, inactive and speculative pages on macOS', () => {
  const vmStat = `Mach Virtual Memory Statistics: (page size of 16384 bytes)
Pages free:                                5000.
Pages active:                            310000.
Pages inactive:                          300000.
Pages speculative:                         2000.
Pages throttled:                              0.
Pages wired down:                        140000.
Pages purgeable:                           9000.
"Translation faults":                 812345678.
`;
  expect(macAvailableBytes(vmStat)).toBe(307_000 * 16_384);
});

it('does not guess when memory cannot be read', () => {
  expect(() => macAvailableBytes('')).toThrow('Cannot measure memory');
  expect(() => linuxAvailableBytes(() => '')).toThrow('Cannot measure memory');
});
