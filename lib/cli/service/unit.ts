import type { Argv } from '../../machine/run.ts';

/** The program that a service manager keeps running. */
export interface Unit {
  /** Safe to use in a file name. */
  name: string;
  description: string;
  command: string[];
  cwd: string;
  env: Record<string, string>;
}

/** A unit's file and commands, for launchd or systemd. */
export interface Service {
  file: string;
  text: string;
  load: Argv[];
  unload: Argv;
  /** What the user should know, once it is installed. */
  advice: string;
}

/** A start fails until the network and the keychain are up, so it is retried. */
export const RESTART_SECONDS = 60;
/** As long as `stop` gives the gate to finish a write. */
export const STOP_SECONDS = 30;
