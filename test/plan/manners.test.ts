import { describe, expect, test } from 'vitest';
import { whomToAsk } from '../../lib/plan/handover.ts';
import { plan } from '../../lib/plan/plan.ts';
import { isPleasantry } from '../../lib/plan/pleasantries.ts';
import {
  check,
  draft,
  HEAD,
  job,
  MINUTE,
  mark,
  moves,
  NOW,
  note,
  REVIEWED,
  ready,
  recorded,
  running,
  ticket,
  ticketNote,
  world,
} from './worlds.ts';

describe('approvals and thanks', () => {
  test.each([
    'LGTM',
    'lgtm!',
    'Thanks',
    'Thank you @robin 🙏',
    '👍',
    '👍🏽',
    ':+1:',
    '**LGTM**,\nnice work ❤️',
    'Looks good to me.',
  ])('%j is bare', (text) => expect(isPleasantry(text)).toBe(true));

  test.each([
    ...[
      'LGTM, but rename X',
      'LGTM?',
      'not LGTM',
      'No thanks',
      'thanks\n\nAlso fix the title',
      '👎',
      '👍 2',
      'yes',
      '',
    ],
    ...['> Shall I drop it?\n\n👍', 'Thanks for nothing', '@nice', 'type', '...', 'LGTM 但是改名', '~~LGTM~~', '+10'],
  ])('%j is not', (text) => expect(isPleasantry(text)).toBe(false));

  const LGTM = note('n1', { body: 'LGTM' });
  const after = (kind, more = {}) => draft({ markers: [...REVIEWED, mark(kind, more)], unanswered: [LGTM] });
  const answering = (scene) => moves(scene).filter((move) => move === 'acknowledge' || move === 'reply');

  test.each([
    ['on a ready pull request', { pulls: [ready({ unanswered: [LGTM] })] }],
    ['on a merged one', { pulls: [ready({ unanswered: [LGTM], state: 'merged' })] }],
    ['on a line', { pulls: [ready({ unanswered: [note('n1', { body: 'On a.js:\n+a\n\n👍', ownWords: '👍' })] })] }],
    ['on the ticket', { pulls: [ready()], unanswered: [ticketNote(1, { body: 'Thanks!' })] }],
    [
      'in the panel',
      { pulls: [ready()], unanswered: [ticketNote(1, { body: 'Thanks!', hasTrigger: true, isPanelReply: true })] },
    ],
    ['in the chat', { pulls: [ready()], unanswered: [ticketNote(1, { body: 'Thanks', place: 'chat' })] }],
    ['for the answer to a ticket that only asked', { pulls: [after('finding')] }],
    ['from before the question', { pulls: [after('blocked', { createdAt: NOW })] }],
    ['without text, even when blocked', { pulls: [{ ...after('blocked'), unanswered: [], approvals: [LGTM] }] }],
  ])('one %s gets a reaction, and no turn', (_, scene) => {
    expect(answering(scene)).toEqual(['acknowledge']);
    expect(plan(world(scene)).chores.map(({ kind }) => kind)).not.toContain('see');
    expect(plan(world(scene)).items[0].unanswered).toBe(0);
  });

  test.each([
    ...['blocked', 'parked', 'disputed', 'edited'].map((kind) => [`after "${kind}"`, { pulls: [after(kind)] }]),
    ['with a mention', { pulls: [ready()], unanswered: [ticketNote(1, { body: 'Thanks', hasTrigger: true })] }],
    ['that was cut', { pulls: [ready({ unanswered: [{ ...LGTM, cut: true }] })] }],
    [
      'in a review that requests changes',
      {
        pulls: [
          ready({ unanswered: [{ ...LGTM, place: 'review' }], changeRequests: [{ by: 'mate', at: LGTM.createdAt }] }),
        ],
      },
    ],
  ])('one %s is heard', (_, scene) => expect(answering(scene)).toEqual(['reply']));

  test('it holds up no promotion, reaches no running agent, and is done with once it has its reaction', () => {
    const pulls = [draft({ unanswered: [LGTM] })];
    expect(moves({ pulls })).toEqual(['acknowledge', 'promote']);
    expect(moves({ pulls, local: { running: [running(job('author'))] } })).toEqual(['acknowledge']);
    expect(moves({ pulls: [ready({ unanswered: [LGTM] })], local: { done: ['acknowledge:n1'] } })).toEqual([]);
  });
});

