import { UsageError } from '../domain/errors.ts';
import type { Variables } from './env-file.ts';
import { readAppKey } from './github-app.ts';
import type { Settings } from './settings.ts';

/** `linear` is a personal key, or the secret of `linearClientId`. Without it, the orchestrator works with GitHub only. */
export interface Credentials {
  linear?: string;
  github?: string;
  githubAppKey?: string;
  linearWebhook?: string;
  githubWebhook?: string;
  temporal?: string;
}

/** The file wins over the shell, so that a stray variable cannot change which account is used. */
export function readCredentials(
  settings: Settings,
  shell: Variables,
  file: Variables,
): Credentials & { linearClientId?: string } {
  const read = (sources: Variables[], ...names: string[]): string | undefined => {
    const value = sources.flatMap((source) => names.map((name) => source[name]?.trim())).find(Boolean);
    if (value && !/^[!-~]+$/.test(value)) {
      throw new UsageError(`${names[0]} contains a space or an invisible character. Paste it again`);
    }
    return value;
  };
  const wantsLinear = settings.LO_TEAM ?? settings.LO_PREFIX ?? settings.LO_TIER1[0];
  const forLinear = wantsLinear ? [file, shell] : [file];
  const forAgent = file.LINEAR_API_KEY || file.LINEAR_API_TOKEN ? [file] : forLinear;
  const linearClientId = read(forAgent, 'LINEAR_AGENT_CLIENT_ID');
  const clientSecret = read(forAgent, 'LINEAR_AGENT_CLIENT_SECRET');
  if (Boolean(linearClientId) !== Boolean(clientSecret)) {
    throw new UsageError(
      'Only one of LINEAR_AGENT_CLIENT_ID and LINEAR_AGENT_CLIENT_SECRET is set. An agent needs both',
    );
  }
  const credentials = {
    linearClientId,
    linear: clientSecret ?? read(forLinear, 'LINEAR_API_KEY', 'LINEAR_API_TOKEN'),
    github: settings.LO_GITHUB_APP_ID ? undefined : read([file, shell], 'GITHUB_TOKEN'),
    temporal: settings.LO_TEMPORAL_ADDRESS && read([file, shell], 'TEMPORAL_API_KEY'),
    githubAppKey: readAppKey(settings),
    linearWebhook: file.LINEAR_WEBHOOK_SECRET || shell.LINEAR_WEBHOOK_SECRET,
    githubWebhook: file.GITHUB_WEBHOOK_SECRET || shell.GITHUB_WEBHOOK_SECRET,
  };
  if (wantsLinear && !credentials.linear) {
    throw new UsageError('LINEAR_API_KEY is not set. Make one in Linear, under Settings, Security & access');
  }
  return credentials;
}
