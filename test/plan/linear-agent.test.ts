import { describe, expect, test } from 'vitest';
import type { Panel, PanelRecords } from '../../lib/domain/panel.ts';
import { plan } from '../../lib/plan/plan.ts';
import {
  draft,
  job,
  MINUTE,
  mark,
  moves,
  NOW,
  note,
  person,
  ready,
  reason,
  recorded,
  running,
  type Scene,
  started,
  ticket,
  ticketNote,
  WORK,
  world,
} from './worlds.ts';

const request = ticketNote(1, { id: 'd1', place: 'delegation', createdAt: NOW - 5 * MINUTE });
const delegation = { request, refusal: null };
const BACKLOG = { column: 'Backlog', columnKind: 'backlog', assignee: person('cy') } as const;
const WORKING = ticket(1, { column: 'In Progress', columnKind: 'working' });
const stop = ticketNote(1, { id: 's1', place: 'stop', author: 'Sam', createdAt: NOW - 2 * MINUTE });
const stopped = (scene: Scene): Scene => ({ ...scene, agent: { stops: [stop], panels: null } });
const choreOf = (scene: Scene, kind: string) => plan(world(scene)).chores.find((chore) => chore.kind === kind);

describe('a delegated ticket', () => {
  test('queues with tier 1, from any column', () => {
    const tickets = [ticket(1, { assignee: person('bob') }), ticket(2), ticket(3, { ...BACKLOG, delegation })];
    expect(started({ tickets })).toEqual(['ENG-2', 'ENG-3', 'ENG-1']);
  });

  test('respects the limits on new tickets', () => {
    const scene = { tickets: [ticket(1, { ...BACKLOG, delegation })], pulls: [ready({ number: 2 })] };
    expect([started(scene), started({ ...scene, policy: { maxOpenPulls: 1 } })]).toEqual([['ENG-1'], []]);
  });

  test('whose delegation does not count is taken only if it would have been anyway', () => {
    const refused = { request, refusal: 'delegated by Gus, who is a guest' };
    expect(reason({ tickets: [ticket(1, { ...BACKLOG, delegation: refused })] })).toBe(refused.refusal);
    expect(started({ tickets: [ticket(1, { delegation: refused })] })).toEqual(['ENG-1']);
  });

  test('that has a pull request gets an answer, and no second one', () => {
    const scene = { tickets: [{ ...WORKING, delegation }], otherPulls: [{ number: 7, branch: 'eng-1', title: '' }] };
    expect(moves(scene)).toEqual(['answer-delegation']);
  });
});

describe('Stop', () => {
  const unreviewed = { tickets: [WORKING], pulls: [draft({ markers: [WORK] })] };

  test('lets nothing start or be promoted in the probe that sees it', () => {
    for (const scene of [unreviewed, { tickets: [WORKING], pulls: [draft()] }, { tickets: [ticket(1)] }]) {
      expect(moves(scene)).toHaveLength(1);
      expect(moves(stopped(scene))).toEqual(['obey-stop']);
      expect(reason(stopped(scene))).toBe('stopped by Sam in Linear; reply there to continue');
    }
  });

  test('ends the running job; a later reply or delegation then lets the work go on, and an earlier one does not', () => {
    const local = { running: [running(job('review'))] };
    const obeyed = (more: Scene) => choreOf(stopped({ ...unreviewed, local, ...more }), 'obey-stop');
    const later = { request: { ...request, createdAt: NOW }, refusal: null };
    const goesOn = { holds: false, jobIds: ['job-ENG-1'] };
    expect(obeyed({ unanswered: [ticketNote(1, { createdAt: NOW - 3 * MINUTE })] })).toMatchObject({ holds: true });
    expect(obeyed({ unanswered: [ticketNote(1)] })).toMatchObject(goesOn);
    expect(obeyed({ pulls: [draft({ unanswered: [note()] })] })).toMatchObject(goesOn);
    expect(obeyed({ tickets: [{ ...WORKING, delegation: later }] })).toMatchObject(goesOn);
  });

  test('is obeyed once, and leaves the operator’s own hold', () => {
    expect(moves(stopped({ ...unreviewed, local: { done: ['stop:s1'] } }))).toEqual(['review']);
    const paused = { ...unreviewed, local: recorded({ hold: { kind: 'paused', at: 0 } }) };
    expect(reason(stopped(paused))).toBe(reason(paused));
  });

  test('on a question ends the desk’s job, answers the question, and holds nothing', () => {
    const comment = ticketNote(1, { hasTrigger: true, createdAt: NOW - 3 * MINUTE });
    expect(moves(stopped({ unanswered: [comment] }))).toEqual(['obey-stop']);
    const scene = stopped({ unanswered: [comment], local: { running: [running({ kind: 'desk', comment })] } });
    expect(choreOf(scene, 'obey-stop')).toMatchObject({ holds: false, jobIds: ['job-desk'], toAnswer: [comment] });
  });
});

