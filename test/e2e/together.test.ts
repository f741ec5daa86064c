import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blocksOf } from '../../demo/script/reading.ts';
import { blocked } from '../../demo/script/results.ts';
import { eventually, night } from '../support/night.ts';
import { seedPull } from '../support/seed.ts';
import { turnsOf } from './steering/reading.ts';

const CHECK = `for script in *.mjs; do [ ! -e "$script" ] || node "$script" || exit; done`;

test('a trial gives way to a ticket, and then names two changes that merge cleanly and break each other', async () => {
  const stage = await night({ lines: () => [blocked('Which colour?')], settings: { LO_MAX_AGENTS: '1' } });
  const { github, model, dir, json, cli, log } = stage;
  const runs = join(dir, 'runs');
  writeFileSync(runs, '');
  // The very first run never ends by itself.
  stage.configure({ LO_CHECK_COMMAND: `echo >> ${runs}; [ $(wc -l < ${runs}) -gt 1 ] || sleep 600; ${CHECK}` });
  const base = github.commit({ branch: 'main', files: { 'tax.mjs': 'export const tax = 1;\n' }, message: 'Add tax' });
  seedPull(stage, 'Rename tax', { files: { 'tax.mjs': 'export const vat = 1;\n' } });
  seedPull(stage, 'Write a note', { files: { 'note.md': 'One\ntwo\nthree\n' } });
  seedPull(stage, 'Show the tax', { files: { 'show.mjs': `import { tax } from './tax.mjs';\n${'//\n'.repeat(5)}` } });
  seedPull(stage, 'Write it too', { files: { 'note.md': 'Another\n'.repeat(9) } });
  await stage.start();
  await eventually(() => readFileSync(runs, 'utf8'));
  const { branchName } = stage.ticket('Paint the door');
  await eventually(() => log().includes('trial: stop the agent: other work needs its slot'));
  await stage.atRest();

  const { together } = await json('report');
  expect(together.trial).toMatchObject({
    base,
    conflicts: [{ prs: [2, 4], output: expect.stringContaining('Merge conflict in note.md') }],
    check: { state: 'failed', prs: [1, 3], passing: [1] },
  });
  const { stdout } = await cli('report');
  expect(stdout).toMatch(/#1 and #3 merge cleanly on \w{7}, but together they fail .*export named 'tax'/s);
  expect(stdout).toContain('Fails the check together with #3.');
  const ours = github.pushes.filter(({ ref }) => ref.includes(branchName));
  expect(github.pushes.slice(github.pushes.indexOf(ours[0]))).toEqual(ours);
  expect(log().match(/trial: try 4 ready pull requests together/g)).toHaveLength(2);
  expect(blocksOf(turnsOf(model, 'author')[0], 'other-pull-requests')[0]).toMatch(
    /^#1 \(ENG-1, ready\):\n {2}tax.mjs\n#2 /,
  );
});
