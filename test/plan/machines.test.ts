import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { ServedRepository, WorkerMachine } from '../../lib/domain/machines.ts';
import { folderOf } from '../../lib/plan/housekeeping.ts';
import { canUseResult, placeJob } from '../../lib/plan/machines.ts';
import { plan } from '../../lib/plan/plan.ts';
import { NEW_TICKETS, NO_ACCESS, SET_UP } from '../../lib/plan/push-blocks.ts';
import {
  draft,
  job,
  MINUTE,
  moves,
  NOW,
  REPO,
  reason,
  recorded,
  running,
  type Scene,
  ticket,
  WORK,
  world,
} from './worlds.ts';

const policy = { login: 'robin', linearUser: 'ada', machineWaitMs: 10 * MINUTE };

function machine(
  name: string,
  slots: number,
  more: Partial<WorkerMachine> = {},
  served: Partial<ServedRepository> = {},
) {
  return {
    ...{
      name,
      state: 'joined',
      seenAt: NOW,
      capacityText: '',
      pause: null,
      worktrees: [],
      blocks: [],
      linearUser: 'ada',
    },
    ...{ capacity: { withModel: slots, withoutModel: slots }, whyNoNewTickets: null, diskProblem: null },
    repositories: [{ repo: REPO, login: 'robin', problem: null, runsChecks: true, screenshotBlocker: null, ...served }],
    ...more,
  } as WorkerMachine;
}

const block = (key: string, until = NOW + 1) => ({
  repo: REPO,
  key,
  reason: 'it was refused',
  needsPerson: true,
  until,
});
const rateLimit = { ...block(NO_ACCESS), needsPerson: false };
const paused = (cause, minutes: number) => ({ pause: { cause, since: NOW - minutes * MINUTE, until: NOW } });
const placesIn = (scene: Scene) => [...plan(world({ policy, ...scene })).places.values()];
const tickets = (count: number) => Array.from({ length: count }, (_, index) => ticket(index + 1));

/** ENG-1 waits for its review, and `a` has its session. */
function atHome(a: WorkerMachine, waitingSince?: number): Scene {
  const local = { homes: { 'ENG-1': { machine: 'a', waitingSince } } };
  return { policy, pulls: [draft({ markers: [WORK] })], machines: [a, machine('b', 5)], local };
}

test('every free slot is used, and no machine gets more than it has room for, whatever memory the gate has', () => {
  const sizes = fc.array(fc.record({ slots: fc.nat(4), busy: fc.nat(4) }), { maxLength: 5 });
  const holds = fc.property(sizes, fc.nat(12), (all, wanted) => {
    const machines = all.map(({ slots }, index) => machine(`m${index}`, slots));
    const busy = all.flatMap((one, index) =>
      Array.from({ length: one.busy }, (_, n) =>
        running(job('review', 100 + 10 * index + n), { machine: `m${index}` }),
      ),
    );
    const places = placesIn({
      machines,
      tickets: tickets(wanted),
      local: { running: busy },
      machine: { availableBytes: 0 },
    });
    const free = all.map((one) => Math.max(0, one.slots - one.busy));
    expect(places).toHaveLength(
      Math.min(
        wanted,
        free.reduce((sum, one) => sum + one, 0),
      ),
    );
    for (const [index, room] of free.entries()) {
      expect(places.filter((place) => place.machine === `m${index}`).length).toBeLessThanOrEqual(room);
    }
  });
  fc.assert(holds, { seed: 1 });
});

