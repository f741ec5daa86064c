import type { Config } from '../config/config.ts';
import { type Connections, openConnections } from '../runners/connections.ts';
import { LocalRunner } from '../runners/local/runner.ts';
import type { Runner } from '../runners/runner.ts';
import type { Setup } from '../runners/setup.ts';
import type { Store } from '../store/store.ts';

/** All that the gate works with. */
export interface Services extends Connections {
  runner: Runner;
}

/** It needs no credentials, so commands that only look or stop can have one too. */
export function runnerFor(config: Config, store: Store): Runner {
  return new LocalRunner(config, store);
}

/** Makes no request. */
export function connect(setup: Setup, store: Store): Services {
  return { ...openConnections(setup, store), runner: runnerFor(setup.config, store) };
}
