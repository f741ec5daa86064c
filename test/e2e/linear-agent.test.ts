import { expect, test } from 'vitest';
import { useGitHubApp } from '../../demo/github-app.ts';
import { stop } from '../../demo/linear/sessions.ts';
import { useLinearAgent } from '../../demo/linear-agent.ts';
import { bash } from '../../demo/model/moves.ts';
import { partOf } from '../../demo/script/reading.ts';
import { blocked } from '../../demo/script/results.ts';
import { freePort } from '../../lib/machine/ports.ts';
import { eventually, night } from '../support/night.ts';

/** A pull request is read again until its last change is this old. */
const SETTLED_MS = 2_000;

test('a delegated ticket is worked in the panel: a question, Stop, a reply, a preview API that fails, and rest', async () => {
  let phase: 'ask' | 'hang' | 'finish' = 'ask';
  let isHanging = false;
  const stage = await night({
    lines(turn) {
      if (partOf(turn) === 'review') app.isPreviewBroken = true;
      if (partOf(turn) !== 'author' && partOf(turn) !== 'rework') return;
      if (phase === 'ask') return [bash('env'), blocked('In English or in Dutch?')];
      isHanging ||= phase === 'hang';
      return phase === 'hang' ? bash('sleep 600') : undefined;
    },
  });
  const { github, linear, model, teammate } = stage;
  const app = useLinearAgent(stage);
  useGitHubApp(stage);
  const issue = stage.ticket('Write a note', { state: 'Backlog', assignee: null });
  await stage.start();
  linear.updateIssue(issue, { delegate: app.user }, teammate.linear);
  const session = linear.sessionsOf(issue)[0]!;
  const lastLine = () => session.activities.at(-1)!.content.body;
  const reply = (body: string) => linear.addComment(issue, teammate.linear, body, { parent: session.comment });

  await eventually(() => session.status === 'awaitingInput');
  const pull = await stage.opened(issue);
  expect(lastLine()).toBe('In English or in Dutch?');
  expect(session.externalLinks).toEqual([{ label: 'Pull request #1', url: expect.stringMatching(/\/pull\/1$/) }]);
  const secrets = [app.clientSecret, ...app.tokens.keys()];

  phase = 'hang';
  app.tokens.clear();
  reply('Dutch');
  await eventually(() => isHanging && session.plan?.[0]?.status === 'inProgress');
  stop(linear.workspace, session, teammate.linear);
  await eventually(() => session.status === 'complete');
  await stage.atRest();
  expect(lastLine()).toContain('stopped by Sam');

  phase = 'finish';
  reply('Go on');
  await stage.ready(issue);
  await eventually(() => stage.log().includes("Linear's agent API fails"));
  app.isPreviewBroken = false;
  await eventually(() => lastLine().includes('is ready for your review'));
  expect(session.plan!.filter(({ status }) => status === 'pending' || status === 'inProgress')).toEqual([]);
  expect([pull.isDraft, issue.state.name, linear.sessionsOf(issue).length]).toEqual([false, 'In Review', 1]);
  const ours = issue.comments.filter(({ body }) => body.startsWith('🌙'));
  expect(new Set(ours.map(({ user }) => user))).toEqual(new Set([app.user]));
  expect(ours.filter(({ parent }) => parent).map(({ body }) => /Noted|Stopped/.exec(body)?.[0])).toEqual([
    'Noted',
    'Stopped',
    'Noted',
  ]);
  const shown = JSON.stringify(model.turns) + stage.log();
  for (const secret of [...secrets, ...app.tokens.keys()]) expect(shown).not.toContain(secret);

  // With both identities on, and thanks that only a reaction has answered, an idle probe is still two requests.
  const turns = model.requests.length;
  const thanks = reply('Thanks!');
  github.comment(pull, teammate.github, 'LGTM');
  await eventually(() => thanks.reactions.length > 0 && Date.now() - Date.parse(pull.updatedAt) > SETTLED_MS);
  await stage.atRest();
  const from = [github, linear].map(({ requests }) => requests.length);
  await eventually(() => linear.requests.length >= from[1] + 3);
  const [toGitHub, toLinear] = [github, linear].map(({ requests }, index) => requests.slice(from[index]));
  expect(new Set([...toGitHub, ...toLinear].map(({ name }) => name))).toEqual(new Set(['Probe']));
  expect(Math.abs(toGitHub.length - toLinear.length)).toBeLessThanOrEqual(1);
  expect([model.requests.length, session.status]).toEqual([turns, 'complete']);
});

test('`init` switches from a key to the agent, and a webhook has a delegation acknowledged without a poll', async () => {
  const port = await freePort([]);
  const webhook = { url: `http://127.0.0.1:${port}/webhook/linear`, secret: 'the-signing-secret' };
  const stage = await night({
    settings: {
      LO_POLL_SECONDS: '3600',
      LO_WEBHOOK_PORT: String(port),
      LINEAR_WEBHOOK_SECRET: webhook.secret,
      LO_SCREENSHOTS: 'off',
    },
  });
  const { linear } = stage;
  const app = Object.assign(linear.addApp('Nightshift'), { webhook });
  const flags = ['--linear-client-id', app.clientId, '--linear-client-secret', app.clientSecret];
  const { changed, doctor } = await stage.json('init', '--force', '--no-link', ...flags);
  expect(changed).toContain('LO_TIER1');
  expect(doctor.checks).toContainEqual({ check: 'Agent', verdict: 'ok', text: expect.stringContaining('@nightshift') });

  await stage.start();
  await eventually(() => stage.log().includes('nothing to do'));
  const issue = stage.ticket('Not for guests', { state: 'Backlog' });
  linear.updateIssue(issue, { delegate: app.user }, linear.addUser({ name: 'Gus', guest: true }));
  const session = linear.sessionsOf(issue)[0]!;
  await eventually(() => session.status === 'complete');
  expect(session.activities).toMatchObject([{ content: { body: 'Not taken: delegated by Gus, who is a guest.' } }]);
});
