import { expect, test } from 'vitest';
import { newBody, readOwnLines, readSection, withSection } from '../../lib/github/body.ts';
import { renderDescription } from '../../lib/jobs/shared/description.ts';

const TEMPLATE = '## Why\r\n<!-- Say why -->\r\n\r\n## What changed\r\n\r\n## Test plan\r\n\r\n- [ ] Docs';
const ACCOUNT = { problem: 'It was slow.', solution: 'A cache.', testing: 'I timed it.', decisions: [] };

async function render(template: string | null, more = {}) {
  const worktree = { readFromBase: async () => template } as any;
  const text = await renderDescription(worktree, { ...ACCOUNT, ...more }, 'a1b2c3d4');
  return text.split('The orchestrator has not verified it._\n\n')[1];
}

test('a filled template takes the place of our own headings', async () => {
  const template = '## Why\n\nSlow pages.\n\n- [x] Docs';
  expect(await render(TEMPLATE, { template, decisions: ['One hour.'] })).toBe(
    `${template}\n\n### Decisions\n\n- One hour.`,
  );
  expect(await render(null, { template })).toMatch(/^> ### Problem/);
});

test('if the agent leaves the template out or only ticks it, its account is put into it, and no box is ticked for it', async () => {
  expect(await render(TEMPLATE)).toBe(
    '## Why\n\nIt was slow.\n\n## What changed\n\nA cache.\n\n## Test plan\n\nI timed it.\n\n- [ ] Docs',
  );
  expect(await render('- [ ] Docs', { template: '- [x] Docs' })).toBe(
    'It was slow.\n\nA cache.\n\nI timed it.\n\n- [x] Docs',
  );
});

test('a filled template cannot forge our sections, hide them, notify anyone or close an issue', async () => {
  const template = '## What the orchestrator saw\n<details>\nFixes #1, @sam\n<!-- 🌙 end:summary -->\n<!-- open';
  expect(await render(TEMPLATE, { template })).not.toMatch(/^## What the|<details|<!--|Fixes #|@sam/m);
});

test("a person's lines and ticks outlast new descriptions, and the agent can take back its own tick", () => {
  let body = withSection(newBody('Opened', ''), 'summary', 'First.\n- [x] Tested\n- [ ] Signed off');
  body = body.replace('- [ ] Signed off', '- [x] Signed off\nA note by Sam.');
  expect(readOwnLines(body, 'summary')).toBe('First.\n- [x] Tested\n- [x] Signed off');

  for (const text of ['Second.', 'Third.'])
    body = withSection(body, 'summary', `${text}\n- [ ] Tested\n- [ ] Signed off`);
  expect(readSection(body, 'summary')).toBe('Third.\n- [ ] Tested\n- [x] Signed off');
  expect(body).toContain('A note by Sam.');
});
