// `init --add-repo`: the questions about one more repository, whose answers go to repos/NAME.env.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { intro, outro } from '@clack/prompts';
import { locate } from '../../config/checkout.ts';
import { loadConfig } from '../../config/config.ts';
import { parseEnvFile, readText, withValues } from '../../config/env-file.ts';
import {
  inheritedBy,
  namesRepository,
  parseRepositoryFile,
  readRepositoryFiles,
  repositoriesDir,
} from '../../config/repository-files.ts';
import { useNetwork } from '../../config/use-network.ts';
import { UsageError } from '../../domain/errors.ts';
import { lines, print } from '../../machine/terminal.ts';
import { askApp } from './ask-app.ts';
import { askRepository } from './ask-repository.ts';
import { Interview } from './interview.ts';
import { ALLOWANCES, canAsk, givenAnswers, type Options } from './options.ts';
import { askToChange, checkAndPreview, saveEnv } from './save.ts';

const HEADING = "# One repository's own settings. It inherits the others from the .env.\n";

/** These are proposed from what the new repository holds, and not from the first one's values. */
const DETECTED = [
  'LO_BASE',
  'LO_SETUP_COMMAND',
  'LO_CHECK_COMMAND',
  'LO_APP_COMMAND',
  'LO_APP_COMPOSE',
  'LO_APP_URL',
  'LO_SEED_COMMAND',
];

export async function addRepository(options: Options, envFile: string): Promise<void> {
  const home = dirname(envFile);
  const shared = existsSync(envFile) ? parseEnvFile(readText(envFile), envFile) : {};
  if (!namesRepository(shared) && readRepositoryFiles(home).length === 0) {
    throw new UsageError(`${envFile} names no repository yet. Run \`init\` for the first one`);
  }
  useNetwork(loadConfig(envFile).network);
  const given = Object.fromEntries(givenAnswers(options, {}));
  const inherited = inheritedBy(given, shared, []);
  const defaults = Object.fromEntries(Object.entries(inherited).filter(([name]) => !DETECTED.includes(name)));
  const interview = new Interview(defaults, home, canAsk(options));
  for (const [name, value] of Object.entries(given)) interview.answer(name, value);

  if (canAsk(options)) intro('linear-orchestrator');
  const app = { isWanted: options.githubApp === true, isSwitch: false, dir: home, askToSave: async () => {} };
  await askRepository(interview, app, ALLOWANCES);
  await askApp(interview);
  const { repo } = locate(interview.settings());
  const name = typeof options.addRepo === 'string' ? options.addRepo : repo.replace(/^.*\//, '');
  const file = join(repositoriesDir(home), `${name}.env`);
  // An empty value keeps the first repository's command from being inherited.
  const emptied = Object.fromEntries(DETECTED.map((one) => [one, '']));
  // With its name on GitHub written down, the gate can start although the checkout has been moved.
  const answers = { ...emptied, ...interview.answers, LO_GITHUB_REPO: repo };
  const own = Object.entries(answers).filter(([one, value]) => value !== (inherited[one] ?? ''));
  const changed = own.map(([one]) => one);
  if (existsSync(file) && !options.force) await askToChange(interview, file, changed);
  if (canAsk(options)) outro('That is all it needs.');

  const text = withValues(existsSync(file) ? readText(file) : HEADING, Object.fromEntries(own));
  const unsaved = parseRepositoryFile(name, file, text);
  saveEnv(file, text, () => loadConfig(envFile, process.env, { unsaved }));
  const notes = [
    `A ticket goes to ${name} if it has the label repo:${name} or the line "repo: ${name}". docs/repositories.md has the other ways.`,
    'A running gate picks it up after `stop` and `start`.',
  ];
  if (!options.json)
    print(lines(`Wrote ${file}, which only you can read.`, ...notes, '', 'Checking, as `doctor` does…'));
  await checkAndPreview({ ...options, env: envFile }, { envFile: file, changed, notes, skill: null }, name);
}
