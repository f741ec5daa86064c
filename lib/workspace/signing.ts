// Signs with the user's own key. Only the orchestrator's git is ever given these settings.
import { resolve } from 'node:path';
import { askGit } from '../config/checkout.ts';
import { expandHome } from '../config/env-file.ts';
import { oneLine } from '../text/format.ts';
import type { Git, GitOptions } from './git.ts';

/** A key that waits for a passphrase or a touch would wait all night. */
const TIMEOUT_MS = 30_000;
/** `doctor` must not pass because a person was there to type a passphrase. */
const NO_PROMPT = { SSH_ASKPASS: 'false', SSH_ASKPASS_REQUIRE: 'force', GPG_TTY: '' };

/** Git's own settings for signing, by name: `user.signingkey` and `gpg.*`. For an App, `committer.*` too. */
export type SigningSettings = Record<string, string>;

export class SigningError extends Error {}

export function readSigningSettings(checkout: string): SigningSettings {
  const listed = askGit(checkout, 'config', '--get-regexp', '^(user\\.signingkey|gpg\\..*)$') ?? '';
  const settings = Object.fromEntries([...listed.matchAll(/^(\S+) (.*)$/gm)].map(([, name, value]) => [name, value]));
  const file = keyFileOf(settings);
  return file ? { ...settings, 'user.signingkey': resolve(checkout, expandHome(file)) } : settings;
}

/** An ssh key is given as a path, or as the public half of one that an ssh-agent holds. */
export function keyFileOf(settings: SigningSettings = {}): string | undefined {
  const key = settings['user.signingkey'];
  return settings['gpg.format'] === 'ssh' && !/^(key::|ssh-)/.test(key ?? '') ? key : undefined;
}

/** `git commit-tree` with these arguments, signed. */
export async function signedCommit(
  git: Git,
  args: string[],
  { input, env }: GitOptions,
  config: SigningSettings = {},
): Promise<string> {
  const options = { input, config, env: { ...env, ...NO_PROMPT }, timeoutMs: TIMEOUT_MS };
  const { ok, stdout, stderr, timedOut } = await git.attempt(['commit-tree', '--gpg-sign', ...args], options);
  if (ok) return stdout.trim();
  const cure = config['user.signingkey']
    ? 'Unlock the key for the whole night, with ssh-add or gpg-agent, in the shell that starts the gate'
    : "Set user.signingkey, and gpg.format for an ssh key, in git's settings, and restart";
  const said = timedOut ? 'the key did not answer' : oneLine(stderr.replace(/^\[GNUPG:\].*/gm, ''), 300);
  throw new SigningError(`commits must be signed, and signing fails (${said}). ${cure}`);
}
