import { describe, expect, test } from 'vitest';
import { nameOf } from '../../lib/plan/actions.ts';
import { alsoClaimFor } from '../../lib/plan/companions.ts';
import { findItems } from '../../lib/plan/names.ts';
import { plan } from '../../lib/plan/plan.ts';
import { worlds } from './repositories.ts';
import { CLAIM, check, draft, job, NOW, person, ready, running, ticket, ticketNote, WORK } from './worlds.ts';

type Gate = Parameters<typeof worlds>[0];

const planned = (gate: Gate) => plan(...worlds(gate));
const started = (gate: Gate) => planned(gate).jobs.map((one) => `${one.kind} ${nameOf(one)}`);
const chores = (gate: Gate, kind: string) => planned(gate).chores.filter((one) => one.kind === kind);
const reasonOf = (gate: Gate, name: string) => findItems(planned(gate).items, name)[0].reason;
const inWork = (n: number, more = {}) => ticket(n, { columnKind: 'working', column: 'In Progress', ...more });
const companion = { key: 'ENG-1', label: 'ENG-1', assignee: 'ada', since: 1_000, isCompanion: true };

describe('one queue', () => {
  const tickets = [ticket(1, { assignee: person('bob') }), ticket(2), ticket(3, { priority: 1 }), ticket(4)];
  const names = { 1: ['api'], 2: ['web'], 3: ['docs'], 4: ['web'] };

  test('the order is tier, priority and age, across repositories', () => {
    expect(started({ tickets, names })).toEqual([
      'author ENG-3 (docs)',
      'author ENG-2 (web)',
      'author ENG-4 (web)',
      'author ENG-1 (api)',
    ]);
  });

  test("another repository's agents take slots, and its pull requests count towards the limit", () => {
    const api = { local: { running: [running(job('review', 9))] }, pulls: [draft({ number: 9 })] };
    expect(started({ tickets, names, api, policy: { maxAgents: 2 } })).toEqual(['author ENG-3 (docs)']);
    expect(started({ tickets, names, api, policy: { maxOpenPulls: 2 } })).toEqual(['author ENG-3 (docs)']);
  });

  test("a repository's own cap leaves its slot to the next in the queue", () => {
    const gate = { tickets, names, policy: { maxAgents: 3 }, web: { policy: { maxRepoAgents: 1 } } };
    expect(started(gate)).toEqual(['author ENG-3 (docs)', 'author ENG-2 (web)', 'author ENG-1 (api)']);
    expect(reasonOf(gate, 'ENG-4')).toContain('LO_REPO_MAX_AGENTS is 1');
  });

  test("one repository's backlog comes after another's ready column", () => {
    const both = [ticket(1, { columnKind: 'backlog', priority: 1 }), ticket(2)];
    expect(started({ tickets: both, names, policy: { allowBacklog: true, maxAgents: 1 } })).toEqual([
      'author ENG-2 (web)',
    ]);
  });

  test("the account's pause stops all with one alert, and an unknown model only its repository", () => {
    const pause = { cause: 'usage', since: 1, until: NOW + 1 } as const;
    const paused = { tickets, names, local: { pause }, policy: { notifies: true } };
    expect([started(paused), chores(paused, 'notify').length]).toEqual([[], 1]);
    const api = { local: { pause: { ...pause, cause: 'model' } as const } };
    expect(started({ tickets, names, api })).toHaveLength(3);
  });

  test('the same pull request number in two repositories is two pieces of work', () => {
    const second = { ...companion, key: 'ENG-2', label: 'ENG-2', isCompanion: false };
    const gate = {
      api: { pulls: [draft({ markers: [WORK] })] },
      web: { pulls: [draft({ markers: [WORK], origin: second })] },
    };
    expect(started(gate)).toEqual(['review ENG-1 api#1', 'review ENG-2 web#1']);
    const { items } = planned(gate);
    expect(() => findItems(items, '#1')).toThrow('could be ENG-1 api#1 or ENG-2 web#1');
    expect(['WEB#1', 'acme/web#1', 'eng-2'].map((name) => findItems(items, name)[0].label)).toEqual(
      Array(3).fill('ENG-2'),
    );
    expect(() => findItems(items, 'docs#1')).toThrow('The known ones are');
  });
});

