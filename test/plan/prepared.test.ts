import { expect, test } from 'vitest';
import {
  firstThatMatters,
  type Inputs,
  mayBePrepared,
  type Prepared,
  roomFor,
  whatToKeep,
} from '../../lib/plan/prepared.ts';

const INPUTS = { read: ['db/schema.prisma', 'theme/build.js'], listed: ['.', 'packages'] };
const RECORD = { id: 'a', commit: 'c', conditions: '', madeAt: 0, expiresAt: 100 };

function prepared(more: object = {}, bytes = 10, inputs: Inputs | null = INPUTS): Prepared {
  return { ...RECORD, installation: { paths: ['node_modules'], inputs, bytes, fingerprint: '' }, ...more };
}

test.each([
  ['npm ci', true],
  ['npm install --no-package-lock', true],
  ['yarn --frozen-lockfile && composer install', true],
  ['npm ci && createdb shop', false],
  ['npm ci; docker compose up -d', false],
  ['npm ci --prefix=$HOME', false],
  ['yarn db:migrate', false],
  ['poetry install', false],
])('a copy can take the place of `%s`: %s. In the sandbox, or on request, it always can', (command, may) => {
  const given = { isSandboxed: false, isVouchedFor: false };
  expect(mayBePrepared(command, given)).toBe(may);
  expect(mayBePrepared(command, { ...given, isSandboxed: true })).toBe(true);
  expect(mayBePrepared(command, { ...given, isVouchedFor: true })).toBe(true);
});

test.each([
  ['src/cart.js', false, false],
  ['notes/new.md', true, false],
  ['packages/a/index.js', false, false],
  ['packages/b/index.js', true, true],
  ['db/schema.prisma', false, true],
  ['theme', false, true],
  ['package-lock.json', false, true],
  ['tools/package.json', true, true],
  ['.npmrc', true, true],
  ['.yarnrc.yml', true, true],
  ['patches/ms+2.1.3.patch', true, true],
  ['node_modules/ms/index.js', true, true],
])('a difference in %s (added or deleted: %s) needs a set-up of its own: %s', (path, isAddedOrDeleted, matters) => {
  const differences = [{ path, isAddedOrDeleted }];
  expect(firstThatMatters(prepared(), differences)).toBe(matters ? path : undefined);
  // Where reads are not recorded, any file may have been read.
  expect(firstThatMatters(prepared({}, 10, null), differences)).toBe(path);
});

test('a refusal stands until the dependencies change', () => {
  const differences = ['src/cart.js', 'uv.lock'].map((path) => ({ path, isAddedOrDeleted: false }));
  expect(firstThatMatters({ ...RECORD, refusal: 'no' }, differences)).toBe('uv.lock');
});

test.each([
  [9, {}],
  [10, { 5: 0 }],
  [29, { 5: 1 }],
  [40, { 5: 2, 4: 0 }],
  [1000, { 5: 2, 4: 0, 3: 0, 2: 0 }],
])('with room for %i, workspaces of 10 are kept with these spares: %j', (room, kept) => {
  const all = [1, 2, 3, 4, 5].map((madeAt) => prepared({ id: String(madeAt), madeAt }));
  expect(Object.fromEntries(whatToKeep(all, room, 99))).toEqual(kept);
  expect(whatToKeep(all, room, 100).size).toBe(0);
});

test('the room shrinks with the disk', () => {
  const room = (free: number) => roomFor({ limit: 10, held: 4, free, floor: 6 });
  expect([100, 10, 1].map(room)).toEqual([10, 4, 0]);
});
