import { describe, expect, test, vi } from 'vitest';
import { dismiss, prompt, startSession, stop } from '../../demo/linear/sessions.ts';
import { findUserId } from '../../lib/roadmap/teams-and-users.ts';
import { linearApiFor } from '../../lib/runners/linear-api.ts';
import { Store } from '../../lib/store/store.ts';
import { whatAgentLacks } from '../../lib/trackers/linear/abilities.ts';
import { connectLinear } from '../../lib/trackers/linear/client.ts';
import { updatePanel } from '../../lib/trackers/linear/panel.ts';
import { LinearTracker } from '../../lib/trackers/linear/tracker.ts';
import { load } from '../config/load.ts';
import { scratch } from '../support/scratch.ts';
import { fixture } from './fixture.ts';

const asAgent = (settings = {}) => fixture({ LO_TIER1: ['Ada'], ...settings }, {}, true);
const TOKEN = 'POST /oauth/token';

describe('its credentials', () => {
  async function processes() {
    const { site, app, requests } = await asAgent();
    const config = load(`LINEAR_AGENT_CLIENT_ID=${app.clientId}\nLINEAR_AGENT_CLIENT_SECRET=${app.clientSecret}
LO_LINEAR_API_URL=${site.url}/graphql`);
    const store = Store.open(scratch());
    const ask = () => linearApiFor(config, store)!.request('query Me { viewer { name } }');
    site.requests.length = 0;
    return { site, app, ask, tokensAskedFor: () => requests().filter((name) => name === TOKEN).length };
  }

  test('all connections share one token, and one of them replaces it when it is revoked', async () => {
    const { app, ask, tokensAskedFor } = await processes();
    expect(await Promise.all([ask(), ask(), ask()])).toEqual(Array(3).fill({ viewer: { name: 'Nightshift' } }));
    expect(tokensAskedFor()).toBe(1);
    app.tokens.clear();
    await Promise.all([ask(), ask(), ask()]);
    expect(tokensAskedFor()).toBe(2);
  });

  test('a token is renewed before it expires', async ({ onTestFinished }) => {
    const { site, ask } = await processes();
    await ask();
    onTestFinished(() => void vi.useRealTimers());
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 28 * 86_400_000 });
    await ask();
    expect(site.requests.map(({ name }) => name)).toEqual([TOKEN, 'Me', TOKEN, 'Me']);
  });

  test.each([
    [{ clientSecret: 'rotated' }, 'client is invalid'],
    [{ hasClientCredentials: false }, 'does not support the client_credentials'],
  ])('a refusal names the settings and gives the reason: %o', async (change, reason) => {
    const { app, ask } = await processes();
    Object.assign(app, change);
    const message = expect.stringMatching(new RegExp(`LINEAR_AGENT_CLIENT_SECRET.*${reason}`));
    await expect(ask()).rejects.toMatchObject({ kind: 'unauthorised', message });
  });

  test('an outage of the token endpoint passes', async () => {
    const { site, ask } = await processes();
    site.fault = () => 'outage';
    await expect(ask()).rejects.toMatchObject({ kind: 'temporary' });
  });

  test('they win over a key, must be whole, and reach no agent', () => {
    const both = 'LINEAR_API_KEY=personal\nLINEAR_AGENT_CLIENT_ID=id\nLINEAR_AGENT_CLIENT_SECRET=the-secret';
    const config = load(both);
    expect(config).toMatchObject({ linearClientId: 'id', credentials: { linear: 'the-secret' } });
    expect(config.secrets).toEqual(expect.arrayContaining(['personal', 'the-secret']));
    expect(JSON.stringify([config.agentEnv, config.operatorEnv])).not.toContain('the-secret');
    expect(() => load(`${both}\nLO_AGENT_ENV=LINEAR_AGENT_CLIENT_SECRET`)).toThrow('agents never get');
    expect(() => load('LINEAR_AGENT_CLIENT_ID=id')).toThrow('needs both');
    const shell = { LINEAR_AGENT_CLIENT_ID: 'stray', LINEAR_AGENT_CLIENT_SECRET: 'stray' };
    expect(load('LO_TEAM=ENG\nLINEAR_API_KEY=personal', shell).credentials.linear).toBe('personal');
  });

  test('"me" names nobody', async () => {
    await expect(asAgent({ LO_TIER1: ['me'] })).rejects.toThrow('LO_TIER1 contains "me"');
    await expect(findUserId(await asAgent(), 'me')).rejects.toThrow('which is the agent');
  });

  test('a ticket’s images are downloaded with the token', async () => {
    const { site, tracker } = await asAgent();
    const url = site.addUpload('a.png', 'bytes', 'image/png');
    expect(await tracker.downloadImages(`![](${url})`, scratch())).toEqual([{ url, file: expect.any(String) }]);
  });

  test('what the application lacks is named', async () => {
    const { app, api } = await asAgent();
    expect(await whatAgentLacks(api)).toEqual([]);
    Object.assign(app, { hasSessions: false, scopes: ['read', 'write', 'app:mentionable'] });
    expect((await whatAgentLacks(api)).join()).toMatch(/app:assignable.*Agent session events/);
  });
});

