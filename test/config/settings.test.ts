import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repositoryOf } from '../../lib/config/checkout.ts';
import { UsageError } from '../../lib/domain/errors.ts';
import { scratch } from '../support/scratch.ts';
import { load } from './load.ts';

test('an empty file gives the documented defaults', () => {
  expect(load('').settings).toMatchObject({
    LO_RAM_PER_AGENT: 2.5,
    LO_POLL_SECONDS: 60,
    LO_ALLOW_UNASSIGNED: false,
    LO_READY_STATUS: 'Todo',
    LO_TRIGGER: '@orchestrator',
    LO_CLAUDE_BIN: 'claude',
    LO_WEB_PORT: 8787,
    LO_UI_PATHS: { length: 2 },
  });
});

test('for a setting the shell wins, unless it is empty', () => {
  const { settings } = load('LO_MODEL=opus\nLO_OWNER=jan', { LO_MODEL: 'sonnet', LO_OWNER: '' });
  expect(settings).toMatchObject({ LO_MODEL: 'sonnet', LO_OWNER: 'jan' });
});

test("for a credential the file wins, under either of Linear's names", () => {
  const shell = { LINEAR_API_KEY: 'stray', GITHUB_TOKEN: 'stray' };
  expect(load('LO_TEAM=ENG\nLINEAR_API_TOKEN=a\nGITHUB_TOKEN=b', shell).credentials).toEqual({
    linear: 'a',
    github: 'b',
  });
  expect(load('LO_TEAM=ENG', shell).credentials).toEqual({ linear: 'stray', github: 'stray' });
  expect(load('', shell).credentials.linear).toBeUndefined();
});

test("a relative path starts from the file's folder", () => {
  const { home, settings } = load('LO_STATE_DIR=state\nLO_CLAUDE_BIN=bin/claude');
  expect(settings).toMatchObject({ LO_STATE_DIR: join(home, 'state'), LO_CLAUDE_BIN: join(home, 'bin/claude') });
});

test('LO_REVIEWERS is a list, or off', () => {
  const reviewers = ['', 'Off', '@sam acme/design'].map((value) => load(`LO_REVIEWERS=${value}`).settings.LO_REVIEWERS);
  expect(reviewers).toEqual([[], 'off', ['@sam', 'acme/design']]);
});

test('each repository and owner has a state folder of its own', () => {
  expect(load('LO_OWNER=jan', { XDG_STATE_HOME: '/states' }).stateDir).toBe(
    '/states/linear-orchestrator/acme-shop-jan',
  );
});

test('a misspelt name is a warning that suggests the nearest one', () => {
  expect(load('LO_TEIR1=ada\nlo_team=ENG\nOTHER=1', { LO_MAX_AGENT: '2' }).warnings).toEqual([
    'LO_TEIR1 is not a setting, and has no effect. Did you mean LO_TIER1?',
    'lo_team is not a setting, and has no effect. Did you mean LO_TEAM?',
    'LO_MAX_AGENT is not a setting, and has no effect. Did you mean LO_MAX_AGENTS?',
  ]);
});

test.each([
  ['LO_RAM_PER_AGENT=2,5', 'LO_RAM_PER_AGENT is "2,5", but it must be a number'],
  ['LO_MAX_AGENTS=-1', 'LO_MAX_AGENTS is "-1", but it must be a whole number'],
  ['LO_REVIEWERS=sam@example.com', 'a list of GitHub logins and org/team names, or off'],
  ['LO_CI=maybe', 'one of: required, none, after-ready'],
  ['LO_ALLOW_BACKLOG=sure', '1 or 0'],
  ['LO_FEEDBACK_SINCE=01/02/2026', 'such as 2026-03-01'],
  ['LO_LINEAR_API_URL=http://localhost.example/graphql', 'starts with https://'],
  ['LO_BASE=--force', "a branch's name"],
  ['LO_TEAM=ENG', 'LINEAR_API_KEY is not set'],
  ['GITHUB_TOKEN=ghp_a\u200bb', 'invisible character'],
  ['LO_WEBHOOK_PORT=9000', 'LINEAR_WEBHOOK_SECRET'],
  ['LO_STATE_DIR=~/.claude/state', 'may not write under a .claude folder'],
  ['LO_COPY_FILES=../secrets', 'must lie within the checkout'],
  ['LO_REPO=missing', 'not a git checkout'],
])('%s stops with: %s', (line, message) => {
  expect(() => load(line)).toThrow(UsageError);
  expect(() => load(line)).toThrow(message);
});

test("the checkout's origin names the repository, and the checkout holds no state", () => {
  const checkout = join(scratch(), 'my shop');
  execFileSync('git', ['init', '--quiet', checkout]);
  execFileSync('git', ['-C', checkout, 'remote', 'add', 'origin', 'git@github.com:acme/web.git']);
  expect(load(`LO_REPO=${checkout}`, { LO_GITHUB_REPO: '' })).toMatchObject({ checkout, repo: 'acme/web' });
  expect(() => load(`LO_REPO=${checkout}\nLO_STATE_DIR=${checkout}/state`)).toThrow('inside your checkout');
});

test.each([
  ['https://github.com/acme/shop.js', 'acme/shop.js'],
  ['https://me:token@github.example:8443/acme/shop.git/', 'acme/shop'],
  ['ssh://git@github.com/acme/shop.git', 'acme/shop'],
  ['/srv/git/shop.git', undefined],
])('the origin %s is %s', (url, repo) => {
  expect(repositoryOf(url)).toBe(repo);
});
