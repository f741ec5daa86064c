import { expect, test } from 'vitest';
import { ruleset } from '../../demo/github/rules.ts';
import { night } from '../support/night.ts';
import { reviewedDraft } from './faults/drafts.ts';

test('a draft waits for its required check, whose unrelated failure is run again without an agent', async () => {
  const stage = await night();
  const { github, model, json } = stage;
  const parameters = { required_status_checks: [{ context: 'unit' }], strict_required_status_checks_policy: false };
  github.rulesets.push(ruleset([{ type: 'required_status_checks', parameters }]));
  const { pull } = reviewedDraft(stage);
  github.addStatus(pull.head, { context: 'coverage', state: 'failure' });
  await json('tick');
  expect(pull.isDraft).toBe(true);
  expect(pull.body).not.toMatch(/\[x\].*CI/);

  github.addCheck(pull.head, {
    name: 'unit',
    conclusion: 'failure',
    log: 'npm error network read ECONNRESET',
    rerun: (next) => void Object.assign(next, { conclusion: 'success' }),
  });
  expect((await json('tick')).actions).toContainEqual(expect.objectContaining({ kind: 'rerun', error: null }));
  await json('tick');

  expect([pull.isDraft, model.turns]).toEqual([false, []]);
  expect(pull.body).toContain('optional, and failed: coverage');
  expect(pull.body).toContain('failed, and passed when it was run again: unit');
});