test('comments and claims that were made with a personal key stay ours', async () => {
  const { site, linear, tracker, app, ada, bob, ticket, probe } = await asAgent();
  const issue = ticket('a');
  site.addComment(issue, bob, '@orchestrator why?');
  const [comment] = (await probe()).unanswered;
  const api = connectLinear(ada.key, linear.api.url, { spentUntil: () => 0, spend() {} });
  const before = new LinearTracker({ ...linear, api });
  const claimedAt = await before.claim((await before.read(issue.id))!);
  await before.answer(comment!, 'Because');

  expect(await probe()).toMatchObject({ unanswered: [], tickets: [{ claim: { assignee: ada.id } }] });
  expect(await tracker.claim((await tracker.read(issue.id))!)).toBe(claimedAt);
  await tracker.answer(comment!, 'Again');
  await tracker.say(issue.id, 'once', 'Hello');
  await tracker.release(issue.id);
  expect(issue.comments.map(({ user }) => user)).toEqual([bob, ada, app.user]);
  expect(issue.attachments).toEqual([]);
});

describe('delegation', () => {
  test('counts from whoever may steer, whatever the column and assignee, and waits for a blocker', async () => {
    const { site, app, ada, bob, otherTeam, ticket, verdicts } = await asAgent({ LO_LINEAR_USERS: ['Ada', 'Bob'] });
    const [guest, cy] = [site.addUser({ name: 'Gus', guest: true }), site.addUser({ name: 'Cy' })];
    const delegate = (title: string, by?: typeof ada, more = {}) =>
      site.updateIssue(ticket(title, { state: 'Backlog', assignee: bob, ...more }), { delegate: app.user }, by);
    delegate('member', bob);
    delegate('started', bob, { state: 'In Progress' });
    delegate('blocked', bob, { state: 'Todo', blockedBy: [ticket('blocker', { state: 'Backlog' })] });
    delegate('guest', guest);
    delegate('unlisted', cy);
    delegate('rule');
    delegate('done', bob, { state: 'Done' });
    delegate('other team', bob, { team: otherTeam });
    ticket('created so', { state: 'Todo', assignee: bob, delegate: app.user });
    ticket('from a form', { state: 'Backlog', delegate: app.user, creator: null, bot: true });
    ticket('to another app', { state: 'Backlog', delegate: site.addApp('Other').user });
    const expected = {
      member: null,
      started: null,
      'created so': null,
      blocked: 'blocked by ENG-3',
      guest: 'delegated by Gus, who is a guest',
      unlisted: 'delegated by Cy, who is not in LO_LINEAR_USERS',
      rule: 'delegated by an automation, who is an integration or an outside user',
      'from a form': 'delegated by Zapier, who is an integration or an outside user',
    };
    expect(await verdicts()).toEqual(expected);
    // The second probe reads no history, and remembers.
    expect(await verdicts()).toEqual(expected);
  });

  test('is used once: a ticket that is moved back is left alone until it is delegated again', async () => {
    const { site, tracker, app, bob, ticket, verdicts } = await asAgent();
    const issue = ticket('a', { state: 'Backlog', delegate: app.user });
    expect(await verdicts()).toEqual({ a: null });
    for (const _ of [1, 2]) await tracker.claim((await tracker.read(issue.id))!);
    expect(issue.comments.filter(({ user }) => user).map(({ body }) => body)).toEqual([
      '🌙 Taken, as Bob asked. A draft pull request follows.',
    ]);
    site.updateIssue(issue, { state: 'Backlog' }, bob);
    expect(await verdicts()).toEqual({ a: 'the ticket is in Backlog' });
    for (const delegate of [null, app.user]) site.updateIssue(issue, { delegate }, bob);
    expect(await verdicts()).toEqual({ a: null });
  });

  test('that is taken back is a request to stop, and closing the ticket is not', async () => {
    const { site, app, bob, ticket, probe } = await asAgent();
    const [taken, closed] = [ticket('a', { delegate: app.user }), ticket('b', { delegate: app.user })];
    await probe();
    site.updateIssue(taken, { delegate: null }, bob);
    site.updateIssue(closed, { state: 'Done' }, bob);
    await probe();
    expect((await probe()).agent!.stops).toMatchObject([{ key: taken.id, author: 'Bob' }]);
  });
});

