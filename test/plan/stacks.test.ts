import { describe, expect, test } from 'vitest';
import { renderChecklist } from '../../lib/github/checklist.ts';
import { startOf } from '../../lib/plan/blockers.ts';
import { plan } from '../../lib/plan/plan.ts';
import { missingLayers } from '../../lib/plan/stack.ts';
import {
  check,
  draft,
  HEAD,
  job,
  MINUTE,
  mark,
  moves,
  NOW,
  PROMOTED,
  REVIEWED,
  ready,
  running,
  type Scene,
  ticket,
  world,
} from './worlds.ts';

/** What stacks #n on #below, whose head it holds. */
const on = (n: number, below: number, more = {}) => ({
  number: n,
  base: `ada/eng-${below}`,
  origin: { ...draft({ number: n }).origin, below: { pr: below, commit: HEAD } },
  ...more,
});
const merged = (more = {}) => ready({ state: 'merged', closedAt: NOW - 9 * MINUTE, mergeCommit: 'squash', ...more });
const closed = (more = {}) => ready({ state: 'closed', closedAt: NOW - 9 * MINUTE, ...more });
const itemOf = (scene: Scene, n: number) => plan(world(scene)).items.find(({ label }) => label === `ENG-${n}`)!;
const choresOf = (scene: Scene) => plan(world(scene)).chores.filter(({ kind }) => kind !== 'describe');

test('a layer names the pull request below it for as long as that one is open', () => {
  const stackedOn = (lower) => itemOf({ pulls: [lower, ready(on(2, 1))] }, 2).stackedOn;
  expect([ready(), merged(), closed()].map(stackedOn)).toEqual([1, undefined, undefined]);
});

