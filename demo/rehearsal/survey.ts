import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GUIDE_FILES } from '../../lib/bridge/guides.ts';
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
  /** What `init` would propose. */
  app: { command?: string; compose?: string };
  hasGuide: boolean;
  hasCiConfig: boolean;
  hasSubmodules: boolean;
  hasLfs: boolean;
}

/** `setUpSetting` is LO_SETUP_COMMAND. */
export function surveyCheckout(dir: string, setUpSetting: string | undefined): Survey {
  const has = (path: string): boolean => existsSync(join(dir, path));
  const read = (path: string): string => (has(path) ? readFileSync(join(dir, path), 'utf8').trim() : '');
  const { app: command, compose } = commandsIn(dir);
  return {
    setUp: setUpCommand(dir, setUpSetting),
    app: { command, compose },
    hasGuide: GUIDE_FILES.some(read),
    hasCiConfig: CI_CONFIGS.some(has),
    hasSubmodules: read('.gitmodules') !== '',
    hasLfs: read('.gitattributes').includes('filter=lfs'),
  };
}