describe('a ticket that nothing assigns', () => {
  const tickets = [ticket(1)];

  test('is asked about once, and not taken', () => {
    const [ask] = chores({ tickets }, 'ask-repository');
    expect([started({ tickets }), ask]).toMatchObject([[], { choices: ['api', 'web', 'docs'] }]);
    expect(planned({ tickets }).items).toMatchObject([
      { stage: 'blocked', question: expect.stringContaining('api, web, docs') },
    ]);
    expect(planned({ tickets, local: { done: [ask!.once!] } }).chores).toEqual([]);
  });

  test('is not asked about if it would not be taken anyway', () => {
    expect(planned({ tickets: [ticket(1, { assignee: person('eve') })] }).chores).toEqual([]);
  });

  test('takes a plain answer, asks again after an unclear one, and leaves other talk alone', () => {
    const kinds = (more: object) =>
      planned({ tickets, unanswered: [ticketNote(1, more)], local: { done: ['which-repository:ENG-1'] } }).chores;
    expect(kinds({ body: 'web' })).toMatchObject([{ kind: 'choose-repository', names: ['web'] }]);
    expect(kinds({ body: 'not api', isReplyToQuestion: true })).toMatchObject([
      { kind: 'ask-repository', comment: { id: 't1' } },
    ]);
    expect(kinds({ body: 'Is the api slow?' })).toEqual([]);
  });

  test('the desk waits for the answer too, and then answers from that repository', () => {
    const unanswered = [ticketNote(7, { hasTrigger: true })];
    expect([started({ unanswered }), chores({ unanswered }, 'ask-repository').length]).toEqual([[], 1]);
    expect(started({ unanswered, names: { 7: ['web'] } })).toEqual(['desk desk (web)']);
  });

  test('stays where its work has begun, whatever the default says now', () => {
    const gate = { tickets: [ticket(1)], unanswered: [ticketNote(1)], byDefault: 'web', api: { pulls: [ready()] } };
    expect(started(gate)).toEqual(['reply ENG-1 api#1']);
    expect(started({ tickets: [inWork(1, { claims: { api: CLAIM } })], byDefault: 'web' })).toEqual([
      'author ENG-1 (api)',
    ]);
  });

  test('its claim is handed on if a person names another repository before the pull request is open', () => {
    const gate = { tickets: [inWork(1, { claims: { api: CLAIM } })], names: { 1: ['web'] } };
    expect([started(gate), chores(gate, 'release')]).toMatchObject([[], [{ repoName: 'api', handTo: ['web'] }]]);
    const movedBack = { ...gate, tickets: [ticket(1, { columnKind: 'backlog', claims: { api: CLAIM } })] };
    expect(chores(movedBack, 'release')).toMatchObject([{ handTo: [] }]);
  });

  test('a choice that was recorded just before a crash still gets its answer', () => {
    const unanswered = [ticketNote(1, { body: 'api', isReplyToQuestion: true })];
    const gate = { tickets: [ticket(1)], unanswered, answers: { 1: ['api'] } };
    expect(chores(gate, 'choose-repository')).toMatchObject([{ names: ['api'] }]);
  });
});

describe('a ticket for two repositories', () => {
  const names = { 1: ['api', 'web'] };
  const both = (web = ready) => ({
    names,
    tickets: [inWork(1)],
    api: { pulls: [ready({ origin: companion })] },
    web: { pulls: [web({ origin: companion })] },
  });

  test('is claimed for both at once, so the second is still taken after the ticket has moved on', () => {
    const [api] = worlds({ tickets: [ticket(1)], names });
    expect(alsoClaimFor(ticket(1), api!)).toEqual(['web']);
    const claims = { web: { ...CLAIM, isShared: true } };
    for (const columnKind of ['working', 'review']) {
      const gate = {
        names,
        tickets: [inWork(1, { claims, columnKind })],
        api: { pulls: [ready({ origin: companion })] },
      };
      expect([started(gate), chores(gate, 'move-ticket')]).toEqual([['author ENG-1 (web)'], []]);
    }
  });

  test('moves to review only when both are ready', () => {
    expect(chores(both(draft), 'move-ticket')).toEqual([]);
    expect(chores(both(), 'move-ticket')[0]).toMatchObject({ to: 'review' });
  });

  test('each links to the other', () => {
    const links = chores(both(), 'link-companions').map((one) => [one.repoName, one.pulls.map(({ url }) => url)]);
    expect(links).toEqual([
      ['api', ['https://github.example/acme/web/1']],
      ['web', ['https://github.example/acme/api/1']],
    ]);
  });

  test('each answers its own copy of a comment, and the desk does not', () => {
    const original = ticketNote(1, { hasTrigger: true });
    const copy = (name: string) => ({ ...original, id: `t1@acme/${name}`, copyFor: `acme/${name}` });
    expect(started({ ...both(), unanswered: [original, copy('api'), copy('web')] })).toEqual([
      'reply ENG-1 api#1',
      'reply ENG-1 web#1',
    ]);
    expect(started({ ...both(), unanswered: [original] })).toEqual([]);
    const cancelled = [ticket(1, { columnKind: 'cancelled' })];
    expect(started({ ...both(), tickets: cancelled, unanswered: [original] })).toEqual([]);
    expect(started({ ...both(), tickets: cancelled, unanswered: [original, copy('api'), copy('web')] })).toEqual([
      'desk desk (api)',
    ]);
  });

  test('does not move to review while one of its repositories cannot be read', () => {
    expect(chores({ ...both(), web: { unreadable: 'Not Found' } }, 'move-ticket')).toEqual([]);
  });

  test('is not stacked, since its other half would start before the blocker is merged', () => {
    const gate = {
      tickets: [ticket(2, { blockedBy: ['ENG-1'] })],
      policy: { stackDepth: 4 },
      api: { pulls: [ready()] },
    };
    expect(started({ ...gate, names: { 2: ['api'] } })).toEqual(['author ENG-2 (api)']);
    expect(started({ ...gate, names: { 2: ['api', 'web'] } })).toEqual([]);
  });

  test('a claim that came after its pull request was linked does not take it again after the merge', () => {
    const merged = ready({ origin: companion, state: 'merged', closedAt: NOW });
    const claimedAt = (at: number) => ({
      ...both(),
      api: { pulls: [merged] },
      tickets: [inWork(1, { claims: { api: { ...CLAIM, isShared: true, at } } })],
    });
    expect([started(claimedAt(NOW - 1)), chores(claimedAt(NOW - 1), 'release').length]).toEqual([[], 1]);
    expect(started(claimedAt(NOW + 1))).toEqual(['author ENG-1 (api)']);
  });

  test("has one panel in Linear, and a panel stays with its pull request's repository after the merge", () => {
    const gate = { ...both(draft), api: { pulls: [draft({ origin: companion })] }, agent: { stops: [], panels: [] } };
    expect(chores(gate, 'open-panel')).toMatchObject([{ repoName: 'api' }]);
    const agent = { stops: [], panels: [{ key: 'ENG-1' }] };
    const after = worlds({ agent, web: { pulls: [ready({ state: 'merged', closedAt: NOW })] } });
    expect(after.map(({ remote }) => remote.agent.panels.length)).toEqual([0, 1, 0]);
  });
});

