import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import type { Config } from '../../config/config.ts';
import { harmless } from '../../config/inheritance.ts';
import { onlyInShell } from '../../config/only-in-shell.ts';
import { packageRoot } from '../../config/package-root.ts';
import { instanceName } from '../../config/state-folder.ts';
import { startingEnvironment } from '../../config/use-network.ts';
import { UsageError } from '../../domain/errors.ts';
import { protectedFolderWarnings } from '../../machine/macos.ts';
import { type Argv, run } from '../../machine/run.ts';
import { lines, warn } from '../../machine/terminal.ts';
import { findGate } from '../../store/gate-file.ts';
import { oneLine } from '../../text/format.ts';
import { checkedServices } from '../checkup.ts';
import { type Common, configure, report } from '../command.ts';
import { launchdService } from './launchd.ts';
import { systemdService } from './systemd.ts';
import { type Service, STOP_SECONDS } from './unit.ts';

/** Unloading a unit waits for the gate to stop. */
const COMMAND_TIMEOUT_MS = 2 * STOP_SECONDS * 1000;
/** These describe the current terminal or login, so they would be stale in a service. */
const SESSION_VARIABLES = ['TERM', 'DISPLAY', 'WAYLAND_DISPLAY', 'XAUTHORITY'];

export async function install(options: Common & { dryRun?: boolean; worker?: boolean }): Promise<void> {
  const config = configure(options, options.worker);
  if (options.worker && !config.settings.LO_TEMPORAL_ADDRESS)
    throw new UsageError('A worker needs LO_TEMPORAL_ADDRESS');
  const service = serviceFor(config);
  const unseen = onlyInShell(config, startingEnvironment).settings;
  if (unseen.length > 0) {
    throw new UsageError(`A service does not see this shell's ${unseen.join(', ')}. Move that to ${config.envFile}`);
  }
  for (const warning of protectedFolderWarnings(pathsOf(config))) warn(`Warning: ${warning}`);
  const { file, text } = service;
  if (options.dryRun) return report(options, { installed: false, file, text }, `${file} would contain:\n\n${text}`);

  // Check the settings first: a unit that cannot start would fail unnoticed, once a minute.
  const gate = findGate((await checkedServices(config)).store);
  if (gate && options.worker)
    throw new Error(`A worker is already running, as process ${gate.pid}. End it with Ctrl-C first`);
  if (gate)
    throw new Error(
      `A gate is already running, as process ${gate.pid}. Run \`stop\` first; running agents will continue`,
    );

  if (existsSync(file)) await problemRunning(service.unload);
  mkdirSync(dirname(file), { recursive: true });
  // A proxy's address may hold a password.
  writeFileSync(file, text, { mode: 0o600 });
  for (const command of service.load) {
    const problem = await problemRunning(command);
    if (problem) throw new Error(`${file} is written, but ${problem}. Fix that, and run \`service install\` again`);
  }
  report(options, { installed: true, file, text }, lines(`Wrote ${file}, and started it.`, service.advice));
}

export async function uninstall(options: Common & { worker?: boolean }): Promise<void> {
  const { file, unload } = serviceFor(configure(options, options.worker));
  if (!existsSync(file)) return report(options, { removed: false, file }, `There is no service at ${file}.`);
  // Unloading fails if the unit was never loaded. Its file is removed anyway.
  const problem = await problemRunning(unload);
  if (problem) warn(`Warning: ${problem}. If a gate still runs, \`stop\` ends it.`);
  rmSync(file);
  const jobs = options.worker
    ? 'Its running jobs are stopped, and their work is kept'
    : 'Running agents will finish their current job';
  report(options, { removed: true, file }, `Removed ${file}. ${jobs}.`);
}

function serviceFor({ envFile, repo, settings, checkout, home, isWorker }: Config): Service {
  if (!envFile) throw new UsageError('A service needs its settings in an .env, and there is none. Run `init`');
  return (process.platform === 'darwin' ? launchdService : systemdService)({
    name: `linear-orchestrator-${isWorker ? 'worker-' : ''}${instanceName(repo, settings)}`,
    description: `linear-orchestrator${isWorker ? ' worker' : ''} on ${repo}`,
    // Node is looked up on PATH, because its own path often contains a version and breaks on an upgrade.
    command: [
      '/usr/bin/env',
      'node',
      join(packageRoot, 'cli.mjs'),
      ...(isWorker ? ['worker'] : ['start', '--foreground']),
      '--env',
      envFile,
    ],
    cwd: checkout ?? home,
    env: serviceEnv(),
  });
}

/** A service manager's own PATH has none of the user's tools. What the .env sets is left out, to be read at each start. */
function serviceEnv(): Record<string, string> {
  const kept = Object.entries(harmless(startingEnvironment)).filter(([name]) => !SESSION_VARIABLES.includes(name));
  const path = [...(process.env.PATH ?? '').split(delimiter).filter(isAbsolute), dirname(process.execPath)];
  return { ...Object.fromEntries(kept), PATH: [...new Set(path)].join(delimiter) };
}

/** Everything that the service must read or write. */
function pathsOf({ envFile, checkout, stateDir }: Config): Record<string, string | null> {
  return {
    'the program': packageRoot,
    'the .env': envFile,
    'the checkout (LO_REPO)': checkout,
    'the state folder (LO_STATE_DIR)': stateDir,
  };
}

async function problemRunning(command: Argv): Promise<string | null> {
  const { ok, stderr } = await run(command, { timeoutMs: COMMAND_TIMEOUT_MS });
  return ok ? null : `\`${command.join(' ')}\` failed: ${oneLine(stderr)}`;
}