test.each<[string, WorkerMachine, number | undefined, object[]]>([
  ['has a slot', machine('a', 1), undefined, [{ machine: 'a' }]],
  ['is full', machine('a', 0), NOW - 9 * MINUTE, []],
  ['has been full for too long', machine('a', 0), NOW - 10 * MINUTE, [{ machine: 'b', movedFrom: 'a' }]],
  ['has just gone', machine('a', 1, { state: 'gone', seenAt: NOW - 9 * MINUTE }), undefined, []],
  ['has long gone', machine('a', 1, { state: 'gone', seenAt: 0 }), undefined, [{ machine: 'b', movedFrom: 'a' }]],
  ['may try its login again', machine('a', 1, paused('login', 9)), undefined, [{ machine: 'a' }]],
  [
    'has failed to log in for too long',
    machine('a', 9, paused('login', 10)),
    undefined,
    [{ machine: 'b', movedFrom: 'a' }],
  ],
  ['is past its usage limit', machine('a', 1, paused('usage', 300)), undefined, [{ machine: 'a' }]],
  [
    'is past the limit that would cost extra',
    machine('a', 1, paused('extra-usage', 300)),
    undefined,
    [{ machine: 'a' }],
  ],
  [
    'went just before the gate stopped',
    machine('a', 1, { state: 'left', seenAt: 0, unwatchedMs: NOW - MINUTE }),
    undefined,
    [],
  ],
  ['is at a rate limit', machine('a', 1, { blocks: [rateLimit] }), NOW - 9 * MINUTE, []],
  [
    'has long been at one',
    machine('a', 1, { blocks: [rateLimit] }),
    NOW - 10 * MINUTE,
    [{ machine: 'b', movedFrom: 'a' }],
  ],
  [
    'has lost its token',
    machine('a', 1, { blocks: [block(NO_ACCESS)] }),
    undefined,
    [{ machine: 'b', movedFrom: 'a' }],
  ],
  ['is refused', machine('a', 1, { state: 'refused' }), undefined, [{ machine: 'b', movedFrom: 'a' }]],
  ['lost the repository', machine('a', 1, {}, { problem: '404' }), undefined, [{ machine: 'b', movedFrom: 'a' }]],
])('the machine with the session %s', (_, home, waitingSince, places) => {
  expect(placesIn(atHome(home, waitingSince))).toEqual(places);
});

test('a job that waits for its machine says so, and holds up no other', () => {
  const scene = { ...atHome(machine('a', 0)), tickets: [ticket(2)] };
  expect(reason(scene)).toContain('a, which has its session, has no free slot');
  expect(plan(world(scene)).waitingForHome).toEqual([['ENG-1']]);
  expect(placesIn(scene)).toEqual([{ machine: 'b' }]);
});

test.each<[WorkerMachine, string]>([
  [machine('a', 1, { repositories: [] }), 'acme/shop is not among its settings'],
  [machine('a', 1, {}, { login: 'sam' }), 'it works on GitHub as sam, and the gate as robin'],
  [machine('a', 1, { linearUser: null }), 'it has no key for Linear'],
  [machine('a', 1, { linearUser: 'sam' }), 'in Linear as someone other than the gate'],
  [machine('a', 1, { blocks: [block(NO_ACCESS)] }), 'it was refused'],
  [machine('a', 1, { blocks: [block(SET_UP)] }), 'it was refused'],
  [machine('a', 1, {}, { runsChecks: false }), 'its LO_CHECK_COMMAND is off'],
  [machine('a', 1, { whyNoNewTickets: 'its week is used' }), 'its week is used'],
])('a machine that cannot do the job is passed over: %#', (unfit, why) => {
  const scene = { policy: { ...policy, runsChecks: true }, tickets: tickets(1) };
  expect(reason({ ...scene, machines: [unfit] })).toContain(why);
  expect(placesIn({ ...scene, machines: [unfit, machine('b', 1)] })).toEqual([{ machine: 'b' }]);
});

test("the gate's pause, budget and LO_MAX_AGENTS hold for all machines together", () => {
  const scene = { machines: [machine('a', 3), machine('b', 3)], tickets: tickets(6) };
  expect(placesIn({ ...scene, policy: { ...policy, maxAgents: 4 } })).toHaveLength(4);
  expect(placesIn({ ...scene, local: { paused: true } })).toEqual([]);
  expect(placesIn({ ...scene, policy: { ...policy, dailyBudgetUsd: 5 }, local: { spentTodayUsd: 5 } })).toEqual([]);
});

test('a worktree is removed from the machine that its ticket has left, and not from the one that has it', () => {
  const worktrees = [{ repo: REPO, folder: folderOf(draft().branch), key: 'ENG-1', keptAt: null }];
  const scene = { ...atHome(machine('a', 0)), machines: ['a', 'b'].map((name) => machine(name, 0, { worktrees })) };
  const { chores } = plan(world(scene));
  expect(chores.filter(({ kind }) => kind === 'clean')).toMatchObject([{ machine: 'b' }]);
});