describe('a blocker in another repository', () => {
  const gate = (api: object, more = {}) => ({
    tickets: [ticket(2, { blockedBy: ['ENG-1'] })],
    names: { 2: ['web'] },
    policy: { stackDepth: 4 },
    api,
    ...more,
  });
  const merged = ready({ state: 'merged', closedAt: NOW });

  test('is waited for until it is merged, and never stacked on', () => {
    expect(reasonOf(gate({ pulls: [ready()] }), 'ENG-2')).toBe(
      'blocked by ENG-1: waiting for ENG-1 to be merged in api',
    );
    expect(started(gate({ pulls: [ready({ state: 'closed', closedAt: NOW })] }))).toEqual([]);
    expect(started(gate({ pulls: [merged] }))).toEqual(['author ENG-2 (web)']);
    expect(started(gate({ mergedByOthers: { 'ENG-1': NOW } }))).toEqual(['author ENG-2 (web)']);
  });

  test('all of its parts must be merged', () => {
    expect(started(gate({ pulls: [merged] }, { docs: { pulls: [ready()] } }))).toEqual([]);
    expect(started(gate({ pulls: [ready()] }, { web: { pulls: [merged] } }))).toEqual([]);
  });
});

describe('a broken repository', () => {
  const gate = {
    tickets: [ticket(1), ticket(2), ticket(3)],
    names: { 1: ['api'], 2: ['web'] },
    policy: { notifies: true },
  };
  const alerts = (more: Gate) => chores({ ...gate, ...more }, 'notify').filter(({ alert }) => alert.event === 'paused');

  test('stops only itself, with one alert, even if it is the first', () => {
    const api = { unreadable: 'GitHub: not found', isBroken: true };
    expect(started({ ...gate, api })).toEqual(['author ENG-2 (web)']);
    expect(chores({ ...gate, api }, 'ask-repository')).toHaveLength(1);
    expect(alerts({ api })).toMatchObject([{ alert: { repo: 'acme/api', reason: 'api: GitHub: not found' } }]);
    expect(alerts({ api, local: { done: ['broken:api:access'] } })).toEqual([]);
    expect(alerts({ api: { unreadable: 'GitHub: HTTP 502' } })).toEqual([]);
  });

  test('a red base is one alert, which is forgotten only once the base is green', () => {
    const base = (state) => ({
      api: {
        ownBase: { branch: 'main', head: 'a' },
        bases: [{ repo: 'acme/api', branch: 'main', checks: [check(state)] }],
      },
    });
    expect(alerts(base('failed'))).toHaveLength(1);
    const isKept = (state: string) => planned(base(state)).stillBroken.includes('broken:api:base');
    expect(['failed', 'running', 'passed'].map(isKept)).toEqual([true, true, false]);
  });

  test('a set-up that fails holds its authors, and later lets one try', () => {
    const block = (until: number) => ({
      tickets: [ticket(1), ticket(2), ticket(3)],
      names: { 1: ['api'], 2: ['web'], 3: ['api'] },
      api: { local: { pushBlocks: { 'set-up': { reason: 'set-up fails', needsPerson: true, until } } } },
    });
    expect(started(block(NOW + 1))).toEqual(['author ENG-2 (web)']);
    expect(started(block(NOW))).toEqual(['author ENG-1 (api)', 'author ENG-2 (web)']);
  });
});
