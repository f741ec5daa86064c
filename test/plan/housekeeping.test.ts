import { expect, test } from 'vitest';
import { DESK_FOLDER, folderOf } from '../../lib/plan/housekeeping.ts';
import { plan } from '../../lib/plan/plan.ts';
import { checklistDigest } from '../../lib/plan/summary.ts';
import { CLAIM, draft, job, moves, note, ready, recorded, running, type Scene, ticket, world } from './worlds.ts';

const worktree = { folder: folderOf('ada/eng-1'), key: 'ENG-1', kept: false };
const merged = ready({ state: 'merged', closedAt: 1 });

test.each<[string, boolean, Scene]>([
  ['a merged pull request', true, { pulls: [merged] }],
  ['a cancelled ticket', true, { pulls: [draft()], tickets: [ticket(1, { columnKind: 'cancelled' })] }],
  ['nothing in sight', true, {}],
  ['an open pull request', false, { pulls: [ready()] }],
  ['a merged one with a comment to answer', false, { pulls: [{ ...merged, unanswered: [note()] }] }],
  ['a running job', false, { pulls: [merged], local: { running: [running(job('reply'))] } }],
  ['an attached session', false, { pulls: [merged], local: recorded({ hold: { kind: 'attached', at: 0 } }) }],
  ['a claim without its pull request', false, { tickets: [ticket(1, { columnKind: 'working', claim: CLAIM })] }],
  ['unpushed work', false, { local: { worktrees: [{ ...worktree, kept: true }] } }],
  ['the desk', false, { local: { worktrees: [{ ...worktree, folder: DESK_FOLDER }] } }],
])('the worktree of %s goes: %s', (_name, goes, scene) => {
  expect(moves({ ...scene, local: { worktrees: [worktree], ...scene.local } }).includes('clean')).toBe(goes);
});

test('the checklist is written when it differs, and not while a worker may edit the body', () => {
  const chores = (scene) => plan(world(scene)).chores;
  const [describe] = chores({ pulls: [ready()] }) as any[];
  expect(describe.kind).toBe('describe');
  expect(chores({ pulls: [ready({ checklist: checklistDigest(describe.checklist) })] })).toEqual([]);
  expect(chores({ pulls: [ready()], local: { running: [running(job('reply'))] } })).toEqual([]);
});

test('a world that could not be read changes nothing, and is still shown', () => {
  const scene = {
    tickets: [ticket(5)],
    pulls: [merged, draft({ number: 2 }), ready({ number: 3, unanswered: [note()] })],
    local: { worktrees: [worktree] },
  };
  expect(moves(scene)).toEqual(['reply', 'author', 'promote', 'clean']);
  expect(plan(world({ ...scene, unreadable: 'Linear: HTTP 502' }))).toMatchObject({
    jobs: [],
    chores: [],
    items: { length: 4 },
    reason: 'nothing changes: Linear: HTTP 502',
  });
});
