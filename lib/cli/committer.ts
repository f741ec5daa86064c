import { askGit } from '../config/checkout.ts';
import type { Config } from '../config/config.ts';
import { UsageError } from '../domain/errors.ts';
import type { Repository } from '../github/connection.ts';
import type { Identity } from '../runners/setup.ts';
import { readSigningSettings } from '../workspace/signing.ts';

/** Whose name is on our commits, and whose key signs them. */
export function committerOf(
  { checkout, settings }: Pick<Config, 'checkout' | 'settings'>,
  { login, botId }: Pick<Repository, 'login' | 'botId'>,
): Pick<Identity, 'committer' | 'signing'> {
  const [name, email] = ['user.name', 'user.email'].map((setting) => askGit(checkout ?? '/', 'config', setting));
  const signing = readSigningSettings(checkout ?? '/');
  if (!botId) {
    return { signing, committer: { name: name || login, email: email || `${login}@users.noreply.github.com` } };
  }

  const user = name && email ? { name, email } : null;
  if (settings.LO_COMMIT_AS === 'me') {
    if (user) return { signing, committer: user };
    throw new UsageError('LO_COMMIT_AS is "me", but git has no user.name or no user.email. Set both with `git config`');
  }
  const bot = { name: login, email: `${botId}+${login}@users.noreply.github.com` };
  // GitHub looks for a signature's key among those of the committer, and an App can have none.
  const signer = user && { 'committer.name': user.name, 'committer.email': user.email };
  return { committer: bot, signing: { ...signing, ...signer } };
}
