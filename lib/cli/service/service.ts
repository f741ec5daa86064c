import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { $ } from 'zx/core';
import { type Config, instanceName } from '../../config/config.ts';
import { parseEnvFile, readText } from '../../config/env-file.ts';
import { harmless } from '../../config/inheritance.ts';
import { packageRoot } from '../../config/package-root.ts';
import { UsageError } from '../../domain/errors.ts';
import { liveHolder } from '../../jobs/exclusively.ts';
import { NODE_FLAGS } from '../../loop/detach.ts';
import { oneLine } from '../../text/format.ts';
import type { Common } from '../action.ts';
import { checkedServices } from '../checkup.ts';
import { configure } from '../configure.ts';
import { lines, report, warn } from '../terminal.ts';
import { launchdService } from './launchd.ts';
import { systemdService } from './systemd.ts';
import type { Argv, Service } from './unit.ts';

/** These belong to one terminal or one login, and would be wrong after the next. */
const OF_THIS_SESSION = ['TERM', 'DISPLAY', 'WAYLAND_DISPLAY', 'XAUTHORITY'];

export async function install(options: Common & { dryRun?: boolean }): Promise<void> {
  const config = configure(options);
  const service = serviceFor(config);
  const unseen = onlyInShell(config);
  if (unseen.length > 0) {
    throw new UsageError(`A service does not see this shell's ${unseen.join(', ')}. Move that to ${config.envFile}`);
  }
  const { file, text } = service;
  if (options.dryRun) return report(options, { installed: false, file, text }, `${file} would hold:\n\n${text}`);

  // A unit that cannot start would only fail quietly, once a minute.
  const gate = liveHolder((await checkedServices(config)).store, 'gate');
  if (gate) throw new Error(`A gate is already running, as process ${gate.pid}. Run \`stop\` first: its agents go on`);

  if (existsSync(file)) await tell(service.unload);
  mkdirSync(dirname(file), { recursive: true });
  // A proxy's address may hold a password.
  writeFileSync(file, text, { mode: 0o600 });
  for (const command of service.load) {
    const problem = await tell(command);
    if (problem) throw new Error(`${file} is written, but ${problem}. Mend that, and run \`service install\` again`);
  }
  report(options, { installed: true, file, text }, lines(`Wrote ${file}, and started it.`, service.advice));
}

export async function uninstall(options: Common): Promise<void> {
  const { file, unload } = serviceFor(configure(options));
  if (!existsSync(file)) return report(options, { removed: false, file }, `There is no service at ${file}.`);
  // It also fails for a unit that was never loaded, whose file should still go.
  const problem = await tell(unload);
  if (problem) warn(`Warning: ${problem}. If a gate still runs, \`stop\` ends it.`);
  rmSync(file);
  report(options, { removed: true, file }, `Removed ${file}. Agents that are running finish the job in hand.`);
}

function serviceFor({ envFile, repo, settings, checkout, home }: Config): Service {
  if (!envFile) throw new UsageError('A service needs its settings in an .env, and there is none. Run `init`');
  return (process.platform === 'darwin' ? launchdService : systemdService)({
    name: `linear-orchestrator-${instanceName(repo, settings)}`,
    description: `linear-orchestrator on ${repo}`,
    // Found on PATH, because this Node's own path holds a version, and goes with the next upgrade.
    command: [
      '/usr/bin/env',
      'node',
      ...NODE_FLAGS,
      join(packageRoot, 'cli.mjs'),
      'start',
      '--foreground',
      '--env',
      envFile,
    ],
    cwd: checkout ?? home,
    env: serviceEnv(),
  });
}

/** A service manager's own PATH has none of the user's tools. */
function serviceEnv(): Record<string, string> {
  const kept = Object.entries(harmless(process.env)).filter(([name]) => !OF_THIS_SESSION.includes(name));
  const path = [...(process.env.PATH ?? '').split(delimiter).filter(isAbsolute), dirname(process.execPath)];
  return { ...Object.fromEntries(kept), PATH: [...new Set(path)].join(delimiter) };
}

/** What this shell adds to the file. Without it the service would be another instance than the one that was checked. */
function onlyInShell({ envFile, settings, credentials }: Config): string[] {
  const file = envFile ? parseEnvFile(readText(envFile), envFile) : {};
  return Object.keys(process.env).filter((name) => {
    const value = process.env[name]?.trim();
    if (!value || value === file[name]) return false;
    const isInherited = settings.LO_AGENT_ENV.includes(name) && !file[name];
    return name in settings || isInherited || Object.values(credentials).includes(value);
  });
}

/** Gives what went wrong, if anything did. */
async function tell(command: Argv): Promise<string | null> {
  const { ok, stderr } = await $({ quiet: true, nothrow: true })`${command}`;
  return ok ? null : `\`${command.join(' ')}\` failed: ${oneLine(stderr)}`;
}