describe('the panel', () => {
  const PANEL: Panel = {
    ...{ id: 'p1', key: 'ENG-1', label: 'ENG-1', thread: 'root', createdAt: 0, isOpen: true },
    request: { id: 'p1', refusal: null },
  };

  /** Plans each scene in turn, remembering what was shown, and gives the updates of each. */
  function shows() {
    const records: PanelRecords = { shown: {}, failedAt: {} };
    return (scene: Scene, panels = [PANEL], now = NOW) => {
      const seen = world({ ...scene, agent: { stops: [], panels }, local: { ...scene.local, panels: records } });
      return plan({ ...seen, now }).chores.flatMap((chore) => {
        if (chore.kind !== 'update-panel') return [];
        records.shown[chore.panel] = chore.shown;
        return [chore.update];
      });
    };
  }
  const lines = (updates: ReturnType<ReturnType<typeof shows>>) =>
    updates.map(({ line }) => `${line?.type}: ${line?.body}`);
  const reviewing = {
    tickets: [WORKING],
    pulls: [draft({ markers: [WORK] })],
    local: { running: [running(job('review'))] },
  };

  test('shows the plan, the stage and the link once, and ticks only what passed', () => {
    const show = shows();
    const [update] = show(reviewing);
    expect(update).toMatchObject({ line: { body: 'Review in a fresh session' }, work: { pull: { number: 1 } } });
    expect(update!.work!.steps.slice(0, 3)).toEqual([
      { content: 'Write the change', status: 'completed' },
      { content: expect.stringMatching(/^Run the checks \(/), status: 'canceled' },
      { content: 'Review in a fresh session', status: 'inProgress' },
    ]);
    expect(show(reviewing)).toEqual([]);
  });

  test('is kept from going stale while a job runs, and costs nothing while it waits', () => {
    const show = shows();
    show(reviewing);
    expect(show(reviewing, [PANEL], NOW + 21 * MINUTE)).toMatchObject([{ line: { ephemeral: true } }]);
    const done = { tickets: [WORKING], pulls: [ready()] };
    expect(lines(show(done))).toEqual([expect.stringMatching(/^response: \[Pull request #1\]\(.*\) is ready/)]);
    expect(show(done, [PANEL], NOW + 600 * MINUTE)).toEqual([]);
    expect(show({ pulls: [ready({ state: 'merged', closedAt: NOW })] })).toEqual([]);
  });

  test('asks the question as text, and asks again after a reply that steers nothing', () => {
    const show = shows();
    const markers = [mark('blocked', { details: { question: 'Ask @ada?' } })];
    const blocked = { tickets: [WORKING], pulls: [draft({ markers })] };
    expect(lines(show(blocked))).toEqual(['elicitation: Ask @\u200bada?']);
    const byGuest = { ...PANEL, request: { id: 'r1', refusal: 'Gus is a guest' } };
    expect(lines(show(blocked, [byGuest]))).toEqual([expect.stringMatching(/^elicitation: .*Gus is a guest.*Ask/s)]);
  });

  test('of a mention is acknowledged and then closed; one that nothing comes of says why', () => {
    const show = shows();
    const unanswered = [ticketNote(1, { hasTrigger: true, thread: 'root' })];
    expect(lines(show({ unanswered }))).toEqual(['thought: I have your message, and an answer follows.']);
    expect([lines(show({})), show({})]).toEqual([['response: I have answered on the ticket.'], []]);
    const byGuest = { ...PANEL, request: { id: 'r1', refusal: 'Gus is a guest' } };
    expect(lines(show({}, [byGuest]))).toEqual(['response: I cannot act on this: Gus is a guest.']);
    expect(lines(shows()({ unanswered, policy: { answer: 'off' } }))).toEqual([expect.stringContaining('LO_ANSWER')]);
    expect(shows()({}, [{ ...PANEL, isOpen: false }])).toEqual([]);
  });

  test('that is newest shows the work', () => {
    expect(lines(shows()(reviewing, [PANEL, { ...PANEL, id: 'p2' }]))).toEqual([
      "response: The work is shown in this ticket's newest thread.",
      'thought: Review in a fresh session',
    ]);
  });

  test('is opened for a draft that has none, unless the API fails', () => {
    const opens = (panels: Panel[] | null, failedAt = {}) =>
      moves({
        ...reviewing,
        agent: { stops: [], panels },
        local: { ...reviewing.local, panels: { shown: {}, failedAt } },
      });
    expect(opens([], { 'ENG-1': NOW - 11 * MINUTE, 'ENG-2': NOW })).toEqual(['open-panel']);
    expect([opens(null), opens([], { 'ENG-1': NOW }), opens([PANEL], { '*': NOW })]).toEqual([[], [], []]);
  });
});
