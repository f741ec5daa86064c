import { describe, expect, test } from 'vitest';
import type { SubIssue, TicketDetails } from '../../lib/domain/ticket.ts';
import { effectOfAnswer, isRestart } from '../../lib/plan/answers.ts';
import { historyOf } from '../../lib/plan/history.ts';
import { plan } from '../../lib/plan/plan.ts';
import { optionsIfTooLarge } from '../../lib/plan/splits.ts';
import {
  CLAIM,
  draft,
  mark,
  moves,
  note,
  reason,
  type Scene,
  started,
  ticket,
  ticketNote,
  WORK,
  world,
} from './worlds.ts';

function sub(n: number, more: Partial<SubIssue> = {}): SubIssue {
  const where = { column: 'Todo', columnKind: 'ready', isStarted: false } as const;
  return { key: `ENG-${n}`, label: `ENG-${n}`, ...where, assignee: 'ada', isBlockedByParent: false, ...more };
}

const reasonOf = (label: string, scene: Scene) => plan(world(scene)).items.find((one) => one.label === label)?.reason;

describe('a parent', () => {
  const backlog = { column: 'Backlog', columnKind: 'backlog' } as const;
  const delegation = { request: ticketNote(2), refusal: null };

  test.each<[string, boolean, Partial<SubIssue>, Scene?]>([
    ['in the ready column', false, {}],
    ["tier 2's", false, { assignee: 'bob' }],
    ['in progress', false, { columnKind: 'working', isStarted: true }],
    ['in review', false, { columnKind: 'review', isStarted: true }],
    ['in QA', false, { columnKind: 'elsewhere', isStarted: true }],
    ['in triage', true, { columnKind: 'elsewhere' }],
    ["someone else's", true, { assignee: 'eve' }],
    ["someone else's, with our pull request", false, { assignee: 'eve' }, { pulls: [draft({ number: 2 })] }],
    ["someone else's, and delegated", false, { assignee: 'eve' }, { tickets: [ticket(2, { delegation })] }],
    ['unassigned', true, { assignee: null }],
    ['unassigned, which is allowed', false, { assignee: null }, { policy: { allowUnassigned: true } }],
    ['in the backlog', true, backlog],
    ['in the backlog, which is allowed', false, backlog, { policy: { allowBacklog: true } }],
    ['blocked by it', true, { isBlockedByParent: true }],
  ])('whose sub-issue is %s: taken is %s', (_, isTaken, more, scene = {}) => {
    const tickets = [ticket(1, { subIssues: [sub(2, more)] }), ...(scene.tickets ?? [])];
    expect(started({ ...scene, tickets }).includes('ENG-1')).toBe(isTaken);
  });

  test('names the sub-issues that it waits for, and holds none of them up', () => {
    const subIssues = [sub(2, { column: 'In Review', isStarted: true }), sub(3), sub(4, { assignee: 'eve' })];
    const scene = { tickets: [ticket(1, { subIssues }), ticket(3)] };
    expect(reason(scene)).toBe('its sub-issues come first: ENG-2 (In Review), ENG-3 (Todo)');
    expect(started(scene)).toEqual(['ENG-3']);
    expect(reason({ tickets: [ticket(1, { subIssues: [2, 3, 4, 5, 6, 7, 8].map((n) => sub(n)) })] })).toMatch(
      /ENG-6 \(Todo\) and 2 more$/,
    );
  });

  test('that the desk has claimed is taken', () => {
    expect(started({ tickets: [ticket(1, { subIssues: [sub(2)], claim: CLAIM, columnKind: 'working' })] })).toEqual([
      'ENG-1',
    ]);
  });
});

const PARTS = [
  { title: 'Store it', description: 'A table.' },
  { title: 'Show it', description: 'A page.' },
];
const PROPOSED = mark('blocked', { id: 'proposal', details: { question: 'Shall I split it?', parts: PARTS } });
const AGREED = mark('answer', { split: 'agreed' });
const DECLINED = mark('answer', { split: 'declined' });
const FILED = mark('closed', { details: { filedAs: ['ENG-2', 'ENG-3'] } });
const RETRY = mark('resumed', { retries: true });
const CHANGE = mark('answer', { owes: true });
const empty = (...markers: ReturnType<typeof mark>[]) => draft({ markers, size: { files: 0, added: 0, removed: 0 } });

