import { redactor } from '../config/secrets.ts';
import { connectOctokit } from '../github/client.ts';
import { fullName } from '../github/connection.ts';
import { GitHub } from '../github/github.ts';
import type { Sources } from '../jobs/shared/reread.ts';
import { rateLimitsIn } from '../store/facts.ts';
import { readLocal } from '../store/local.ts';
import { withLock } from '../store/locks.ts';
import type { Store } from '../store/store.ts';
import { type Linear, SIGNATURE } from '../trackers/linear/linear.ts';
import type { LinearReading } from '../trackers/linear/probe.ts';
import { LinearTracker } from '../trackers/linear/tracker.ts';
import { TaskTracker } from '../trackers/tasks/tracker.ts';
import { Workspace } from '../workspace/workspace.ts';
import { credentialOf } from './github-credential.ts';
import { linearApiFor } from './linear-api.ts';
import { lastReadings } from './readings.ts';
import { policyOf, type Setup } from './setup.ts';

/** What the gate and every worker connect to. */
export interface Connections extends Setup, Sources {
  store: Store;
  workspace: Workspace;
  /** For the MCP tools, which work on Linear itself. Null when it runs on GitHub alone. */
  linear: Linear | null;
  /** The credentials that this process holds just now. */
  secrets(): string[];
  redact(text: string): string;
}

/** Makes no request. */
export function openConnections(setup: Setup, store: Store): Connections {
  const { config, identity } = setup;
  const { settings } = config;
  const { repository, committer, signing } = identity;
  const credential = credentialOf(config, identity, rateLimitsIn(store));
  const secrets = (): string[] => [...config.secrets, ...credential.secrets(), ...(linear?.api.login.secrets() ?? [])];
  const redact = (text: string): string => redactor(secrets())(text);
  const apiUrl = settings.LO_GITHUB_API_URL;
  const octokit = connectOctokit(credential, apiUrl, settings.LO_GITHUB_WRITE_SECONDS * 1000, rateLimitsIn(store));
  const linear = linearOf(setup, store, redact);
  return {
    ...{ config, identity, store, linear, secrets, redact },
    policy: policyOf(setup),
    github: new GitHub({
      octokit,
      apiUrl,
      repository,
      redact,
      tag: settings.LO_OWNER,
      steerers: settings.LO_FEEDBACK_LOGINS,
    }),
    trackers: { board: linear && new LinearTracker(linear), tasks: new TaskTracker(store) },
    workspace: new Workspace(config, {
      ...{ committer, signing },
      token: credential.token,
      url: repository.cloneUrl,
      network: identity.gitNetwork,
      base: repository.base,
      exclusively: (work) => withLock(store, 'fetch', work),
    }),
    readLocal: () => readLocal(store),
    lastGitHubReading: () => lastReadings(setup, store).github,
  };
}

function linearOf(setup: Setup, store: Store, redact: Linear['redact']): Linear | null {
  const { config, identity } = setup;
  const { LO_TRIGGER: trigger, LO_OWNER: owner } = config.settings;
  const api = linearApiFor(config, store);
  const { board, repository } = identity;
  if (!board || !api) return null;
  const claim = {
    title: `${SIGNATURE} Taken for ${fullName(repository)}${owner ? ` as ${owner}` : ''}`,
    url: `${repository.url}/pulls#linear-orchestrator${owner ? `-${owner}` : ''}`,
  };
  const lastSessions: Linear['lastSessions'] = () =>
    (lastReadings(setup, store).board as LinearReading | undefined)?.asAgent?.sessions;
  return { api, board, trigger, claim, redact, ...(board.agent && { lastSessions }) };
}
