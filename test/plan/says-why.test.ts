import { describe, expect, test } from 'vitest';
import { controlTicket } from '../../lib/loop/control.ts';
import { plan } from '../../lib/plan/plan.ts';
import { questionBeyondReason } from '../../lib/plan/questions.ts';
import { afterComment, afterPark, afterRetry, FRESH_RECORD } from '../../lib/plan/records.ts';
import { readRecord } from '../../lib/store/records.ts';
import { open } from '../store/fixture.ts';
import {
  draft,
  mark,
  moves,
  NOW,
  note,
  PROMOTED,
  ready,
  recorded,
  type Scene,
  ticket,
  ticketNote,
  WORK,
  world,
} from './worlds.ts';

const itemOf = (scene: Scene) => plan(world(scene)).items[0]!;
const choreOf = (kind: string, scene: Scene) => plan(world(scene)).chores.find((chore) => chore.kind === kind);
const CANCELLED = { hold: { kind: 'cancelled', at: 0 } } as const;

const KEY = 'TASK-1';
const TASK = ticket(1, { key: KEY, label: KEY, source: 'task', assignee: null });
const origin = { key: KEY, label: KEY, assignee: null, since: 0 };
const message = (body: string) => ticketNote(1, { key: KEY, label: KEY, place: 'chat', body });

describe('a ticket that is parked before it has a pull request', () => {
  test('names the cause', () => {
    const record = afterPark({ ...FRESH_RECORD, lastError: 'an older error' }, 'It failed.\n\nNo drafts here', NOW);
    const item = itemOf({ tickets: [ticket(1)], local: recorded(record) });
    expect(item).toMatchObject({ stage: 'parked', question: expect.stringMatching(/It failed.\n\nNo drafts here$/) });
    expect(item.reason).toMatch(/The cause: It failed. No drafts here$/);
    expect(questionBeyondReason(item)).toBeNull();
  });

  test('names its last error, if an earlier release parked it', () => {
    const local = recorded({ hold: { kind: 'parked', at: 0 }, lastError: 'invalid refspec' });
    expect(itemOf({ tickets: [ticket(1)], local }).reason).toMatch(/The cause: invalid refspec$/);
  });
});

describe('a question', () => {
  const asking = (question: string, more = {}) => ({
    pulls: [draft({ markers: [mark('blocked', { details: { question } })], ...more })],
  });

  test('is given in full if its line is cut, and not twice otherwise', () => {
    const long = `${'Some context. '.repeat(60)}\n\nWhich key?`;
    expect(questionBeyondReason(itemOf(asking(long)))).toBe(long);
    expect(questionBeyondReason(itemOf(asking('Use `a`?\n\nOr b?')))).toBeNull();
  });

  test('stays open when a person marks the pull request ready, which stays as they left it', () => {
    const scene = asking('Which key?', { isDraft: false, draftToggles: 1, mergeable: 'no' });
    expect(itemOf(scene)).toMatchObject({ stage: 'blocked', question: 'Which key?', isDraft: false });
    expect(moves(scene)).toEqual([]);
  });
});

describe('a comment that the agent failed to answer', () => {
  const failing = { ...recorded({ failures: 3 }), done: ['see:n1'] };
  const PARKED = [...PROMOTED, mark('parked', { waiting: ['n1'] })];
  const scene = (markers, unanswered = [note()], record = {}): Scene => ({
    pulls: [ready({ markers, unanswered })],
    local: { ...recorded(record), done: ['see:n1'] },
  });

  test('waits behind the park, at no cost', () => {
    expect(choreOf('park', { ...scene(PROMOTED), local: failing })).toMatchObject({ isFinal: false });
    expect(moves(scene(PARKED))).toEqual([]);
    expect(itemOf(scene(PARKED))).toMatchObject({ stage: 'parked', unanswered: 1 });
  });

  test('is answered after a retry', () => {
    expect(moves(scene(PARKED, [note()], afterRetry(itemOf(scene(PARKED)), FRESH_RECORD)))).toEqual(['resume']);
    expect(moves(scene([...PARKED, mark('resumed', { retries: true, draftToggles: 1 })]))).toEqual(['reply']);
  });

  test('is answered along with a further comment', () => {
    const { jobs, items } = plan(world(scene(PARKED, [note(), note('n2')])));
    expect([jobs, items]).toMatchObject([[{ kind: 'reply' }], [{ unanswered: 2 }]]);
  });

  test('has the park for its answer if no retry can follow', () => {
    const pulls = [ready({ state: 'merged', unanswered: [note()] })];
    expect(choreOf('park', { pulls, local: failing })).toMatchObject({ isFinal: true });
  });

  test('on the ticket, is told there why it waits', () => {
    const pulls = [ready({ markers: [...PROMOTED, mark('parked', { waiting: ['t1'], text: 'Parked.' })] })];
    expect(choreOf('tell-halt', { pulls, tickets: [ticket(1)], unanswered: [ticketNote(1)] })).toMatchObject({
      text: 'Parked.\n\nhttps://github.example/pull/1',
    });
    expect(choreOf('tell-halt', { pulls, tickets: [ticket(1)] })).toBeUndefined();
  });
});

