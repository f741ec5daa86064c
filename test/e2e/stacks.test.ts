import { expect, test } from 'vitest';
import { addCheck } from '../../demo/github/ci.ts';
import { blocksOf, partOf, ticketOf } from '../../demo/script/reading.ts';
import { eventually, marksOn, night } from '../support/night.ts';

test('a layer is carried by our own check, and gets its own diff and CI back after a squash that closed it', async () => {
  const stage = await night({ settings: { LO_STACK_DEPTH: '1', LO_CHECK_COMMAND: 'true', LO_CI_GRACE_SECONDS: '1' } });
  const { github, model, teammate, json } = stage;
  github.ci = ({ sha, pull }) => void (pull?.base === 'main' && addCheck(github, sha, { name: 'test' }));
  const first = stage.ticket('Write the first note');
  const second = stage.ticket('Write the second note', { blockedBy: [first] });
  await stage.start();
  const [lower, layer] = [await stage.ready(first), await stage.ready(second)];
  await eventually(() => layer.body.includes('not run: CI') && lower.body.includes('Layer 1 of 2'));

  expect([layer.base, github.changedFiles(layer)]).toEqual([lower.branch, ['notes/ENG-2.md']]);
  expect(layer.body).toContain(`Layer 2 of 2 in a stack`);
  const author = model.turns.find((turn) => partOf(turn) === 'author' && ticketOf(turn).label === 'ENG-2')!;
  expect(blocksOf(author, 'layers-below')[0]).toMatch(/^#1, .*first note\n.*notes\/ENG-1\.md/);

  const turns = model.turns.length;
  github.merge(lower, teammate.github, 'squash');
  github.commit({ branch: 'main', files: { 'notes/ENG-1.md': 'Reworded by hand\n' }, message: 'Reword' });
  github.deleteBranch(lower.branch, teammate.github);
  expect(layer.state).toBe('closed');
  await eventually(() => marksOn(layer).filter((kind) => kind === 'ready').length === 2 && !layer.isDraft);
  await stage.atRest();

  expect(marksOn(layer)).toEqual(['work', 'review', 'ready', 'draft', 'repair', 'ready']);
  expect([layer.state, layer.base, github.changedFiles(layer)]).toEqual(['open', 'main', ['notes/ENG-2.md']]);
  expect(github.readFile(layer.head, 'notes/ENG-1.md')).toBe('Reworded by hand\n');
  expect([github.tip(lower.branch), model.turns.length]).toEqual([undefined, turns]);
  expect((await json('why', 'ENG-2')).evidence.ci.state).toBe('passed');
  expect(layer.body).not.toContain('in a stack');
  expect(github.pushes.filter(({ login, forced }) => login === 'robin' && forced)).toEqual([]);

  github.merge(layer, teammate.github, 'squash');
  expect(JSON.stringify(await json('stats'))).not.toContain('a person pushed');
});
