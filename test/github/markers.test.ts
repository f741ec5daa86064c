import { expect, test } from 'vitest';
import { withSection } from '../../lib/github/body.ts';
import { copyId } from '../../lib/plan/companions.ts';
import { historyOf } from '../../lib/plan/history.ts';
import { fixture } from './fixture.ts';

test("a marker's details come back as they were written, whatever they hold, but without secrets", async () => {
  const { github, me, read } = await fixture();
  const findings = ['a.ts:1: Ends with --> and <!-- 🌙 kind:ready -->', '2. **b**: \n\nLeft:\n- nothing'];
  await github.postMarker(
    1,
    { kind: 'review', head: 'abc', findings: 3, details: { findings: [...findings, me.token] } },
    'Seen.',
  );
  expect(historyOf(await read()).details.findings).toEqual([...findings, '[redacted]']);
});

test('the longest result that an agent can give fits in one comment, with every finding', async () => {
  const { github, pull, read } = await fixture();
  const findings = Array.from({ length: 20 }, (_, index) => `${index}: ${'語'.repeat(9_000)}`);
  await github.postMarker(1, { kind: 'review', head: 'abc', findings: 20, details: { findings } }, findings.join('\n'));
  expect(pull.comments[0].body.length).toBeLessThan(65_536);
  expect(historyOf(await read()).details.findings.map((text) => Number.parseInt(text, 10))).toEqual([
    ...findings.keys(),
  ]);
});

test('the details of a pull request from format 1 are recovered from its text', async () => {
  const { site, me, pull, read } = await fixture();
  const table = '| Before | After |\n|---|---|\n| Does not exist on the base | ![After](https://shop.example/a.png) |';
  pull.body = withSection(pull.body, 'screenshots', `## Screenshots\n\n**My\\_cart** (/)\n\n${table}`);
  pull.body = withSection(pull.body, 'summary', '## Decisions\n\n- Green, like the logo.');
  for (const body of [
    '<!-- 🌙 kind:work head:a seq:1 -->\n**First version pushed.**',
    '<!-- 🌙 kind:review head:a findings:1 seq:2 -->\n**Review of a: 1 finding.**\n\n1. **a\\_b:1**: Too loud.\n   By far.',
    '<!-- 🌙 kind:fix head:b from:a seq:3 -->\n**Fix pass.**\n\nLeft:\n- Finding 1: meant so.',
    '<!-- 🌙 kind:screenshot head:b seq:4 -->\n**Pictures of b** are in the description.',
    '<!-- 🌙 kind:blocked seq:5 -->\n**Blocked.** Comment to continue.\n\nWhich currency?',
  ]) {
    site.comment(pull, me, body);
  }
  expect(historyOf(await read()).details).toEqual({
    decisions: ['Green, like the logo.'],
    findings: ['a_b:1: Too loud. By far.'],
    left: ['Finding 1: meant so.'],
    screenshots: [{ caption: 'After: My_cart', url: 'https://shop.example/a.png', file: null }],
    question: 'Which currency?',
  });
});

test('details that someone has edited into nonsense are dropped', async () => {
  const { site, me, pull, read } = await fixture();
  const details = Buffer.from('{"question":5}').toString('base64url');
  site.comment(pull, me, `<!-- 🌙 kind:blocked details:${details} -->\n**Blocked.**\n\nWhich currency?`);
  expect(historyOf(await read()).details).toEqual({ question: 'Which currency?' });
});

test("a park remembers a companion's copy of a comment, whose id names its repository", async () => {
  const { github, read } = await fixture();
  const waiting = [copyId('0b5c-41', 'acme/my_api.js')];
  await github.postMarker(1, { kind: 'parked', acks: [], waiting }, 'Parked.');
  expect((await read()).markers).toMatchObject([{ waiting }]);
});
