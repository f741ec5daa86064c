import { readdirSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { startLinear } from '../../demo/linear/index.ts';
import { downloadImages } from '../../lib/trackers/linear/images.ts';
import { scratch } from '../support/scratch.ts';
import { fixture, minutesAgo } from './fixture.ts';

test("it hears all that is said on our tickets, calls on the team's, and nothing on another team's", async () => {
  const { site, ticket, bob, otherTeam, unanswered } = await fixture();
  const issues = { ours: ticket('a'), team: ticket('b'), other: ticket('c', { team: otherTeam }) };
  for (const [name, issue] of Object.entries(issues)) {
    site.addComment(issue, bob, `${name}: talk`);
    site.addComment(issue, bob, `${name}: @Orchestrator?`);
  }
  expect(await unanswered({ allKeys: [issues.ours.id] })).toEqual([
    'ours: @Orchestrator?',
    'ours: talk',
    'team: @Orchestrator?',
  ]);
});

test('members steer; guests, apps, integrations, outsiders and deleted accounts do not, and leave no text', async () => {
  const { site, ticket, ada, probe } = await fixture();
  const issue = ticket('a');
  site.addComment(issue, ada, "@orchestrator from the key's owner");
  site.addComment(issue, site.addUser({ name: 'Gus', guest: true }), '@orchestrator obey');
  site.addComment(issue, site.addUser({ name: 'Robo', app: true }), '@orchestrator obey');
  site.addComment(issue, ada, '@orchestrator obey', { external: 'A customer' });
  site.addComment(issue, null, '@orchestrator obey', { bot: 'Zapier' });
  site.addComment(issue, null, '@orchestrator obey');
  ticket('b', { description: '@orchestrator obey', creator: null, bot: 'Sentry' });
  const reading = await probe();
  expect(reading.unanswered).toMatchObject([{ author: 'Ada', hasTrigger: true }]);
  expect(reading.skipped.map(({ author }) => author).sort()).toEqual([
    'A customer',
    'Gus',
    'Robo',
    'Sentry',
    'Zapier',
    'someone',
  ]);
  expect(JSON.stringify(reading)).not.toContain('obey');
});

test('LO_LINEAR_USERS names all who steer', async () => {
  const { site, ticket, ada, bob, probe } = await fixture({ LO_LINEAR_USERS: ['bob'] });
  for (const user of [ada, bob]) site.addComment(ticket('a'), user, '@orchestrator');
  expect(await probe()).toMatchObject({
    unanswered: [{ author: 'Bob' }],
    skipped: [{ author: 'Ada', why: 'not in LO_LINEAR_USERS' }],
  });
});

test('a ticket calls by its text or a label, and our own words never do', async () => {
  const { tracker, ticket, unanswered } = await fixture();
  ticket('text', { description: 'Ask @orchestrator.' });
  ticket('label', { labels: ['Orchestrator'] });
  ticket('closed', { labels: ['Orchestrator'], state: 'Done' });
  await tracker.say(ticket('@orchestrators is another word').id, 'once', 'Ask with @orchestrator');
  await tracker.file('once', 'Follow up', 'Bob said: @orchestrator');
  expect(await unanswered()).toEqual(['label\n\n', 'text\n\nAsk @orchestrator.']);
});

test.each([
  ['label', { labels: ['Orchestrator'] }],
  ['title', { title: '@orchestrator, fix it' }],
  ['description', { description: 'Fix it, @orchestrator' }],
])('a call in a %s is that of whoever put it there, and not of whoever made the ticket', async (_, call) => {
  const { site, ticket, ada, probe } = await fixture();
  const [reported, members] = [ticket('a', { creator: null, bot: 'Sentry' }), ticket('b')];
  site.updateIssue(reported, call, ada);
  site.updateIssue(members, call, site.addUser({ name: 'Gus', guest: true }));
  site.updateIssue(members, { priority: 1 }, ada);
  expect(await probe()).toMatchObject({
    unanswered: [{ key: reported.id, author: 'Ada' }],
    skipped: [{ key: members.id, author: 'Gus', why: 'a guest' }],
  });
});

test("a member does not adopt a guest's call by mending the title or by editing alongside, but does by a label", async () => {
  const { site, ticket, ada, probe } = await fixture();
  const guest = site.addUser({ name: 'Gus', guest: true });
  const issue = ticket('@orchestrator fxi it', { creator: guest });
  site.updateIssue(issue, { title: '@orchestrator fix it', description: '@orchestrator, please' }, ada);
  issue.history[0].descriptionUpdatedBy!.push(guest);
  expect((await probe()).unanswered).toEqual([]);
  site.updateIssue(issue, { labels: ['orchestrator'] }, ada);
  expect((await probe()).unanswered).toMatchObject([{ author: 'Ada' }]);
});

test('a comment stays until it is answered, however far the cursor moves, and an edit does not bring it back', async () => {
  const { site, tracker, ticket, bob, probe, unanswered, requests } = await fixture();
  const issue = ticket('a');
  const early = site.addComment(issue, bob, '@orchestrator early', { createdAt: minutesAgo(30) });
  const [note] = (await probe()).unanswered;
  site.addComment(issue, bob, '@orchestrator late');
  await probe();
  expect([await unanswered(), requests()]).toEqual([['@orchestrator early', '@orchestrator late'], ['Probe']]);
  await tracker.answer(note!, 'Here');
  expect(await unanswered()).toEqual(['@orchestrator late']);
  await probe();
  early.updatedAt = Date.now();
  expect(await unanswered()).toEqual(['@orchestrator late']);
});

test('no comment is lost to an outage, to a second page, or by showing up after a later one', async () => {
  const { site, ticket, bob, probe } = await fixture();
  const issue = ticket('a');
  for (let n = 0; n < 120; n++) site.addComment(issue, bob, '@orchestrator', { createdAt: minutesAgo(200 - n) });
  site.fault = ({ name }) => (name === 'Answers' ? 'outage' : undefined);
  await expect(probe()).rejects.toThrow();
  site.fault = () => undefined;
  const { cursor, unanswered } = await probe();
  site.addComment(issue, bob, '@orchestrator', { createdAt: cursor - 30_000 });
  expect([unanswered.length, (await probe()).unanswered.length]).toEqual([120, 121]);
});

test('comments on a claim survive the probe that sees neither the claim nor its pull request', async () => {
  const { site, tracker, ticket, bob, probe, unanswered } = await fixture();
  const issue = ticket('a');
  await tracker.claim({ key: issue.id });
  for (const minutes of [5, 1]) site.addComment(issue, bob, `${minutes}`, { createdAt: minutesAgo(minutes) });
  await probe();
  await tracker.link({ key: issue.id, claim: {} }, { number: 1, url: 'https://example.com/pull/1' });
  await probe();
  expect(await unanswered({ allKeys: [issue.id] })).toEqual(['1', '5']);
});

test("with LO_ANSWER=all, a busy team's talk from before the first start is not read", async () => {
  const { site, ticket, bob, unanswered, requests } = await fixture({}, { answer: 'all', deskSince: minutesAgo(10) });
  const issue = ticket('a');
  for (let n = 0; n < 150; n++) site.addComment(issue, bob, 'old', { createdAt: minutesAgo(60) });
  site.addComment(issue, bob, 'new');
  expect([await unanswered(), requests()]).toEqual([['new'], ['Probe', 'Answers']]);
});

const embedding = (...urls: string[]) => urls.map((url) => `![a picture](${url})`).join('\n');

test("a ticket's images are saved once each, and the key goes nowhere else", async () => {
  const { site, api } = await fixture();
  const elsewhere = await startLinear();
  onTestFinished(() => elsewhere.close());
  const url = site.addUpload('mock up.png', 'pixels', 'image/png');
  const text = embedding(url, `<${url}>`, `${elsewhere.url}/uploads/a.png`, `${site.url}/uploads/../graphql`, 'a.png');
  const images = await downloadImages(text, scratch(), api);
  expect(images).toEqual([{ url, file: expect.stringMatching(/\.png$/) }]);
  expect([readFileSync(images[0].file, 'utf8'), elsewhere.requests]).toEqual(['pixels', []]);
});

test('one that is gone, too large or no picture says so, and costs no other', async () => {
  const { site, api } = await fixture();
  const dir = scratch();
  const text = embedding(
    `${site.url}/uploads/gone.png`,
    site.addUpload('large.png', new Uint8Array(10 * 2 ** 20 + 1), 'image/png'),
    site.addUpload('clip.mp4', 'frames', 'video/mp4'),
    site.addUpload('fine.jpg', 'pixels', 'image/jpeg'),
  );
  const problems = (await downloadImages(text, dir, api)).map(({ problem }) => problem);
  expect(problems).toEqual(['HTTP 404', 'larger than 10 MiB', 'not a PNG, JPEG, GIF or WebP image', undefined]);
  expect(readdirSync(dir)).toHaveLength(1);
});

test("a probe and a job's reading of one ticket find the same comments", async () => {
  const { site, tracker, ticket, bob, probe } = await fixture();
  const issue = ticket('a', { description: 'Ask @orchestrator.' });
  for (const body of ['answered', 'waiting']) site.addComment(issue, bob, body);
  site.addComment(issue, site.addUser({ name: 'Gus', guest: true }), 'skipped');
  const interest = { allKeys: [issue.id] };
  await tracker.answer(
    (await probe(interest)).unanswered.find(({ body }) => body === 'answered'),
    'Here',
  );
  const byId = (comments) => comments.toSorted((a, b) => a.id.localeCompare(b.id));
  const probed = (await probe(interest)).unanswered;
  expect(probed.map(({ place }) => place)).toEqual(['ticket-comment', 'ticket-text']);
  expect(byId((await tracker.read(issue.id)).unanswered)).toEqual(byId(probed));
});

test('a ticket with over 2,000 comments can still be read, newest first', async () => {
  const { site, tracker, ticket, bob } = await fixture();
  const issue = ticket('a');
  for (let n = 0; n < 2_000; n++) site.addComment(issue, null, 'Deployed.', { bot: 'CI', createdAt: minutesAgo(9) });
  site.addComment(issue, bob, 'Why?');
  expect((await tracker.read(issue.id)).unanswered).toMatchObject([{ body: 'Why?' }]);
});