test("one machine's pause is one alert, with its name", () => {
  const pause = { cause: 'login', since: 1, until: NOW + 1 } as const;
  const scene = { policy: { ...policy, notifies: true }, machines: [machine('a', 0, { pause }), machine('b', 1)] };
  const { chores } = plan(world(scene));
  expect(chores).toMatchObject([{ alert: { event: 'paused', reason: expect.stringMatching(/^a: /) } }]);
  expect(moves({ ...scene, local: { done: [chores[0].once!] } })).toEqual([]);
});

test("a machine's block ends by itself, holds only the jobs that it concerns, and is an alert with its name", () => {
  expect(placesIn({ tickets: tickets(1), machines: [machine('a', 1, { blocks: [block(SET_UP, NOW)] })] })).toHaveLength(
    1,
  );
  const scene = atHome(machine('a', 1, { blocks: [block(SET_UP)] }));
  expect(placesIn(scene)).toEqual([{ machine: 'a' }]);
  const { chores } = plan(world({ ...scene, policy: { ...policy, notifies: true } }));
  expect(chores.filter(({ kind }) => kind === 'notify')).toMatchObject([{ alert: { reason: 'a: it was refused' } }]);
});

test("when a machine's block is over, one job tries there, and the others go elsewhere", () => {
  const machines = [machine('a', 5, { blocks: [block(SET_UP, NOW)] }), machine('b', 1)];
  expect(placesIn({ machines, tickets: tickets(4) })).toEqual([{ machine: 'a' }, { machine: 'b' }]);
  const local = { running: [running(job('author', 9), { machine: 'a', startedAt: NOW })] };
  expect(placesIn({ machines, tickets: tickets(4), local })).toEqual([{ machine: 'b' }]);
});

/** Where a job of ENG-1 goes, once it has waited long enough for `a`. */
function movesTo(kind, machines: WorkerMachine[], busy: string[] = []): string | undefined {
  const wanted = { job: job(kind), isNewTicket: false, starting: [] };
  const scene = { ...atHome(machines[0], 0), machines };
  return placeJob(
    wanted,
    busy.map((name) => ({ machine: name })),
    world(scene),
  ).place?.machine;
}
const noSlots = { capacity: { withModel: 0, withoutModel: 0 } };
const gone = { state: 'gone', seenAt: 0 } as const;

test.each<[string, string, Partial<WorkerMachine>, ReturnType<typeof block>, string | undefined]>([
  ['review', 'its set-up fails', gone, block(SET_UP), undefined],
  ['screenshot', 'its set-up fails', gone, block(SET_UP), undefined],
  ['fix', 'its key fails', gone, block(NEW_TICKETS), undefined],
  ['review', 'its key fails', gone, block(NEW_TICKETS), 'b'],
  ['review', 'its set-up once failed', gone, block(SET_UP, NOW), 'b'],
  [
    'author',
    'its set-up once failed, as it now does at home',
    { blocks: [block(SET_UP)] },
    block(SET_UP, NOW),
    undefined,
  ],
  ['fix', 'its key once failed, as it now does at home', { blocks: [block('ENG-1')] }, block('ENG-1', NOW), undefined],
  ['fix', 'its set-up once failed, and the key fails at home', { blocks: [block('ENG-1')] }, block(SET_UP, NOW), 'b'],
  ['author', 'its key once failed, and set-up fails at home', { blocks: [block(SET_UP)] }, block('ENG-1', NOW), 'b'],
  [
    'review',
    'its set-up once failed, and the token fails at home',
    { blocks: [block(NO_ACCESS)] },
    block(SET_UP, NOW),
    'b',
  ],
  ['review', 'its set-up once failed, and home has no slots', noSlots, block(SET_UP, NOW), 'b'],
])('the move of a job of kind %s to the only other machine, when %s', (kind, _, home, fault, expected) => {
  expect(movesTo(kind, [machine('a', 1, home), machine('b', 5, { blocks: [fault] })])).toBe(expected);
});

