// What every command has: its flags, its settings, and its way to report.
import type { Command } from 'commander';
import { type GateConfig, loadConfig } from '../config/config.ts';
import { useNetwork } from '../config/use-network.ts';
import { strayPrompts } from '../jobs/shared/prompts.ts';
import { print, warn } from '../machine/terminal.ts';

/** The flags that every command takes. */
export interface Common {
  env?: string;
  json?: boolean;
}

/** Adapts a command's function for Commander: it gets all flags, global ones included, and then its arguments. */
export function action<Options extends Common>(
  handler: (options: Options, ...args: string[]) => Promise<void> | void,
): (this: Command) => Promise<void> | void {
  return function () {
    return handler(this.optsWithGlobals(), ...this.args);
  };
}

export function configure({ env }: Common, isWorker?: boolean): GateConfig {
  const config = loadConfig(env, process.env, { isWorker });
  useNetwork(config.network);
  for (const warning of [...config.warnings, ...strayPrompts(config)]) warn(`Warning: ${warning}`);
  return config;
}

export function report({ json }: Common, value: unknown, text: string): void {
  print(json ? JSON.stringify(value, null, 2) : text);
}

/** A report that can also say that something failed. */
export interface Verdict {
  value: unknown;
  text: string;
  exitCode: number;
}

export function conclude(options: Common, { value, text, exitCode }: Verdict): void {
  report(options, value, text);
  process.exitCode = exitCode;
}
