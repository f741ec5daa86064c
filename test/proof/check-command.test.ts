import { expect, test } from 'vitest';
import { checkCommandIn, checkCommandOf } from '../../lib/proof/check-command.ts';
import { scratch } from '../support/scratch.ts';
import { commit, fixture, git, write } from '../workspace/fixture.ts';

const SCRIPT = { 'package.json': '{"scripts":{"test":"vitest"}}' };
const PYTEST = { 'pyproject.toml': '[tool.pytest.ini_options]' };

test.each<[Record<string, string>, string | null]>([
  [SCRIPT, 'npm test'],
  [{ ...SCRIPT, 'pnpm-lock.yaml': '' }, 'pnpm test'],
  [{ ...SCRIPT, 'bun.lock': '' }, 'bun run test'],
  [{ 'package.json': '{"scripts":{"test":"jest"},"packageManager":"yarn@4.0.0"}' }, 'yarn test'],
  [{ 'package.json': JSON.stringify({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }) }, null],
  [{ 'package.json': '{"scripts":', 'go.mod': '' }, 'go test ./...'],
  [{ 'Cargo.toml': '' }, 'cargo test'],
  [PYTEST, 'python3 -m pytest'],
  [{ ...PYTEST, 'uv.lock': '' }, 'uv run pytest'],
  [{ 'conftest.py': '', 'poetry.lock': '' }, 'poetry run pytest'],
  [{ 'pyproject.toml': '[tool.ruff]' }, null],
  [{ 'manage.py': '', 'uv.lock': '' }, 'uv run python manage.py test'],
  [{ Gemfile: "gem 'rspec-rails'" }, 'bundle exec rspec'],
  [{ Gemfile: '', Rakefile: '', 'test/a_test.rb': '' }, 'bundle exec rake test'],
  [{ 'composer.json': '{"scripts":{"test":["pest"]}}' }, 'composer test'],
  [{ 'composer.json': '{}', 'phpunit.xml.dist': '' }, 'vendor/bin/phpunit'],
  [{ Makefile: 'build:\n\tcc a.c\ntest: build\n\t./a.out' }, 'make test'],
  [{ Makefile: 'test := 1\nunit-test:' }, null],
  [{ gradlew: '' }, './gradlew test'],
  [{ 'pom.xml': '' }, 'mvn --batch-mode test'],
])('%j implies the check %s', (files, command) => {
  const dir = scratch();
  write(dir, files);
  expect(checkCommandIn(dir)).toBe(command);
});

test('the setting wins, and otherwise the base decides, whatever the branch does', async () => {
  const { open, personPushes } = await fixture();
  await personPushes('main', SCRIPT);
  const worktree = await open();
  commit(worktree, { 'package.json': '{}', Makefile: 'test:' });
  git(worktree, 'update-ref', worktree.base, 'HEAD');
  const commands = [undefined, 'off', 'just test'].map((setting) => checkCommandOf(worktree, setting));
  expect(await Promise.all(commands)).toEqual(['npm test', null, 'just test']);
});
