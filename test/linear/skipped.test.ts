import { expect, test } from 'vitest';
import { getIssue } from '../../lib/roadmap/get-issue.ts';
import { agentPlanner, plannerFor } from '../../lib/roadmap/planner.ts';
import { load } from '../config/load.ts';
import { fixture, minutesAgo } from './fixture.ts';

test("a skipped comment reaches neither a briefing nor an agent's get_issue, until a member refers to it", async () => {
  const { site, tracker, linear, ticket, bob } = await fixture();
  const { settings } = load('');
  const issue = ticket('a');
  const guest = site.addUser({ name: 'Gus', guest: true });
  site.addComment(issue, bob, 'From a member', { createdAt: minutesAgo(9) });
  site.addComment(issue, null, 'From an integration', { bot: 'Sentry', createdAt: minutesAgo(8) });
  site.addComment(issue, null, 'From Slack', { external: true, createdAt: minutesAgo(7) });
  const meant = site.addComment(issue, guest, 'From a guest', { createdAt: minutesAgo(6) });
  const shown = async (planner = agentPlanner(linear, { settings })) =>
    (await getIssue(planner, { issue: issue.identifier, limit: 50 })).comments.map(({ body }) => body);
  expect(await shown()).toEqual(['From a member']);
  expect(await shown(plannerFor(linear, { settings }))).toHaveLength(4);

  site.addComment(issue, bob, 'Address the comment above', { createdAt: minutesAgo(5) });
  expect(await shown()).toEqual(['From a member', 'From a guest', 'Address the comment above']);
  const details = await tracker.read(issue.id);
  expect(details?.unanswered.at(-1)?.referred).toMatchObject([{ author: 'Gus', body: 'From a guest' }]);
  expect(JSON.stringify(details)).not.toMatch(/integration|Slack/);

  Object.assign(meant, { body: 'Swapped', editedAt: Date.now() });
  expect(await shown()).toEqual(['From a member', 'Address the comment above']);
  expect(JSON.stringify(await tracker.read(issue.id))).not.toContain('Swapped');
});

test('"the comment above" passes over our note that the pull request is ready, and not over our question', async () => {
  const { site, tracker, ticket, bob } = await fixture();
  const guest = site.addUser({ name: 'Gus', guest: true });
  const referredAfter = async (ours: string) => {
    const issue = ticket('a');
    site.addComment(issue, guest, 'From a guest', { createdAt: minutesAgo(6) });
    await tracker.say(issue.id, 'once', ours);
    site.addComment(issue, bob, 'Address the comment above', { createdAt: minutesAgo(-1) });
    return (await tracker.read(issue.id))?.unanswered[0]?.referred;
  };
  expect(await referredAfter('**Ready for review:** a link')).toMatchObject([{ body: 'From a guest' }]);
  expect(await referredAfter('**Blocked.** Which one?')).toBeUndefined();
});