describe('a retry', () => {
  test.each([
    ['ready', ready(), false],
    ['ready, and has a conflict', ready({ mergeable: 'no' }), false],
    ['ready, and parked', ready({ markers: [...PROMOTED, mark('parked')] }), true],
    ['a draft', draft({ markers: [WORK] }), true],
  ])('after a cancel of one that is %s is posted only if that lifts something', (_, pull, retry) => {
    expect(afterRetry(itemOf({ pulls: [pull], local: recorded(CANCELLED) }), FRESH_RECORD)).toMatchObject({
      retry,
      hold: null,
    });
  });

  test.each([
    ['with a pull request', { pulls: [draft()] }],
    ['that the operator has cancelled too', { pulls: [draft()], local: recorded(CANCELLED) }],
    ['that was parked before it had one', { local: recorded({ hold: { kind: 'parked', at: 0 } }) }],
  ])('of a ticket that is cancelled in Linear, %s, says why it cannot', (_, scene) => {
    const item = itemOf({ tickets: [ticket(1, { column: 'Canceled', columnKind: 'cancelled' })], ...scene });
    const store = open();
    expect(() => controlTicket({ store }, 'retry', item)).toThrow('cannot be retried: the ticket is in Canceled');
    expect(readRecord(store, 'ENG-1').retry).toBe(false);
  });

  test('of a ticket that waits for its repository is refused, unless the question could not be posted', () => {
    const retry = (refused: string[]) =>
      controlTicket({ store: open() }, 'retry', {
        ...itemOf({ tickets: [ticket(1)] }),
        repo: '',
        stage: 'blocked',
        refused,
      });
    expect(() => retry([])).toThrow('it has no repository yet');
    expect(retry(['ask for its repository'])).toContain('will be retried');
  });
});

describe('a task', () => {
  test('is called one', () => {
    expect(itemOf({ tickets: [TASK], local: { paused: true } }).reason).toMatch(/^waiting to take the task/);
    const local = { records: { [TASK.key]: { ...FRESH_RECORD, hold: { kind: 'parked', at: 0 } } } } as const;
    expect(itemOf({ tickets: [TASK], local }).reason).toMatch(/run `retry` or write in its chat$/);
  });

  test.each([
    ['parked', 'halt:parked'],
    ['disputed', 'halt:disputed'],
    ['blocked', 'its-job'],
  ] as const)('that is %s says so in its chat, with the link', (kind, occasion) => {
    const pulls = [draft({ origin, markers: [WORK, mark(kind, { job: 'its-job', text: 'Stopped.' })] })];
    expect(choreOf('tell-halt', { pulls, tickets: [TASK] })).toMatchObject({
      occasion,
      text: 'Stopped.\n\nhttps://github.example/pull/1',
    });
  });

  test('says so each time that it becomes ready', () => {
    const promoted = (draftToggles: number) => {
      const markers = [...PROMOTED, mark('ready', { draftToggles: draftToggles - 1, handover: true })];
      return { pulls: [ready({ origin, draftToggles, markers })], tickets: [TASK] };
    };
    const first = choreOf('tell-ticket', promoted(1))!;
    const local = { done: [first.once!] };
    expect(choreOf('tell-ticket', { ...promoted(1), local })).toBeUndefined();
    expect(choreOf('tell-ticket', { ...promoted(3), local })).toMatchObject({ occasion: `${first.occasion}:3` });
  });

  test.each([
    ['before its pull request', []],
    ['with a draft', [draft({ origin, markers: [] })]],
  ])('that is cancelled %s gives thanks a 👍, and stays cancelled', (_, pulls) => {
    const local = { records: { [KEY]: { ...FRESH_RECORD, ...CANCELLED } } };
    const { jobs, chores } = plan(world({ pulls, tickets: [TASK], unanswered: [message('Thanks!')], local }));
    expect([...jobs, ...chores].map(({ kind }) => kind).filter((kind) => kind !== 'describe')).toEqual(['acknowledge']);
  });

  test('that is cancelled goes on after a request, but not after thanks that an agent is to read', () => {
    const record = { ...FRESH_RECORD, ...CANCELLED };
    expect(afterComment(record, message('thanks'))).toMatchObject(CANCELLED);
    expect(afterComment(record, message('thanks, but make it green'))).toMatchObject({ hold: null });
  });
});
