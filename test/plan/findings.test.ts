import fc from 'fast-check';
import { expect, test } from 'vitest';
import { agendaOf, blocks, judge, stands } from '../../lib/plan/findings.ts';

const NOTHING = { summary: '', findings: [], concerns: [] };
const said = (more = {}) => ({
  verdict: 'approve',
  summary: 'Do not merge.',
  findings: [],
  earlier: [],
  concerns: [],
  ...more,
});
const found = (severity) => ({ severity, where: 'a.js:1', problem: 'Wrong.' });
const DELETED = { id: 'c1', text: 'a.test.js was deleted.' };

test.each([
  ['approve', [], 'approve', 0],
  ['approve', ['minor'], 'approve', 0],
  ['approve', ['blocking'], 'changes', 1],
  ['changes', [], 'changes', 1],
  ['changes', ['minor'], 'changes', 1],
  ['changes', ['blocking', 'minor'], 'changes', 1],
  ['unverified', [], 'unverified', 0],
  ['unverified', ['blocking'], 'unverified', 1],
])('"%s" with the findings %j counts as "%s"', (verdict, severities, counted, blockers) => {
  const judged = judge(NOTHING, [], said({ verdict, findings: severities.map(found) }));
  expect([judged.verdict, judged.review.findings.filter(blocks).length]).toEqual([counted, blockers]);
});

test.each([
  ['accepted', [{ number: 1, accepted: true, reason: 'The feature is gone.' }], 'approve'],
  ['rejected', [{ number: 1, accepted: false, reason: 'It hides a bug.' }], 'changes'],
  ['passed over', [{ number: 7, accepted: true, reason: 'Fine.' }], 'changes'],
])('a concern that is %s', (_, concerns, verdict) => {
  expect(judge(NOTHING, [DELETED], said({ concerns })).verdict).toBe(verdict);
});

test('an accepted concern is not asked again, and a rejected one is asked once, as a concern while it is there', () => {
  const after = (accepted) =>
    judge(NOTHING, [DELETED], said({ concerns: [{ number: 1, accepted, reason: 'So.' }] })).review;
  expect(agendaOf(after(true), [DELETED])).toEqual({ findings: [], concerns: [] });
  expect(judge(after(true), [DELETED], said()).review.concerns).toMatchObject([{ accepted: true, reason: 'So.' }]);
  expect(agendaOf(after(false), [DELETED])).toEqual({ findings: [], concerns: [DELETED] });
  expect(agendaOf(after(false), [])).toMatchObject({ findings: [{ id: 1 }], concerns: [] });
  expect(judge(after(false), [DELETED], said()).review.findings.filter(blocks)).toHaveLength(1);
});

test('whatever a later reviewer says, a blocking finding stands until it says that this one does not', () => {
  const earlier = judge(NOTHING, [], said({ findings: [found('blocking'), found('blocking')] })).review;
  const result = fc.record({
    verdict: fc.constantFrom('approve', 'changes', 'unverified'),
    findings: fc.array(fc.constantFrom(found('minor'), found('blocking')), { maxLength: 2 }),
    earlier: fc.uniqueArray(fc.record({ id: fc.nat(3), stands: fc.boolean(), reason: fc.constant('So.') }), {
      selector: ({ id }) => id,
    }),
  });
  fc.assert(
    fc.property(result, (later) => {
      const { verdict, review } = judge(earlier, [], said(later));
      const standing = [1, 2].filter((id) => later.earlier.find((one) => one.id === id)?.stands !== false);
      expect(review.findings.filter((one) => one.id <= 2 && stands(one)).map(({ id }) => id)).toEqual(standing);
      expect(verdict === 'approve' && standing.length > 0).toBe(false);
      expect(new Set(review.findings.map(({ id }) => id)).size).toBe(review.findings.length);
    }),
    { seed: 1 },
  );
});
