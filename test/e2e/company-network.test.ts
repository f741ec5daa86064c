import { expect, test } from 'vitest';
import { call } from '../../demo/model/moves.ts';
import { ordinary } from '../../demo/script/ordinary.ts';
import { eventually, marksOn, night } from '../support/night.ts';
import { companyProxy } from '../support/proxy.ts';
import { seedPull } from '../support/seed.ts';

test("behind a company's proxy and certificate, every process gets through, and the agent sees what people point at", async () => {
  const stage = await night({
    lines(turn) {
      const image = /is at (.*)/.exec(turn.prompt)?.[1];
      if (!image) return undefined;
      const looks = [call('Read', { file_path: image }), call('mcp__linear__get_issue', { issue: 'ENG-1' })];
      return looks[turn.calls.length] ?? ordinary({ ...turn, calls: [] });
    },
  });
  const { github, linear, model, teammate, cli, start, configure } = stage;
  const { issue, pull } = seedPull(stage, 'Write a note');
  const proxy = await companyProxy({
    'github.company.test': github.url,
    'linear.company.test': linear.url,
    'model.company.test': model.url,
  });
  github.url = 'https://github.company.test';
  configure({
    LO_GITHUB_API_URL: github.url,
    LO_LINEAR_API_URL: 'https://linear.company.test/graphql',
    ANTHROPIC_BASE_URL: 'https://model.company.test',
    HTTPS_PROXY: proxy.url,
    HTTP_PROXY: proxy.url,
  });
  expect(await cli('doctor')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/✗ GitHub .*NODE_EXTRA_CA_CERTS/),
  });

  configure({ NODE_EXTRA_CA_CERTS: proxy.certificate });
  linear.updateIssue(issue, { labels: ['model:haiku'] });
  const pixel = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
  github.comment(
    pull,
    teammate.github,
    `Why this? <img alt="Image" src="${github.attach(Buffer.from(pixel, 'base64'))}" />`,
  );
  const asked = linear.addComment(issue, teammate.linear, 'Which kind?', { quotedText: 'a note' });
  await start();
  await eventually(() => marksOn(pull).includes('answer') && issue.comments.some(({ parent }) => parent === asked));

  const turn = model.turns.find(({ calls }) => calls.length === 2)!;
  expect(turn.model).toContain('haiku');
  expect(turn.prompt).toContain('> a note\n  Which kind?');
  expect(turn.calls).toMatchObject([
    { isError: false },
    { isError: false, output: expect.stringContaining('Which kind?') },
  ]);
  // The job's MCP server is on loopback, which the proxy was never asked for.
  expect([...new Set(proxy.asked)].sort()).toEqual(
    ['github', 'linear', 'model'].map((name) => `${name}.company.test:443`),
  );
});
