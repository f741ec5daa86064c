import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { locate } from '../../config/checkout.ts';
import { impliedCommand } from '../../workspace/set-up.ts';
import type { Interview } from './interview.ts';

/** Dev servers that do not read the variable PORT. */
const NEEDS_PORT_FLAG = /^(vite|astro|ng|webpack)\b/;
/** A library's `dev` script runs its tests or its compiler in watch mode, and serves nothing. */
const SERVES_NOTHING = /^(vitest|jest|ava|mocha|tsc|tsup|tsdown|unbuild|rollup)\b[^&|;]*$/;
const COMPOSE_FILES = ['compose.yaml', 'compose.yml', 'docker-compose.yaml', 'docker-compose.yml'];

/** Asks how to install a worktree, and how to start its app. */
export async function askApp(interview: Interview): Promise<void> {
  const settings = interview.settings();
  const found = settings.LO_REPO ? commandsIn(locate(settings).checkout ?? settings.LO_REPO) : {};
  await interview.text('LO_SETUP_COMMAND', 'What installs a fresh worktree? (off for nothing)', found.setUp);
  await interview.untilValid(async () => {
    const question = 'What starts the app on $PORT, for screenshots? (empty for no app, or for Compose)';
    const isCompose = interview.known('LO_APP_COMPOSE');
    const command = isCompose ? '' : await interview.text('LO_APP_COMMAND', question, found.app);
    if (!command && (isCompose || found.compose)) {
      await interview.text('LO_APP_COMPOSE', 'Which Compose file starts the app? (empty for none)', found.compose);
    }
    if (command || interview.known('LO_APP_COMPOSE')) {
      await interview.text('LO_APP_URL', 'Where does it answer?', settings.LO_APP_URL);
    }
    interview.settings();
  });
}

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