describe('a blocked ticket', () => {
  function start(blockers: number[], scene: Scene, stackDepth = 4) {
    const blocked = ticket(9, { blockedBy: blockers.map((n) => `ENG-${n}`) });
    const all = { ...scene, tickets: [blocked, ...(scene.tickets ?? [])], policy: { stackDepth } };
    const { below, refusal } = startOf(blocked, world(all));
    expect(itemOf(all, 9).reason).toBe(refusal ?? 'take the ticket');
    return refusal ?? below?.number ?? 'base';
  }
  const three = [ready(), ready(on(2, 1)), ready(on(3, 2))];

  test.each([
    ["starts on its blocker's ready pull request", [1], [ready()], 1],
    ['starts on the top one of several blockers in one stack', [1, 3], three, 3],
    ['starts from the base once the blocker is merged', [1], [merged()], 'base'],
    ['starts on the one blocker that is not merged', [1, 2], [merged(), ready({ number: 2 })], 2],
    ['starts on the layer that its blocker was merged into', [2], [ready(), merged(on(2, 1))], 1],
    ['waits for a draft', [1], [draft()], 'blocked by ENG-1: waiting for #1 to be ready'],
    ['waits for a draft further down', [2], [draft(), three[1]], 'blocked by ENG-2: waiting for #1 to be ready'],
    ['waits for a layer that is behind', [2], [ready({ head: 'new' }), three[1]], /waiting for #2 to be ready/],
    [
      'waits for a blocker that has none',
      [1, 2],
      [ready()],
      /waiting for the orchestrator to have a pull request ready for ENG-2$/,
    ],
    ['waits for a blocker that was rejected', [1], [closed()], /a pull request ready for ENG-1$/],
    ['waits for two stacks', [1, 2], [ready(), ready({ number: 2 })], /#1, #2 are not in one stack/],
    ['waits for two layers side by side', [2, 3], [...three.slice(0, 2), ready(on(3, 1))], /#2, #3 are not in one/],
    [
      'waits for a blocker that was merged into a dead branch',
      [2],
      [merged(), merged(on(2, 1, { closedAt: NOW }))],
      /^blocked by ENG-2/,
    ],
  ])('%s', (_, blockers, pulls, expected) => {
    expect(start(blockers, { pulls })).toEqual(expected instanceof RegExp ? expect.stringMatching(expected) : expected);
  });

  test('keeps to LO_STACK_DEPTH, and at 0 waits only for the merge', () => {
    expect(start([3], { pulls: three }, 3)).toBe(3);
    expect(start([3], { pulls: three }, 2)).toBe(
      'blocked by ENG-3: 3 layers would be stacked below it, but LO_STACK_DEPTH is 2',
    );
    expect(start([1], { pulls: [ready()] }, 0)).toBe('blocked by ENG-1');
    expect(start([1], { pulls: [merged()] }, 0)).toBe('base');
  });

  test("goes on after a person's merge, unless another pull request for that ticket is open", () => {
    const mergedByOthers = { 'ENG-1': NOW };
    expect(start([1], { mergedByOthers }, 0)).toBe('base');
    const otherPulls = [{ number: 7, branch: 'bob/eng-1-part-two', title: 'More' }];
    expect(start([1], { mergedByOthers, otherPulls }, 0)).toBe('blocked by ENG-1');
  });

  test('says that a blocker which was split waits for a person to close it', () => {
    const pulls = [closed({ markers: [mark('closed', { details: { filedAs: ['ENG-2', 'ENG-3'] } })] })];
    for (const depth of [0, 4])
      expect(start([1], { pulls }, depth)).toBe(
        'blocked by ENG-1: ENG-1 was split, so close it once its parts are done',
      );
  });

  test('names its cycle', () => {
    const tickets = [ticket(1, { blockedBy: ['ENG-2'] }), ticket(2, { blockedBy: ['ENG-1', 'ENG-9'] })];
    expect(start([1], { tickets }, 0)).toContain('a cycle, ENG-9 → ENG-1 → ENG-2 → ENG-9');
  });
});

describe('a layer', () => {
  const update = (more = {}) => mark('repair', { cause: 'stack', from: HEAD, head: 'updated', clean: true, ...more });

  test('shows its place, and rests while the one below does', () => {
    const scene = { pulls: [ready(), ready(on(2, 1)), ready(on(3, 2))] };
    expect(moves(scene)).toEqual([]);
    const [, middle] = plan(world(scene)).chores.filter((chore) => chore.kind === 'describe');
    expect(renderChecklist(middle!.checklist).checklist).toMatch(
      /Layer 2 of 3.*\n\n1\. ENG-1, #1\n2\. \*\*ENG-2, this one\*\*\n3\. ENG-3, #3/,
    );
  });

  test('waits while one below is back in draft, and says so', () => {
    const pulls = [draft({ head: 'new', markers: [] }), ready(on(2, 1, { mergeable: 'no' })), draft(on(3, 2))];
    expect(moves({ pulls })).toEqual(['author']);
    for (const n of [2, 3]) expect(itemOf({ pulls }, n).reason).toBe('waiting: #1 below it is back in draft');
    expect(itemOf({ pulls }, 2).objections).toContain('#1 below it is back in draft');
  });

  test('goes back to draft for a change below, takes it in, and is promoted on new evidence', () => {
    const lower = ready({ head: 'new' });
    expect(moves({ pulls: [lower, ready(on(2, 1))] })).toEqual(['redraft stack']);
    expect(moves({ pulls: [lower, draft(on(2, 1))] })).toEqual(['repair stack']);
    const updated = (more, checks) =>
      draft(on(2, 1, { head: 'updated', checks, markers: [...REVIEWED, update({ below: 1, on: 'new', ...more })] }));
    expect(moves({ pulls: [lower, updated({}, [check('running')])] })).toEqual([]);
    expect(moves({ pulls: [lower, updated({}, [check('passed')])] })).toEqual(['promote']);
    expect(moves({ pulls: [lower, updated({ clean: false }, [check('passed')])] })).toEqual(['recheck']);
  });

  test('is retargeted when the one below is merged, and only then updated', () => {
    expect(moves({ pulls: [merged(), ready(on(2, 1))] })).toEqual(['retarget', 'redraft stack']);
    expect(choresOf({ pulls: [merged(), draft(on(2, 1))] })).toMatchObject([{ kind: 'retarget', base: 'main' }]);
    expect(moves({ pulls: [merged(), draft(on(2, 1, { base: 'main' }))] })).toEqual(['repair stack']);
    const done = draft(on(2, 1, { base: 'main', head: 'updated', markers: [...REVIEWED, update()] }));
    expect(moves({ pulls: [merged(), done] })).toEqual(['promote']);
    expect(moves({ pulls: [merged(), ready(on(2, 1, { isQueued: true }))] })).toEqual([]);
  });

  test('moves down to the layer that the one below was merged into', () => {
    const pulls = [ready({ head: 'with-2' }), merged(on(2, 1)), draft(on(3, 2))];
    expect(choresOf({ pulls })).toMatchObject([{ kind: 'retarget', pr: 3, base: 'ada/eng-1' }]);
    expect(choresOf({ pulls: pulls.with(0, merged({ closedAt: NOW })) })).toMatchObject([{ base: 'main' }]);
  });

  test('that GitHub closed with its base is brought back, and one that a person closed is not', () => {
    const byGitHub = (more = {}) => closed(on(2, 1, { closedAt: NOW, baseDeletions: [NOW], ...more }));
    const scene = { pulls: [merged(), byGitHub()], tickets: [ticket(2)] };
    expect(moves(scene)).toEqual(['restore']);
    expect(choresOf(scene)).toMatchObject([{ commit: HEAD, base: 'main' }]);
    expect(choresOf({ pulls: [closed(), byGitHub()] })).toMatchObject([{ kind: 'restore', base: 'ada/eng-1' }]);
    expect(moves({ pulls: [merged(), byGitHub({ closedAt: NOW - MINUTE })] })).toEqual([]);
    expect(moves({ pulls: [merged(), byGitHub({ baseDeletions: [1, 2, NOW] })] })).toEqual([]);
    expect(moves({ ...scene, tickets: [ticket(2, { columnKind: 'cancelled' })] })).toEqual([]);
  });

  test('stops and asks once when the one below is rejected, and goes on only as a person says', () => {
    const [question] = choresOf({ pulls: [closed(), draft(on(2, 1))] });
    expect(question).toMatchObject({ kind: 'ask-about-rejection', question: expect.stringContaining('reopen #1') });
    expect(moves({ pulls: [closed(), ready(on(2, 1))] })).toEqual(['redraft stack']);
    const local = { running: [running(job('author', 2))] };
    expect(moves({ pulls: [closed(), draft(on(2, 1))], local })).toEqual(['stop']);

    const asked = (...later) =>
      draft(on(2, 1, { markers: [...REVIEWED, mark('blocked', { job: question!.id }), ...later] }));
    const pulls = [closed(), asked(), ready(on(3, 2))];
    expect(moves({ pulls })).toEqual([]);
    expect(itemOf({ pulls }, 3).reason).toBe('waiting: #1 below it was closed without merging, and #2 asks what to do');
    expect(moves({ pulls: [closed(), asked(mark('answer'))] })).toEqual([]);
    expect(itemOf({ pulls: [closed(), asked(mark('answer'))] }, 2).stage).toBe('blocked');
    expect(moves({ pulls: [closed(), asked(mark('answer', { owes: true }))] })).toEqual(['retarget']);
    expect(moves({ pulls: [ready(), asked()] })).toEqual(['withdraw-question']);
  });

  test('that a person points elsewhere is reviewed again, since its diff has grown', () => {
    expect(moves({ pulls: [ready(), ready(on(2, 1, { base: 'main' }))] })).toEqual(['redraft stack']);
    const markers = [...PROMOTED, update({ widened: true })];
    expect(moves({ pulls: [ready(), draft(on(2, 1, { base: 'main', head: 'updated', markers }))] })).toEqual([
      'review',
    ]);
  });

  test('needs the pull requests below it read, merged or not', () => {
    expect(missingLayers([merged(on(2, 1)), ready(on(3, 2))])).toEqual([1]);
    expect(missingLayers([merged(on(2, 1)), ready(on(3, 3))])).toEqual([]);
  });
});

describe("a layer's CI", () => {
  function ci(more, state = 'passed', lower = ready()) {
    const proof = { check: { command: 'npm test', state }, withoutChange: { state: 'fail' } };
    const markers = [mark('work', { details: { proof } }), REVIEWED[1]];
    const scene = { pulls: [lower, draft(on(2, 1, { markers, ...more }))], policy: { runsChecks: true } };
    const { state: shown, text } = itemOf(scene, 2).evidence!.ci;
    return [shown, moves(scene).includes('promote'), text];
  }

  test('is "not run" where it runs only for the default branch, and our own check carries the layer', () => {
    expect(ci({ checks: [] })).toEqual(['not-run', true, expect.stringMatching(/^not run: .*own check passed/)]);
    expect(ci({ checks: [], headSeenAt: NOW }).slice(0, 2)).toEqual(['pending', false]);
    expect(ci({ checks: [] }, 'not-run').slice(0, 2)).toEqual(['pending', false]);
  });

  test('is not said to be watched after promotion once it has failed to start then', () => {
    const shown = (at: number) => {
      const layer = ready(on(2, 1, { checks: [], markedReady: { by: 'robin', at } }));
      return itemOf({ pulls: [ready(), layer], policy: { ci: 'after-ready' } }, 2).evidence!.ci.text;
    };
    expect(shown(NOW)).toMatch(/^checked after it is marked ready/);
    expect(shown(NOW - 60 * MINUTE)).toMatch(/^not run: test does not run/);
  });

  test('is never green on a part of what the bottom of the stack gets', () => {
    const lint = { checks: [check('passed', { name: 'lint' })] };
    expect(ci(lint)).toEqual(['not-run', true, expect.stringMatching(/^not run: test does not run/)]);
    const required = ready({ ...lint, requiredChecks: [{ name: 'build', appId: null }] });
    expect(ci(lint, 'passed', required)[2]).toMatch(/^not run: build does/);
    expect(ci({}).slice(0, 2)).toEqual(['passed', true]);
    expect(ci({ checks: [check('failed')] }).slice(0, 2)).toEqual(['failed', false]);
  });
});
