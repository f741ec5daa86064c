// Which command checks a repository: LO_CHECK_COMMAND, or the one that its files imply.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Worktree } from '../workspace/worktree.ts';
import { trunkCommitOf } from '../workspace/worktree-reader.ts';

/** The names at the top of a repository. Those in `READ` come with their text. */
type Files = Map<string, string>;

const PYTHON_CONFIGS = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'requirements.txt', 'requirements-dev.txt'];
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
const READ = ['package.json', 'composer.json', 'Gemfile', ...PYTHON_CONFIGS, ...MAKEFILES];
const PACKAGE_MANAGERS = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };

/** Null if nothing is to run. It reads the base, so that a branch cannot choose its own check. */
export async function checkCommandOf(worktree: Worktree, setting: string | undefined): Promise<string | null> {
  if (setting) return setting === 'off' ? null : setting;
  const { git } = worktree.clone;
  const files: Files = new Map();
  for (const entry of await git.paths(['ls-tree', '-z', await trunkCommitOf(worktree)])) {
    const [, type, id = '', name = ''] = /^\d+ (\w+) (\w+)\t(.*)$/s.exec(entry) ?? [];
    files.set(name, type === 'blob' && READ.includes(name) ? await git.run(['cat-file', 'blob', id]) : '');
  }
  return impliedBy(files);
}

/** The same for a plain folder. */
export function checkCommandIn(dir: string, setting?: string): string | null {
  if (setting) return setting === 'off' ? null : setting;
  const isRead = (name: string): boolean =>
    READ.includes(name) && Boolean(statSync(join(dir, name), { throwIfNoEntry: false })?.isFile());
  return impliedBy(
    new Map(readdirSync(dir).map((name) => [name, isRead(name) ? readFileSync(join(dir, name), 'utf8') : ''])),
  );
}

/** The first that applies wins. */
function impliedBy(files: Files): string | null {
  const has = (...names: string[]): boolean => names.some((name) => files.has(name));
  const says = (pattern: RegExp, ...names: string[]): boolean =>
    names.some((name) => pattern.test(files.get(name) ?? ''));
  const python = has('uv.lock') ? 'uv run' : has('poetry.lock') ? 'poetry run' : null;
  const commands = [
    testScript(files),
    has('Cargo.toml') && 'cargo test',
    has('go.mod') && 'go test ./...',
    (has('pytest.ini', 'conftest.py') || says(/\bpytest\b/, ...PYTHON_CONFIGS)) && `${python ?? 'python3 -m'} pytest`,
    has('manage.py') && `${python ? `${python} python` : 'python3'} manage.py test`,
    has('Gemfile') && (has('.rspec') || says(/\brspec\b/, 'Gemfile')) && 'bundle exec rspec',
    has('Gemfile') && has('Rakefile') && has('test') && 'bundle exec rake test',
    manifestOf(files.get('composer.json')).scripts?.test && 'composer test',
    has('composer.json') && has('phpunit.xml', 'phpunit.xml.dist') && 'vendor/bin/phpunit',
    says(/^test\s*:(?!:?=)/m, ...MAKEFILES) && 'make test',
    has('gradlew') && './gradlew test',
    has('pom.xml') && `${has('mvnw') ? './mvnw' : 'mvn'} --batch-mode test`,
  ];
  return commands.find((command): command is string => Boolean(command)) ?? null;
}

function testScript(files: Files): string | null {
  const { scripts, packageManager = '' } = manifestOf(files.get('package.json'));
  // `npm init` writes a script that only fails.
  if (!scripts?.test || /no test specified/.test(scripts.test)) return null;
  const locked = Object.entries(PACKAGE_MANAGERS).find(([lockfile]) => files.has(lockfile))?.[1];
  const manager = locked ?? /^(pnpm|yarn|bun)@/.exec(packageManager)?.[1] ?? 'npm';
  // `bun test` is Bun's own test runner, and not the script.
  return manager === 'bun' ? 'bun run test' : `${manager} test`;
}

/** A file that is missing or invalid implies nothing. */
function manifestOf(text = ''): { scripts?: { test?: string }; packageManager?: string } {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {};
  }
}