describe('its panel', () => {
  test('a mention calls it, and so does each reply in that thread, once, from whoever may steer', async () => {
    const { site, tracker, linear, bob, ticket, probe } = await asAgent();
    const guest = site.addUser({ name: 'Gus', guest: true });
    const issue = ticket('a', { state: 'Backlog' });
    const parent = site.addComment(issue, bob, '@nightshift why?');
    site.addComment(issue, bob, '@nightshifts are long');
    const session = site.sessionsOf(issue)[0]!;
    await probe();
    site.addComment(issue, bob, 'and how?', { parent });
    site.addComment(issue, guest, 'delete it', { parent });
    prompt(site.workspace, session, bob, 'no comment for this one');
    prompt(site.workspace, session, guest, 'nor for this');
    await updatePanel(linear, session.id, { id: 'a', work: null, line: { type: 'response', body: '@nightshift' } });

    const { unanswered, skipped } = await probe();
    const called = unanswered.filter(({ hasTrigger }) => hasTrigger);
    const bodies = ['@nightshift why?', 'and how?', 'no comment for this one'];
    expect(called.map(({ body }) => body).sort()).toEqual(bodies);
    expect(called.filter(({ isPanelReply }) => isPanelReply)).toMatchObject([{ body: 'and how?' }]);
    expect(skipped).toMatchObject([{ author: 'Gus' }]);
    expect((await tracker.read(issue.id))!.unanswered).toEqual(expect.arrayContaining(called));
    for (const comment of [...called, ...called]) await tracker.answer(comment, 'Because');
    expect((await probe()).unanswered.filter(({ hasTrigger }) => hasTrigger)).toEqual([]);
    expect(issue.comments.filter((one) => one.body === '🌙 Because' && one.parent === parent)).toHaveLength(3);
    expect(session.activities.filter(({ content }) => content.body === 'Because')).toHaveLength(3);
  });

  test('Stop is no reply, is heard from anyone, and is over once it is answered', async () => {
    const { site, tracker, app, ticket, probe } = await asAgent();
    const issue = ticket('a', { delegate: app.user });
    stop(site.workspace, site.sessionsOf(issue)[0]!, site.addUser({ name: 'Gus', guest: true }));
    stop(site.workspace, site.sessionsOf(issue)[0]!, site.addUser({ name: 'Cy' }));
    const { agent, unanswered } = await probe({ allKeys: [issue.id] });
    expect([unanswered, (await tracker.read(issue.id))!.unanswered]).toEqual([[], []]);
    expect(agent!.stops.map(({ author }) => author).sort()).toEqual(['Cy', 'Gus']);
    for (const one of agent!.stops) await tracker.answer(one, 'Stopped');
    expect((await probe()).agent!.stops).toEqual([]);
  });

  test('dismissing the newest session stops the work; an earlier one, or another app’s, does not', async () => {
    const { site, app, bob, ticket, probe } = await asAgent();
    const issue = ticket('a');
    const open = (owner = app) => startSession(site.workspace, owner, { issue, creator: bob });
    const [earlier, newest, foreign] = [open(), open(), open(site.addApp('Other'))];
    earlier.createdAt -= 1_000;
    dismiss(site.workspace, earlier, bob);
    stop(site.workspace, foreign, bob);
    expect((await probe()).agent).toMatchObject({ stops: [], panels: [{ id: newest.id }] });
    dismiss(site.workspace, newest, bob);
    expect((await probe()).agent).toMatchObject({ stops: [{ key: issue.id }], panels: [] });
  });

  test('a line whose response was lost is added once', async () => {
    const { site, linear, app, ticket } = await asAgent();
    const session = site.sessionsOf(ticket('a', { delegate: app.user }))[0]!;
    const write = () => updatePanel(linear, session.id, { id: 'a', work: null, line: { type: 'thought', body: 'Hi' } });
    site.fault = () => 'lost';
    await expect(write()).rejects.toMatchObject({ kind: 'temporary' });
    site.fault = () => undefined;
    await write();
    expect(session.activities).toHaveLength(1);
  });
});

