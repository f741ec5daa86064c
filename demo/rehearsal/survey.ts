import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GUIDE_FILES } from '../../lib/bridge/guides.ts';
import type { Settings } from '../../lib/config/settings.ts';
import { checkCommandIn } from '../../lib/proof/check-command.ts';
import { commandsIn } from '../../lib/workspace/detect-commands.ts';
import { setUpCommand } from '../../lib/workspace/set-up.ts';

const CI_CONFIGS = [
  '.github/workflows',
  '.circleci',
  '.buildkite',
  '.travis.yml',
  '.drone.yml',
  'azure-pipelines.yml',
  'Jenkinsfile',
];

/** What the files of the base say about the settings that the repository needs. */
export interface Survey {
  setUp: string | undefined;
  check: string | null;
  /** The check command that applies with no LO_CHECK_COMMAND. */
  inferredCheck: string | null;
  /** What `init` would propose. */
  app: { command?: string; compose?: string };
  hasGuide: boolean;
  hasCiConfig: boolean;
  hasSubmodules: boolean;
  hasLfs: boolean;
}

/** With no LO_CHECK_COMMAND, the command of --ci is the check command too. */
export function surveyCheckout(dir: string, settings: Settings, ciCommand: string | undefined): Survey {
  const has = (path: string): boolean => existsSync(join(dir, path));
  const read = (path: string): string => (has(path) ? readFileSync(join(dir, path), 'utf8').trim() : '');
  const { app: command, compose } = commandsIn(dir);
  return {
    setUp: setUpCommand(dir, settings.LO_SETUP_COMMAND),
    check: checkCommandIn(dir, settings.LO_CHECK_COMMAND ?? ciCommand),
    inferredCheck: checkCommandIn(dir),
    app: { command, compose },
    hasGuide: GUIDE_FILES.some(read),
    hasCiConfig: CI_CONFIGS.some(has),
    hasSubmodules: read('.gitmodules') !== '',
    hasLfs: read('.gitattributes').includes('filter=lfs'),
  };
}
