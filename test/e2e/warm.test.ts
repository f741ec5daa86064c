import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, night } from '../support/night.ts';

test("one set-up, with a temp folder of its own, serves a ticket's worktree and its check", async () => {
  const stage = await night();
  const runs = join(stage.dir, 'runs');
  stage.configure({
    LO_SETUP_COMMAND: `printenv TMPDIR >> '${runs}' && mkdir node_modules && touch node_modules/lib`,
    LO_WARM_ANY_SETUP: '1',
    LO_CHECK_COMMAND: 'test -e node_modules/lib',
  });
  const issue = stage.ticket('Write a note');
  await stage.start();
  const pull = await stage.ready(issue);

  expect(pull.body).toMatch(/test -e node_modules\/lib.* passed/);
  const tempDirs = readFileSync(runs, 'utf8').trim().split('\n');
  expect(tempDirs).toEqual([expect.stringMatching(/-base$/)]);
  await eventually(() => !existsSync(tempDirs[0]));
});