test('an idle probe is one request, with many sessions, replies and delegations behind it', async () => {
  const { site, tracker, app, bob, ticket, probe, requests } = await asAgent();
  const blocker = ticket('blocker', { state: 'Backlog' });
  for (let n = 0; n < 24; n++) {
    const issue = ticket(`${n}`, { delegate: app.user, blockedBy: n < 21 ? [blocker] : [] });
    if (n >= 21) await tracker.claim((await tracker.read(issue.id))!).then(() => tracker.release(issue.id));
    if (n < 5) site.addComment(issue, bob, 'and this', { parent: site.sessionsOf(issue)[0]!.comment });
  }
  expect((await probe()).agent!.panels).toHaveLength(24);
  await probe();
  expect(requests()).toEqual(['Probe']);
});

test('when the preview API fails, delegations and mentions still count, and what was missed is read later', async () => {
  const { site, tracker, app, bob, ticket, probe, requests } = await fixture(
    { LO_TIER1: ['Ada'] },
    { pollMs: 60_000 },
    true,
  );
  const issue = ticket('a', { state: 'Backlog', delegate: app.user });
  site.addComment(issue, bob, '@nightshift why?');
  await probe();
  app.isPreviewBroken = true;
  stop(site.workspace, site.sessionsOf(issue)[0]!, bob);
  const reading = await probe();
  expect(reading).toMatchObject({ tickets: [{ delegation: { refusal: null } }], agent: { panels: null } });
  expect(reading.warnings).toEqual([expect.stringContaining('its Stop button has no effect')]);
  await tracker.answer(reading.unanswered[0]!, 'Because');
  expect(issue.comments.at(-1)).toMatchObject({ body: '🌙 Because', user: app.user });
  await probe();
  const waiting = await probe();
  expect(requests()).toEqual(['Probe']);

  app.isPreviewBroken = false;
  waiting.asAgent!.failure!.retryAt = 0;
  expect(await probe()).toMatchObject({ warnings: [], agent: { stops: [{ author: 'Bob' }] } });
});
