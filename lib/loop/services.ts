import type { Config, GateConfig } from '../config/config.ts';
import { Clients, type Connections, openConnections } from '../runners/connections.ts';
import { LocalRunner } from '../runners/local/runner.ts';
import type { Runner } from '../runners/runner.ts';
import { type GateSetup, type Identity, runsJobs } from '../runners/setup.ts';
import { TemporalRunner } from '../runners/temporal/gate/runner.ts';
import type { Store } from '../store/store.ts';

/** All that the gate works with in one repository. */
export interface Services extends Connections {
  runner: Runner;
}

/** A repository that failed its checks when the gate started. */
export interface Unreachable {
  config: Config;
  problem: string;
}

/** All that the gate works with. Of its repositories, at least one is connected. */
export interface GateServices extends Pick<Services, 'store' | 'runner' | 'redact'> {
  config: GateConfig;
  /** In the order of the config's. */
  repositories: (Services | Unreachable)[];
  /** Connects a repository that was unreachable. */
  reconnect(config: Config, identity: Identity): void;
}

export const isConnected = (one: Services | Unreachable): one is Services => 'github' in one;

/** For what is the same in every repository: the board, and the gate's own settings. */
export function anyRepository({ repositories }: Pick<GateServices, 'repositories'>): Services {
  return repositories.find(isConnected) as Services;
}

/** Throws the reason if that repository is unreachable. */
export function servicesOf({ repositories }: GateServices, { scope = '' }: { scope?: string }): Services {
  const found = repositories.find(({ config }) => config.scope === scope);
  if (found && isConnected(found)) return found;
  throw new Error(found?.problem ?? 'Its repository is no longer among the settings');
}

/** It needs no credentials, so commands that only look or stop can have one too. */
export function runnerFor(config: GateConfig, store: Store): Runner {
  return runsJobs(config) ? new LocalRunner(config, store) : new TemporalRunner(config, store);
}

/** Makes no request. */
export function connect({ config, identities }: GateSetup, store: Store): GateServices {
  const runner = runnerFor(config, store);
  const clients = new Clients(config, store);
  const open = (own: Config, identity: Identity): Services => {
    return { ...openConnections({ config: own, identity }, store, clients), runner };
  };
  const repositories = config.repositories.map((own, index) => {
    const identity = identities[index] as GateSetup['identities'][number];
    return 'problem' in identity ? { config: own, ...identity } : open(own, identity);
  });
  function reconnect(own: Config, identity: Identity): void {
    repositories[config.repositories.indexOf(own)] = open(own, identity);
  }
  return { config, store, runner, repositories, reconnect, redact: clients.redact };
}

export function setupOf({ config, repositories }: GateServices): GateSetup {
  return {
    config,
    identities: repositories.map((one) => (isConnected(one) ? one.identity : { problem: one.problem })),
  };
}