test.each(['author', 'review', 'fix', 'screenshot'])(
  'a job of kind %s waits for a busy machine, and avoids one whose set-up has failed',
  (kind) => {
    const machines = [machine('a', 1, gone), machine('b', 5, { blocks: [block(SET_UP, NOW)] }), machine('c', 1)];
    expect([movesTo(kind, machines), movesTo(kind, machines, ['c'])]).toEqual(['c', undefined]);
  },
);

test.each<[string, number, WorkerMachine, object]>([
  ['stays until it has failed there', 0, machine('b', 5), { machine: 'a' }],
  ['moves at once after that', 1, machine('b', 5), { machine: 'b', movedFrom: 'a' }],
  ['stays if no other is sound', 1, machine('b', 5, { blocks: [block(SET_UP, NOW)] }), { machine: 'a' }],
])("a review whose own machine's set-up fails %s", (_, failures, other, place) => {
  const home = machine('a', 1, { blocks: [block(SET_UP)] });
  const scene = atHome(home);
  const local = { ...scene.local, ...recorded({ failures }) };
  expect(placesIn({ ...scene, machines: [home, other], local })).toEqual([place]);
});

test("another ticket's block does not cut short the wait for a rate limit", () => {
  const scene = atHome(machine('a', 1, { blocks: [rateLimit, block('ENG-2')] }));
  expect(placesIn(scene)).toEqual([]);
  expect(reason(scene)).toContain('a, which has its session, is held up');
});

test('a job waits for its machine while another finds out whether a block there is over', () => {
  const scene = atHome(machine('a', 5, { blocks: [block(SET_UP, NOW)] }));
  const starting = [{ job: job('author', 2), place: { machine: 'a' } }];
  const placed = placeJob({ job: job('author', 1), isNewTicket: false, starting }, [], world(scene));
  expect(placed).toEqual({ refusal: 'a, which has its session, is held up: it was refused', waitsForHome: true });
});

test('screenshots avoid a machine whose trial screenshot failed, unless it failed on all', () => {
  const placeAmong = (...failed: boolean[]) => {
    const machines = failed.map((one, index) => machine('ab'[index], 5, {}, { failedTrialScreenshot: one }));
    const wanted = { job: job('screenshot'), isNewTicket: false, starting: [] };
    return placeJob(wanted, [], world({ ...atHome(machines[0]), machines })).place;
  };
  expect([placeAmong(true, false), placeAmong(true, true)]).toEqual([{ machine: 'b' }, { machine: 'a' }]);
});

test('a screenshot waits a while for the only machine whose trial screenshot passed', () => {
  const placeAfter = (minutes: number) => {
    const passed = machine('b', 1, { state: 'gone', seenAt: NOW - minutes * MINUTE });
    return movesTo('screenshot', [machine('a', 1, {}, { failedTrialScreenshot: true }), passed]);
  };
  expect([placeAfter(9), placeAfter(10)]).toEqual([undefined, 'a']);
});

test.each<[string, Partial<WorkerMachine>, string | undefined]>([
  ['has just been refused by Claude', { ...paused('login', 9), ...noSlots }, undefined],
  ['has long been refused by Claude', { ...paused('login', 10), ...noSlots }, 'a'],
  ['has a full disk', { diskProblem: 'its disk is full', ...noSlots }, 'a'],
  ['has a revoked token', { blocks: [block(NO_ACCESS)] }, 'a'],
])('the place of a screenshot, when the only machine whose trial screenshot passed %s', (_, fault, expected) => {
  const machines = [machine('a', 1, {}, { failedTrialScreenshot: true }), machine('b', 1, fault)];
  expect(movesTo('screenshot', machines)).toBe(expected);
});

test('a saved result that names commits or files is used only on the machine that has them', () => {
  const usable = (kind, savedOn) =>
    [undefined, { machine: 'a' }, { machine: 'b' }].map((at) => canUseResult(job(kind), savedOn, at));
  expect(usable('screenshot', 'a')).toEqual([false, true, false]);
  expect(usable('fix', null)).toEqual([true, false, false]);
  expect(usable('review', 'a')).toEqual([true, true, true]);
});
