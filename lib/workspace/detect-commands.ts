import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { impliedCommand } from './set-up.ts';

/** Dev servers that do not read the variable PORT. */
const NEEDS_PORT_FLAG = /^(vite|astro|ng|webpack)\b/;
/** A library's `dev` script runs its tests or its compiler in watch mode, and serves nothing. */
const SERVES_NOTHING = /^(vitest|jest|ava|mocha|tsc|tsup|tsdown|unbuild|rollup)\b[^&|;]*$/;
const COMPOSE_FILES = ['compose.yaml', 'compose.yml', 'docker-compose.yaml', 'docker-compose.yml'];

/** The commands that a checkout's files suggest for installing it and for starting its app. */
export function commandsIn(checkout: string): { setUp?: string; app?: string; compose?: string } {
  const read = (name: string): string =>
    existsSync(join(checkout, name)) ? readFileSync(join(checkout, name), 'utf8') : '';
  const { scripts = {} } = manifestOf(read('package.json'));
  const setUp = impliedCommand(checkout);
  const [installer = ''] = setUp?.split(' ') ?? [];
  const python = ['uv', 'poetry'].includes(installer) ? `${installer} run python` : 'python3';
  const servers = {
    'bin/rails': 'bin/rails server --port $PORT',
    'manage.py': `${python} manage.py runserver $PORT`,
    artisan: 'php artisan serve --port $PORT',
  };
  return {
    setUp,
    app: Object.entries(servers).find(([file]) => read(file))?.[1] ?? scriptCommand(scripts, installer),
    // A Compose file that builds nothing only runs services such as a database, not the app.
    compose: COMPOSE_FILES.find((file) => /^\s+build:/m.test(read(file))),
  };
}

function scriptCommand(scripts: Record<string, string>, installer: string): string | undefined {
  const name = ['dev', 'start'].find((name) => scripts[name] && !SERVES_NOTHING.test(scripts[name]));
  if (!name) return undefined;
  const manager = ['pnpm', 'yarn', 'bun'].includes(installer) ? installer : 'npm';
  const portFlag = manager === 'npm' ? ' -- --port $PORT' : ' --port $PORT';
  return `${manager} run ${name}${NEEDS_PORT_FLAG.test(scripts[name] ?? '') ? portFlag : ''}`;
}

/** An invalid package.json is ignored, because it is only used for suggestions. */
function manifestOf(text: string): Record<string, Record<string, string> | undefined> {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {};
  }
}
