import { setFlagsFromString } from 'node:v8';
import { redactor } from '../config/secrets.ts';
import type { Policy } from '../domain/world.ts';
import { connectOctokit } from '../github/client.ts';
import type { GitHub } from '../github/github.ts';
import { rateLimitsIn } from '../store/facts.ts';
import type { Store } from '../store/store.ts';
import { connectLinear } from '../trackers/linear/client.ts';
import { type Linear, SIGNATURE } from '../trackers/linear/linear.ts';
import { policyOf, type Setup } from './setup.ts';

/** How far back a comment on our own work still counts, unless LO_FEEDBACK_SINCE says. */
const FEEDBACK_MS = 14 * 86_400_000;

// Node's fetch parses HTTP in WebAssembly. Optimising that takes more CPU than all the requests of a job.
setFlagsFromString('--liftoff-only');

export interface Services extends Setup {
  store: Store;
  policy: Policy;
  github: GitHub;
  linear: Linear | null;
  redact(text: string): string;
}

/** Makes no request. */
export function connect({ config, identity }: Setup, store: Store): Services {
  const { settings, credentials } = config;
  const { githubToken, repository, board } = identity;
  const redact = redactor([...config.secrets, githubToken]);
  const allowances = rateLimitsIn(store);
  const github: GitHub = {
    octokit: connectOctokit(
      githubToken,
      settings.LO_GITHUB_API_URL,
      settings.LO_GITHUB_WRITE_SECONDS * 1e3,
      allowances,
    ),
    apiUrl: settings.LO_GITHUB_API_URL,
    repository,
    tag: settings.LO_OWNER,
    steerers: settings.LO_FEEDBACK_LOGINS,
    since: () => settings.LO_FEEDBACK_SINCE ?? Date.now() - FEEDBACK_MS,
    redact,
  };
  const claimant = [`${repository.owner}/${repository.name}`, settings.LO_OWNER].filter(Boolean).join(' as ');
  const linear: Linear | null =
    board && credentials.linear
      ? {
          api: connectLinear(credentials.linear, settings.LO_LINEAR_API_URL, allowances),
          board,
          trigger: settings.LO_TRIGGER,
          claim: {
            title: `${SIGNATURE} Taken for ${claimant}`,
            url: `${repository.url}/pulls#linear-orchestrator${settings.LO_OWNER ? `-${settings.LO_OWNER}` : ''}`,
          },
          redact,
        }
      : null;
  return { config, identity, store, github, linear, redact, policy: policyOf({ config, identity }) };
}
