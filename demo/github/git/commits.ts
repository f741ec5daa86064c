import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Site } from '../site.ts';

export interface Commit {
  sha: string;
  isMerge: boolean;
  authorEmail: string;
  committerEmail: string;
  message: string;
  /** As in GitHub's API. Only ssh keys can be registered here. */
  verification: 'valid' | 'unsigned' | 'unknown_key' | 'bad_email';
}

/** The commits that `git log` lists for these arguments, with their signatures really verified. */
export function readCommits({ repository, signingKeys }: Site, args: string[], env?: Record<string, string>): Commit[] {
  const signers = join(repository.dir, 'allowed-signers');
  writeFileSync(signers, signingKeys.map(({ email, publicKey }) => `${email} ${publicKey.trim()}\n`).join(''));
  const format = '--format=%H%n%P%n%ae%n%ce%n%G?%n%GS%n%B';
  const log = repository.git(['-c', `gpg.ssh.allowedSignersFile=${signers}`, 'log', '-z', format, ...args], { env });
  return log
    .split('\0')
    .filter(Boolean)
    .map((entry) => {
      const [sha = '', parents = '', authorEmail = '', committerEmail = '', state, signer, ...lines] =
        entry.split('\n');
      const known = signer === committerEmail ? 'valid' : 'bad_email';
      const verification = state === 'N' ? 'unsigned' : state === 'G' ? known : 'unknown_key';
      const message = lines.join('\n').trimEnd();
      return { sha, isMerge: parents.includes(' '), authorEmail, committerEmail, message, verification };
    });
}
