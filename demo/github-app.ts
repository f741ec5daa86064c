import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { WANTED_PERMISSIONS } from '../lib/github/permissions.ts';
import type { App } from './github/index.ts';
import type { Stage } from './stage.ts';

/** Installs a GitHub App, and has the .env use it in place of the owner's token. */
export function useGitHubApp(stage: Stage): App {
  const app = stage.github.addApp('night-shift', WANTED_PERMISSIONS);
  writeFileSync(join(stage.dir, 'github-app.pem'), app.privateKey, { mode: 0o600 });
  stage.configure({
    GITHUB_TOKEN: undefined,
    LO_GITHUB_APP_ID: String(app.id),
    LO_GITHUB_APP_KEY_FILE: 'github-app.pem',
  });
  return app;
}
