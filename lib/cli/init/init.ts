import { chmodSync, existsSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { intro, outro } from '@clack/prompts';
import { loadConfig } from '../../config/config.ts';
import { findEnvFile, parseEnvFile, readText, userEnvFile, withValues } from '../../config/env-file.ts';
import { networkVariables } from '../../config/network.ts';
import { onlyInShell } from '../../config/only-in-shell.ts';
import { FIELDS, unknownSettingWarnings } from '../../config/settings.ts';
import { startingEnvironment, useNetwork } from '../../config/use-network.ts';
import { UsageError } from '../../domain/errors.ts';
import { lines, print } from '../../machine/terminal.ts';
import type { RateLimits } from '../../plan/rate-limits.ts';
import { type Common, conclude, configure } from '../command.ts';
import { examine } from '../doctor.ts';
import { dryRun } from '../tick.ts';
import { askApp } from './ask-app.ts';
import { askBoard } from './ask-board.ts';
import type { AppOptions } from './ask-github-app.ts';
import { askRepository } from './ask-repository.ts';
import { askSandbox } from './ask-sandbox.ts';
import { ANSWER_FLAGS, Interview } from './interview.ts';
import { askSkillLink, linkSkill } from './skill-link.ts';

interface Options extends Common {
  set?: string[];
  linear: boolean;
  link: boolean;
  yes?: boolean;
  force?: boolean;
  githubApp?: boolean;
  [answer: string]: unknown;
}

const HEADING = '# Settings of linear-orchestrator. Its docs/settings.md lists them all.\n';
/** There is no store yet to remember a rate limit in, and the questions cost a handful of requests. */
const ALLOWANCES: RateLimits = { spentUntil: () => 0, spend() {} };

/** Asks every question before the first write, so that cancelling leaves nothing behind but a new App's key. */
export async function init(options: Options): Promise<void> {
  const envFile = findEnvFile(options.env, process.env) ?? userEnvFile(process.env);
  const before = existsSync(envFile) ? readText(envFile) : null;
  const present = parseEnvFile(before ?? '', envFile);
  const isInteractive = Boolean(process.stdin.isTTY && process.stdout.isTTY) && !options.yes && !options.json;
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

  if (changed.length > 0) saveEnv(envFile, withValues(before ?? HEADING, Object.fromEntries(changes)));
  else chmodSync(envFile, 0o600);
  if (skill?.at) linkSkill(skill.at);
  const saved = changed.length > 0 ? `Wrote ${envFile}, which only you can read.` : `${envFile} needs no change.`;
  const notes = shellNotes(envFile, Object.fromEntries(changes));
  const identity = identityNote(interview);
  if (!options.json) print(lines(saved, ...notes, identity, skill?.text, '', 'Checking, as `doctor` does…'));

  await checkAndPreview({ ...options, env: envFile }, { envFile, changed, notes, skill: skill?.text ?? null });
}

/** Flags override the shell's settings. Both are saved, so that the .env also works without this shell. */
function givenAnswers(options: Options): [string, string][] {
  const fromShell = Object.keys(FIELDS).map((name) => [name, process.env[name] || undefined]);
  const fromFlags = Object.entries(ANSWER_FLAGS).map(([name, flag]) => [name, options[flag.attributeName()]]);
  const fromSet = (options.set ?? []).map((line) => {
    const [, name, value] = /^([A-Za-z_]\w*)=(.*)$/s.exec(line) ?? [];
    // The line is not shown, because it may be a key.
    if (!name) throw new UsageError('--set takes NAME=value, such as --set LO_MAX_AGENTS=2');
    const [mistake] = unknownSettingWarnings([name]);
    if (mistake) throw new UsageError(mistake);
    return [name, value];
  });
  return [...fromShell, ...fromSet, ...fromFlags].filter((pair): pair is [string, string] => pair[1] !== undefined);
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
    copied.length > 0 && `It now holds this shell's ${copied.join(' and ')}, so that \`start\` works from any shell.`,
    unsaved.length > 0 &&
      `Only this shell has ${unsaved.join(', ')}. To start from another, save that too, ${save(unsaved)}.`,
    ignored.length > 0 &&
      `This shell's ${ignored.join(', ')} was not saved, and does not reach agents. If they should use that, save it, ${save(ignored)}.`,
  ].filter((note) => note !== false);
}

function identityNote(interview: Interview): string | null {
  if (!interview.known('LO_GITHUB_APP_ID')) {
    return 'It works on GitHub as you. `init --github-app` gives it an account of its own, whose work you can approve.';
  }
  return interview.known('GITHUB_TOKEN') ? 'GITHUB_TOKEN is not used beside an App, so you can remove it.' : null;
}

async function askToChange(interview: Interview, envFile: string, names: string[]): Promise<void> {
  const change = `${envFile} exists, and this would set ${names.join(', ')} in it.`;
  if (await interview.confirm(`${change} Go ahead?`, false)) return;
  throw new UsageError(`${change} Nothing was written. Use --force to go ahead, or --env for another file`);
}

/** The file is never readable by others. If the new text is not a valid .env, the old file stays. */
function saveEnv(file: string, text: string): void {
  const target = existsSync(file) ? realpathSync(file) : file;
  const draft = `${target}.${process.pid}`;
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(draft, text, { mode: 0o600, flag: 'wx' });
    loadConfig(draft);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}

async function checkAndPreview(options: Common, written: object): Promise<void> {
  const config = configure(options);
  const doctor = await examine(config);
  const tonight = doctor.canStart ? await dryRun(config) : null;
  const exitCode = doctor.exitCode || (tonight?.exitCode ?? 0);
  const text = lines(
    doctor.text,
    tonight && `\nTonight, as \`tick --dry-run\` sees it: ${tonight.text}`,
    exitCode === 0 ? '\n`start` starts it.' : '\nFix what failed, and run `doctor` again.',
  );
  conclude(options, { value: { ...written, doctor: doctor.value, tonight: tonight?.value ?? null }, text, exitCode });
}
