// Our git is not in the sandbox, so a link that an agent leaves in .git must not lead it to other files.
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { connectHooks } from '../../lib/workspace/hooks.ts';
import { setUp } from '../../lib/workspace/set-up.ts';
import { scratch } from '../support/scratch.ts';
import { commit, fixture, read, write } from './fixture.ts';
import { options } from './set-up-options.ts';

test.each(['info/exclude', 'info', 'hooks-path', 'logs/HEAD', 'objects/info'])(
  'a link in place of .git/%s is neither read nor written through',
  async (path) => {
    const { open, personPushes } = await fixture();
    const worktree = await open();
    commit(worktree, { 'b.txt': 'mine' });
    const [outside, link] = [scratch(), join(worktree.dir, '.git', path)];
    write(outside, { private: 'A secret' });
    rmSync(link, { recursive: true, force: true });
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(path.endsWith('info') ? outside : join(outside, 'private'), link);
    personPushes('main', { 'c.txt': 'base' });
    await open();
    connectHooks(worktree.git, null);
    const hook = read(worktree, '.git/hooks/forwarded/pre-commit');
    await setUp(worktree, options('true'));
    await worktree.uncommit('fix');
    expect(`${hook}${read(worktree, '.git/info/exclude')}`).not.toContain('A secret');
    expect([readdirSync(outside), readFileSync(join(outside, 'private'), 'utf8')]).toEqual([['private'], 'A secret']);
  },
);

test('a hook that set-up installs as a link still runs', async () => {
  const worktree = await (await fixture()).open();
  commit(worktree, { refuse: '#!/bin/sh\nexit 1\n' });
  await setUp(worktree, options('mkdir -p .git/hooks && ln -s ../../refuse .git/hooks/pre-commit'));
  connectHooks(worktree.git, null);
  expect(() => commit(worktree, { 'b.txt': 'mine' })).toThrow();
});
