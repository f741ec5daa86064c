import { expect, test } from 'vitest';
import { ruleset } from '../../demo/github/rules.ts';
import { NO_RULES } from '../plan/worlds.ts';
import { bodyFor, fixture } from './fixture.ts';

test('rulesets and classic protection add up, and a restriction that we may bypass does not count', async () => {
  const { site, github } = await fixture();
  const parameters = { operator: 'starts_with', pattern: 'feat' } as const;
  site.protections.main = { required_signatures: { enabled: true } };
  site.rulesets.push(
    ruleset([{ type: 'pull_request' }, { type: 'commit_message_pattern', parameters }]),
    ruleset([{ type: 'update' }, { type: 'branch_name_pattern', parameters }], ['refs/heads/me/*']),
    { ...ruleset([{ type: 'creation' }, { type: 'required_linear_history' }], ['refs/heads/me/*']), bypass: ['me'] },
    { ...ruleset([{ type: 'required_signatures' }], ['~ALL']), enforcement: 'evaluate' },
  );
  expect(await github.readRules('main')).toEqual({ ...NO_RULES, signatures: true, messages: [parameters] });
  expect(await github.readRules('me/eng-1')).toEqual({
    ...NO_RULES,
    forbidsUpdates: true,
    linearHistory: true,
    names: [parameters],
  });
  expect(await github.readRules('fix')).toEqual(NO_RULES);
});

test("our title is replaced, and a person's is not, even under our own login", async () => {
  const { site, github, me } = await fixture();
  site.commit({ branch: 'new', files: { 'b.txt': 'b' }, message: 'Start' });
  const pull = site.pull(await github.openDraft({ branch: 'new', base: 'main', title: 'First', body: bodyFor() }));
  // GitHub's editor saves a body with CRLF.
  site.editBody(pull, me, `${pull.body}\nA remark`.replaceAll('\n', '\r\n'));
  await github.retitle(pull.number, 'Second', null);
  await github.editSections(pull.number, () => ({ summary: 'Done' }));
  await github.retitle(pull.number, 'Third', null);
  expect(pull.title).toBe('Third');
  pull.title = 'By hand';
  await github.retitle(pull.number, 'Fourth', 'By hand');
  expect(pull.title).toBe('By hand');
});

test('a title from an earlier release is ours only while it is as that release wrote it', async () => {
  const { github, pull } = await fixture();
  await github.retitle(1, 'New', 'ENG-1: Other');
  expect(pull.title).toBe('fix');
  await github.retitle(1, 'New', 'fix');
  expect(pull.title).toBe('New');
});