describe('after a promotion', () => {
  const PROMOTION = mark('ready', { handover: true });
  const promoted = (more = {}, policy = {}) => ({
    pulls: [ready({ markers: [...REVIEWED, PROMOTION], ...more })],
    tickets: [ticket(1, { columnKind: 'review' })],
    policy,
  });
  const wantedIn = (scene) => plan(world(scene)).chores.find(({ kind }) => kind === 'ask-reviews').wanted;

  test('reviewers are asked and the ticket is told', () => {
    expect(moves(promoted())).toEqual(['ask-reviews', 'tell-ticket']);
    expect(moves(promoted({}, { reviewers: 'off' }))).toEqual(['tell-ticket']);
    expect(wantedIn(promoted())).toMatchObject({ asksOwner: true, isReworked: true });
    expect(wantedIn(promoted({}, { reviewers: ['sam'] }))).toMatchObject({ asksOwner: false, listed: ['sam'] });
  });

  test.each([
    ['CI, which the promotion started again', { checks: [check('running')] }],
    ['GitHub to say whether it merges', { mergeable: 'unknown' }],
  ])("the ticket's one comment waits for %s, but not for ever", (_, more) => {
    const after = (minutes: number) =>
      moves(promoted({ ...more, markers: [...REVIEWED, { ...PROMOTION, createdAt: NOW - minutes * MINUTE }] }));
    expect([after(1), after(61)]).toEqual([['ask-reviews'], ['ask-reviews', 'tell-ticket']]);
  });

  test.each([
    ['an earlier release promoted it', { markers: [...REVIEWED, mark('ready')] }, []],
    ['a person marked it ready', { markers: REVIEWED }, []],
    ['it is on its way back to draft', { checks: [check('passed')], mergeable: 'no' }, ['redraft conflict']],
  ])('neither happens if %s', (_, more, expected) => expect(moves(promoted(more))).toEqual(expected));

  test('the second time, the ticket is not told, and those who objected before it are asked', () => {
    const markers = [...REVIEWED, PROMOTION, mark('draft', { draftToggles: 1 }), { ...PROMOTION, draftToggles: 2 }];
    const changeRequests = [
      { by: 'before', at: PROMOTION.createdAt - MINUTE },
      { by: 'rabbit', at: PROMOTION.createdAt - MINUTE, isBot: true },
      { by: 'after', at: NOW },
    ];
    const scene = { ...promoted({ markers, changeRequests, draftToggles: 3 }), local: { done: ['tell:1', 'ask:1:1'] } };
    expect(moves(scene)).toEqual(['ask-reviews']);
    expect(wantedIn(scene)).toMatchObject({ objectors: ['before'], isReworked: false });
  });

  const READY = { kind: 'ready', reviewer: null };
  const ASKED = { kind: 'asked', reviewer: 'sam' };
  test.each([
    ['was never asked', {}, [READY], [], ['sam']],
    ['was asked for this promotion, and has reviewed', {}, [READY, ASKED], [], []],
    ['is awaited, as a code owner', {}, [ASKED, READY], ['sam'], []],
    ['reviewed before a rework', {}, [READY, ASKED, READY], [], ['sam']],
    ['reviewed before a repair', { isReworked: false }, [READY, ASKED, READY], [], []],
    ['requested changes', { isReworked: false, objectors: ['Sam'] }, [READY, ASKED, READY], [], ['sam']],
    ['was taken off by a person', {}, [READY, ASKED, { ...ASKED, kind: 'removed' }, READY], [], []],
  ])('a reviewer who %s', (_, more, events, pending, expected) => {
    const wanted = { listed: ['@Sam', 'Me'], asksOwner: false, isReworked: true, objectors: [], ...more };
    expect(whomToAsk(wanted, null, { author: 'me', pending, events })).toEqual(expected);
  });
});

describe('a cancelled ticket', () => {
  const scene = (pull = {}, onTicket = {}, local = {}) => ({
    pulls: [draft({ markers: [], size: { files: 0, added: 0, removed: 0 }, ...pull })],
    tickets: [ticket(1, { columnKind: 'cancelled', ...onTicket })],
    local,
  });

  test('has its empty draft closed, once its agent has stopped and its comments are answered', () => {
    expect(moves(scene())).toEqual(['close']);
    expect(moves(scene({ markers: [mark('closed')] }))).toEqual(['close']);
    expect(moves(scene({}, {}, { running: [running(job('author'))] }))).toEqual(['stop']);
    expect(moves(scene({ unanswered: [note()] }))).toEqual(['reply']);
  });

  test.each([
    ['it has code', scene({ size: { files: 1, added: 1, removed: 0 } })],
    ['a commit was reverted', scene({ commits: ['first', 'second', HEAD] })],
    ['GitHub has not counted a push yet', scene({ commits: ['first'] })],
    ['a person marked it ready', scene({ isDraft: false, draftToggles: 1 })],
    ['a person reopened it', scene({ wasReopened: true })],
    ['the ticket is only done', scene({}, { columnKind: 'done' })],
    ['the operator has paused it', scene({}, {}, recorded({ hold: { kind: 'paused', at: 0 } }))],
  ])('leaves the pull request open if %s', (_, one) => expect(moves(one)).toEqual([]));
});
