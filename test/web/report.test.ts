import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeOrder } from '../../lib/plan/merge-order.ts';
import { parseSince } from '../../lib/report/since.ts';
import { plain, prose, readable } from '../../lib/text/markdown.ts';

test('the one that conflicts with two others goes after both', () => {
  const pulls = [1, 2, 3].map((pr) => ({ pr, lines: pr }));
  const conflicts = [2, 3].map((other) => ({ prs: [1, other] as [number, number], files: [] }));
  expect(mergeOrder(pulls, conflicts)).toEqual([
    { pr: 2, after: [] },
    { pr: 3, after: [] },
    { pr: 1, after: [2, 3] },
  ]);
});

test('a merge order holds each pull request once, and puts all that need no repair first', () => {
  const pair = fc.uniqueArray(fc.nat(7), { minLength: 2, maxLength: 2 });
  const property = fc.property(fc.array(fc.nat(9), { minLength: 8, maxLength: 8 }), fc.array(pair), (sizes, pairs) => {
    const conflicts = pairs.map((prs) => ({ prs: prs as [number, number], files: [] }));
    const order = mergeOrder(
      sizes.map((lines, pr) => ({ pr, lines })),
      conflicts,
    );
    expect(order.map(({ pr }) => pr).sort()).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
    const clean = order.filter(({ after }) => after.length === 0);
    expect(order.slice(0, clean.length)).toEqual(clean);
    expect(pairs.filter((prs) => prs.every((pr) => clean.some((one) => one.pr === pr)))).toEqual([]);
  });
  fc.assert(property, { seed: 6 });
});

test('what was escaped for GitHub reads as it was written', () => {
  expect(readable(plain('a_b *c* [d] @e'))).toBe('a_b *c* [d] @e');
  expect(readable(prose('Use <b> for @sam, not `\\* &lt; **x**`'))).toBe('Use <b> for @sam, not `\\* &lt; **x**`');
});

test('since is a span or a past time, and anything else is named', () => {
  const now = Date.parse('2026-03-02T08:00:00Z');
  expect(parseSince('12h', now)).toBe(Date.parse('2026-03-01T20:00:00Z'));
  expect(parseSince('2026-03-01T18:00Z', now)).toBe(Date.parse('2026-03-01T18:00:00Z'));
  for (const text of ['12', '-1h', '', '2026-13-01', '2027-01-01']) {
    expect(() => parseSince(text, now)).toThrow(`since is "${text}"`);
  }
});
