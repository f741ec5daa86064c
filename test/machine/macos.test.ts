import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { keychainAdvice, protectedFolderWarnings } from '../../lib/machine/macos.ts';
import { macMemoryPressure } from '../../lib/machine/resources.ts';
import { plan } from '../../lib/plan/plan.ts';
import { job, running, ticket, world } from '../plan/worlds.ts';
import { scratch } from '../support/scratch.ts';

test.each([
  ['1\n', 0, 3],
  ['2\n', 0, 1],
  ['2\n', 1, 0],
  ['4\n', 0, 0],
  ['', 0, 3],
])(
  'at the memory pressure level %j, with %i agents at work, %i start and none is stopped',
  (level, agents, started) => {
    const { jobs, chores } = plan(
      world({
        tickets: [1, 2, 3].map((n) => ticket(n)),
        machine: { memoryPressure: macMemoryPressure(level) },
        local: { running: agents ? [running(job('review', 9))] : [] },
      }),
    );
    expect([jobs.length, chores]).toEqual([started, []]);
  },
);

test('a service on a Mac is warned of each path in a protected folder, also through a link', () => {
  const home = scratch();
  mkdirSync(join(home, 'Documents/shop'), { recursive: true });
  symlinkSync(join(home, 'Documents/shop'), join(home, 'shop'));
  const paths = {
    'the checkout': join(home, 'shop'),
    'the state': join(home, 'downloads/not-yet'),
    'the program': join(home, 'Desktop-tools/cli'),
    'the .env': null,
  };
  expect(protectedFolderWarnings(paths, 'darwin', home)).toEqual([
    expect.stringContaining('the checkout is in ~/Documents'),
    expect.stringContaining('the state is in ~/Downloads'),
  ]);
  expect(protectedFolderWarnings(paths, 'linux', home)).toEqual([]);
});

test('only a Mac is told that a locked Keychain looks like being logged out', () => {
  expect(keychainAdvice('GITHUB_TOKEN', 'darwin')).toMatch(/locked Keychain.*put GITHUB_TOKEN in the .env/);
  expect(keychainAdvice('GITHUB_TOKEN', 'linux')).toBe('');
});
