import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from './scratch.ts';

/** A new ssh key, and git's settings for signing with it. */
export function signingKey(passphrase = '') {
  const file = join(scratch(), 'signing key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', passphrase, '-C', 'test', '-f', file]);
  return {
    file,
    publicKey: readFileSync(`${file}.pub`, 'utf8'),
    settings: { 'gpg.format': 'ssh', 'user.signingkey': file },
  };
}
