import type { Config } from '../config/config.ts';
import { redactor } from '../config/secrets.ts';
import { connectOctokit, type Octokit } from '../github/client.ts';
import { fullName } from '../github/connection.ts';
import type { Credential } from '../github/credential.ts';
import { GitHub } from '../github/github.ts';
import type { Sources } from '../jobs/shared/reread.ts';
import { readLocal } from '../store/local.ts';
import { withLock } from '../store/locks.ts';
import type { Store } from '../store/store.ts';
import type { LinearApi } from '../trackers/linear/client.ts';
import { type Linear, SIGNATURE } from '../trackers/linear/linear.ts';
import type { LinearReading } from '../trackers/linear/probe.ts';
import { LinearTracker } from '../trackers/linear/tracker.ts';
import { TaskTracker } from '../trackers/tasks/tracker.ts';
import { Workspace } from '../workspace/workspace.ts';
import { accountOf, credentialOf, gitHubLimits } from './github-credential.ts';
import { linearApiFor } from './linear-api.ts';
import { gitHubSettings, readingUnder, savedBoard, savedGitHub, savedOverview } from './readings.ts';
import { policyOf, type Setup } from './setup.ts';

/** What the gate and every worker connect to, for one repository. */
export interface Connections extends Setup, Omit<Sources, 'config'> {
  store: Store;
  workspace: Workspace;
  /** For the MCP tools, which work on Linear itself. Null when it runs on GitHub alone. */
  linear: Linear | null;
  /** The credentials that this process holds just now. */
  secrets(): string[];
  redact(text: string): string;
}

/** The clients that the repositories of one process share: one for Linear, and one for each GitHub credential. */
export class Clients {
  readonly linear: LinearApi | null;
  /** Awaited just before each write to either service, and each push. */
  readonly beforeWrite: (() => Promise<void>) | undefined;
  readonly #github = new Map<string, { credential: Credential; octokit: Octokit }>();
  readonly #config: Config;
  readonly #store: Store;

  constructor(config: Config, store: Store, beforeWrite?: () => Promise<void>) {
    this.linear = linearApiFor(config, store, beforeWrite);
    this.beforeWrite = beforeWrite;
    this.#config = config;
    this.#store = store;
  }

  github({ config, identity }: Setup): { credential: Credential; octokit: Octokit } {
    const account = accountOf(config, identity);
    const known = this.#github.get(account);
    if (known) return known;
    const { LO_GITHUB_API_URL, LO_GITHUB_WRITE_SECONDS } = config.settings;
    const limits = gitHubLimits(config, identity, this.#store);
    const credential = credentialOf(config, identity, limits);
    const octokit = connectOctokit(
      credential,
      LO_GITHUB_API_URL,
      LO_GITHUB_WRITE_SECONDS * 1000,
      limits,
      this.beforeWrite,
    );
    this.#github.set(account, { credential, octokit });
    return { credential, octokit };
  }

  readonly secrets = (): string[] => [
    ...this.#config.secrets,
    ...[...this.#github.values()].flatMap(({ credential }) => credential.secrets()),
    ...(this.linear?.login.secrets() ?? []),
  ];

  readonly redact = (text: string): string => redactor(this.secrets())(text);
}

/** Makes no request. */
export function openConnections(
  setup: Setup,
  anyStore: Store,
  clients = new Clients(setup.config, anyStore),
): Connections {
  const { config, identity } = setup;
  const { settings } = config;
  const { repository, committer, signing } = identity;
  const { secrets, redact } = clients;
  const { credential, octokit } = clients.github(setup);
  const store = anyStore.of(config);
  const linear = linearOf(setup, store, clients);
  return {
    ...{ config, identity, store, linear, secrets, redact },
    policy: policyOf(setup),
    github: new GitHub({
      octokit,
      apiUrl: settings.LO_GITHUB_API_URL,
      repository,
      redact,
      tag: settings.LO_OWNER,
      steerers: settings.LO_FEEDBACK_LOGINS,
    }),
    trackers: { board: linear && new LinearTracker(linear), tasks: new TaskTracker(store) },
    workspace: new Workspace(config, {
      ...{ committer, signing },
      token: credential.token,
      beforeWrite: clients.beforeWrite,
      url: repository.cloneUrl,
      network: identity.gitNetwork,
      base: repository.base,
      exclusively: (work) => withLock(store, store.scoped('fetch'), work),
    }),
    readLocal: () => readLocal(store),
    lastGitHubReading: () => readingUnder(gitHubSettings(setup), savedGitHub.read(store)),
    lastOverview: () => config.routing && savedOverview.read(store),
  };
}

function linearOf({ config, identity }: Setup, store: Store, { linear: api, redact }: Clients): Linear | null {
  const { LO_TRIGGER: trigger, LO_OWNER: owner } = config.settings;
  const { board, repository } = identity;
  if (!board || !api) return null;
  const site = repository.url.slice(0, -fullName(repository).length);
  const claimFor = (repo: string): Linear['claim'] => ({
    title: `${SIGNATURE} Taken for ${repo}${owner ? ` as ${owner}` : ''}`,
    url: `${site}${repo}/pulls#linear-orchestrator${owner ? `-${owner}` : ''}`,
  });
  // One repository claims for another too, and knows it only by the name in its settings.
  const claims = config.routing?.repositories.map(({ name, repo }) => [name, claimFor(repo)]);
  const lastSessions: Linear['lastSessions'] = () =>
    (savedBoard.read(store)?.reading as LinearReading | undefined)?.asAgent?.sessions;
  return {
    ...{ api, board, trigger, redact },
    claim: claimFor(claims ? config.repo : fullName(repository)),
    ...(claims && { repositories: { own: config.name, claims: Object.fromEntries(claims) } }),
    ...(board.agent && { lastSessions }),
  };
}