describe('a proposed split', () => {
  test.each([
    ['nothing', [], []],
    ['a question', [mark('answer')], []],
    ['a park and a question', [mark('parked'), mark('answer')], []],
    ['a yes', [AGREED], ['split']],
    ['a yes on the ticket', [mark('resumed', { split: 'agreed' })], ['split']],
    ['a yes and a retry', [AGREED, RETRY], ['split']],
    ['a yes and a no', [AGREED, DECLINED], ['author']],
    ['a yes and a change', [AGREED, CHANGE], ['author']],
    ['a no', [DECLINED], ['author']],
    ['a retry', [RETRY], ['author']],
    ['a change', [CHANGE], ['author']],
    ['a change and a new proposal', [CHANGE, PROPOSED], []],
    ['a new proposal and a yes', [CHANGE, PROPOSED, AGREED], ['split']],
    ['the filing, while the draft is open', [AGREED, FILED, CHANGE], ['split']],
  ])('followed by %s', (_, later, expected) => {
    expect(moves({ pulls: [empty(PROPOSED, ...later)] })).toEqual(expected);
  });

  test('is the question that a person sees, also after it was talked about', () => {
    const [item] = plan(world({ pulls: [empty(PROPOSED, mark('answer'))] })).items;
    expect(item).toMatchObject({ stage: 'blocked', question: 'Shall I split it?' });
  });

  test('is not filed while a comment waits, or once the ticket is cancelled', () => {
    const pull = empty(PROPOSED, AGREED);
    expect(moves({ pulls: [{ ...pull, unanswered: [note('n', { body: 'Wait!' })] }] })).toEqual(['reply']);
    expect(moves({ pulls: [pull], tickets: [ticket(1, { columnKind: 'cancelled' })] })).toEqual(['close']);
  });

  test.each([
    ['yes', 'none', 'agreed'],
    ['Yes, please split it. Thanks!', 'ticket', 'agreed'],
    ['`yes`', 'change', 'agreed'],
    ['@orchestrator go ahead', 'whole', 'agreed'],
    ['> Reply `no` to have it done as one\n\n👍🏽', 'none', 'agreed'],
    ['no', 'split', 'declined'],
    ["No, don't split it", 'none', 'declined'],
    ['One pull request will do.', 'whole', 'declined'],
    ['Three tickets, why not', 'split', 'unclear'],
    ['yes?', 'split', 'unclear'],
    ['> yes', 'split', 'unclear'],
    ['Thanks', 'none', null],
    ['Yes, but join 1 and 2', 'change', null],
    ['No, swap them', 'change', null],
    ['yesterday', 'none', null],
  ] as const)('%j, which the agent reads as %s, is %s', (body, action, split) => {
    const pull = empty(PROPOSED);
    const effect = effectOfAnswer(action, note('n', { body }), pull, historyOf(pull));
    expect(effect).toMatchObject({ split, needsTicket: false, owes: !split && action === 'change' });
  });

  test('gets no consent from a yes that came before it, and a yes to another question splits nothing', () => {
    const verdict = (pull: ReturnType<typeof empty>, more = {}) =>
      effectOfAnswer('none', note('n', { body: 'yes', ...more }), pull, historyOf(pull)).split;
    expect(verdict(empty(PROPOSED), { createdAt: PROPOSED.createdAt - 1 })).toBeNull();
    expect(verdict(empty(mark('blocked')))).toBeNull();
    expect(verdict(empty(PROPOSED, DECLINED))).toBeNull();
  });

  test('holds its parts until the draft is closed, as they may not be in order yet', () => {
    const tickets = [ticket(1, { columnKind: 'working', subIssues: [sub(2), sub(3)] }), ticket(2), ticket(3)];
    const filing = { tickets, pulls: [empty(PROPOSED, AGREED)] };
    expect(started(filing)).toEqual([]);
    expect(reasonOf('ENG-3', filing)).toBe('pull request #1 of its parent ENG-1 is still open');
    expect(started({ tickets, pulls: [empty(PROPOSED)] })).toEqual(['ENG-2', 'ENG-3']);
  });

  test('leaves a closed draft that says so, and that a comment does not start over', () => {
    const pull = { ...empty(PROPOSED, AGREED, FILED), state: 'closed' } as const;
    expect(reason({ pulls: [pull] })).toBe('the ticket was split into ENG-2, ENG-3');
    expect(moves({ pulls: [pull] })).toEqual([]);
    expect(isRestart('change', pull)).toBe(false);
  });
});

test.each([
  ['a new ticket', {}, empty(), 'split'],
  ['a sub-issue', { ancestors: 1 }, empty(), 'split'],
  ["a sub-issue's sub-issue", { ancestors: 2 }, empty(), 'split-too-deep'],
  ['a task', { source: 'task' }, empty(), 'split-task'],
  ['a ticket whose split was declined', {}, empty(PROPOSED, DECLINED), 'split-declined'],
  ['a rework', {}, draft({ markers: [WORK] }), null],
  ['a draft that a person has pushed to', {}, draft({ markers: [] }), null],
])('what the author of %s may do if it is too large', (_, more, pull, expected) => {
  expect(optionsIfTooLarge({ ...ticket(1), ...more } as TicketDetails, pull, historyOf(pull))).toBe(expected);
});
