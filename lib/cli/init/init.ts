import { chmodSync, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { intro, outro } from '@clack/prompts';
import { loadConfig } from '../../config/config.ts';
import { findEnvFile, parseEnvFile, readText, userEnvFile, withValues } from '../../config/env-file.ts';
import { networkVariables } from '../../config/network.ts';
import { onlyInShell } from '../../config/only-in-shell.ts';
import { startingEnvironment, useNetwork } from '../../config/use-network.ts';
import { lines, print } from '../../machine/terminal.ts';
import { addRepository } from './add-repository.ts';
import { askApp } from './ask-app.ts';
import { askBoard } from './ask-board.ts';
import type { AppOptions } from './ask-github-app.ts';
import { askRepository } from './ask-repository.ts';
import { askSandbox } from './ask-sandbox.ts';
import { Interview } from './interview.ts';
import { ALLOWANCES, canAsk, givenAnswers, type Options } from './options.ts';
import { askToChange, checkAndPreview, saveEnv } from './save.ts';
import { askSkillLink, linkSkill } from './skill-link.ts';

const HEADING = '# Settings of linear-orchestrator. Its docs/settings.md lists them all.\n';

/** Asks every question before the first write, so that cancelling leaves nothing behind but a new App's key. */
export async function init(options: Options): Promise<void> {
  const envFile = findEnvFile(options.env, process.env) ?? userEnvFile(process.env);
  if (options.addRepo) return addRepository(options, envFile);
  const before = existsSync(envFile) ? readText(envFile) : null;
  const present = parseEnvFile(before ?? '', envFile);
  const isInteractive = canAsk(options);
  const interview = new Interview(present, dirname(envFile), isInteractive);
  for (const [name, value] of givenAnswers(options)) interview.answer(name, value);
  // A wrong flag is refused before the first question.
  interview.settings();
  useNetwork(networkVariables(process.env, { ...present, ...interview.answers }, dirname(envFile)));

  async function mayChange(names: string[]): Promise<void> {
    if (before !== null && names.length > 0 && !options.force) await askToChange(interview, envFile, names);
  }

  if (isInteractive) intro('linear-orchestrator');
  if (options.linear) await askBoard(interview, ALLOWANCES);
  const app: AppOptions = {
    isWanted: options.githubApp === true,
    isSwitch: before !== null && !present.LO_GITHUB_APP_ID,
    dir: dirname(envFile),
    askToSave: () => mayChange(['LO_GITHUB_APP_ID', 'LO_GITHUB_APP_KEY_FILE']),
  };
  await askRepository(interview, app, ALLOWANCES);
  await askApp(interview);
  await askSandbox(interview);

  const changes = Object.entries(interview.answers).filter(([name, value]) => value !== (present[name] ?? ''));
  const changed = changes.map(([name]) => name);
  await mayChange(changed);
  const skill = options.link ? await askSkillLink(interview, Boolean(options.force)) : null;
  if (isInteractive) outro('That is all it needs.');

  if (changed.length > 0) saveEnv(envFile, withValues(before ?? HEADING, Object.fromEntries(changes)), loadConfig);
  else chmodSync(envFile, 0o600);
  if (skill?.at) linkSkill(skill.at);
  const saved = changed.length > 0 ? `Wrote ${envFile}, which only you can read.` : `${envFile} needs no change.`;
  const notes = shellNotes(envFile, Object.fromEntries(changes));
  const identity = identityNote(interview);
  if (!options.json) print(lines(saved, ...notes, identity, skill?.text, '', 'Checking, as `doctor` does…'));

  await checkAndPreview({ ...options, env: envFile }, { envFile, changed, notes, skill: skill?.text ?? null });
}

/** Says what was copied from this shell, and what a `start` from another shell would lack. It shows no value. */
function shellNotes(envFile: string, saved: Record<string, string>): string[] {
  const shell = startingEnvironment;
  const inShell = Object.values(shell).map((value) => value?.trim());
  const copied = ['LINEAR_API_KEY', 'LINEAR_AGENT_CLIENT_SECRET', 'GITHUB_TOKEN'].filter(
    (name) => saved[name] && inShell.includes(saved[name]),
  );
  const { settings, environment, ignored } = onlyInShell(loadConfig(envFile, shell), shell);
  const unsaved = [...settings, ...environment];
  const save = ([name]: string[]): string => `such as by \`init --force --set ${name}="$${name}"\``;
  return [
    copied.length > 0 &&
      `It now contains this shell's ${copied.join(' and ')}, so that \`start\` works from any shell.`,
    unsaved.length > 0 &&
      `Only this shell has ${unsaved.join(', ')}. To start from another shell, save that too, ${save(unsaved)}.`,
    ignored.length > 0 &&
      `This shell's ${ignored.join(', ')} was not saved, and does not reach agents. If they should use that, save it, ${save(ignored)}.`,
  ].filter((note) => note !== false);
}

function identityNote(interview: Interview): string | null {
  if (!interview.known('LO_GITHUB_APP_ID')) {
    return 'It works on GitHub as you. `init --github-app` gives it an account of its own, whose work you can approve.';
  }
  return interview.known('GITHUB_TOKEN')
    ? 'GITHUB_TOKEN is not used when there is an App, so you can remove it.'
    : null;
}
