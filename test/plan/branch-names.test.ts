import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { branchNames, clashOf, validRef } from '../../lib/plan/branch-names.ts';

test.each([
  ['robin/eng-7', ['robin'], 'folder'],
  ['robin/eng-7', ['Robin'], 'folder'],
  ['robin/eng-7', ['Robin/other'], 'folder'],
  ['robin', ['robin/eng-7'], 'name'],
  ['robin/eng-7', ['robin/ENG-7'], 'name'],
  ['robin/eng-7', ['robin/eng-70', 'robin-2', 'Robin/old', 'main'], null],
])('%s beside %j', (name, existing, clash) => {
  expect(clashOf(name, existing)).toBe(clash);
});

test('git takes every name that is made valid, and a valid one stays as it is', () => {
  const awkward = [
    'rename..the-shop',
    'a b~^:?*[\\',
    '/.a//b.lock/',
    '-f',
    'a@{1}',
    'a.',
    '@',
    'HEAD',
    '',
    'a.lock.',
    '🌙'.repeat(99),
  ];
  const refused = awkward
    .map(validRef)
    .filter((name) => spawnSync('git', ['check-ref-format', '--branch', name]).status !== 0);
  expect(refused).toEqual([]);
  expect(Buffer.byteLength(validRef('🌙'.repeat(99)))).toBeLessThan(255);
  expect(validRef('zoë/eng-7-v1.2')).toBe('zoë/eng-7-v1.2');
});

test.each([
  [{ operator: 'regex', pattern: '^(story|bugfix)/[a-z0-9-]+$' }, 'story/eng-7-hours'],
  [{ operator: 'regex', pattern: '^feature/[A-Z]+-\\d+' }, 'feature/ENG-7-hours'],
  [{ operator: 'regex', pattern: '^[A-Z]+-\\d+$' }, 'ENG-7'],
  [{ operator: 'starts_with', pattern: 'team/web/' }, 'team/web/eng-7-hours'],
  [{ operator: 'ends_with', pattern: '-wip' }, 'eng-7-hours-wip'],
  [{ operator: 'contains', pattern: '/', negate: true }, 'robin-eng-7-hours'],
] as const)('the first name that meets %j still has the label', (pattern, name) => {
  expect(branchNames('robin/eng-7-hours', 'ENG-7', 'robin', [pattern])[0]).toBe(name);
});
