import { createPrivateKey } from 'node:crypto';
import { UsageError } from '../domain/errors.ts';
import { readText } from './env-file.ts';
import type { Settings } from './settings.ts';

/** The GitHub App's private key, or undefined if a person's token is used. */
export function readAppKey({ LO_GITHUB_APP_ID: id, LO_GITHUB_APP_KEY_FILE: file }: Settings): string | undefined {
  if (!id && !file) return undefined;
  if (!id)
    throw new UsageError(
      "LO_GITHUB_APP_KEY_FILE is set, so LO_GITHUB_APP_ID must be too. It is on the App's settings page",
    );
  const generate = "Generate one on the App's settings page, under Private keys";
  if (!file) throw new UsageError(`LO_GITHUB_APP_ID is set, so LO_GITHUB_APP_KEY_FILE must name its key. ${generate}`);
  // Any other error would show the value.
  if (file.includes('PRIVATE KEY')) {
    throw new UsageError('LO_GITHUB_APP_KEY_FILE contains a key, but it must be the path of the .pem file');
  }
  const key = readText(file).replaceAll('\r', '').trim();
  if (!isRsaKey(key)) {
    throw new UsageError(`LO_GITHUB_APP_KEY_FILE is "${file}", which contains no RSA private key. ${generate}`);
  }
  return key;
}

function isRsaKey(text: string): boolean {
  try {
    // Given no passphrase at all, OpenSSL would ask for that of an encrypted key.
    return createPrivateKey({ key: text, passphrase: '' }).asymmetricKeyType === 'rsa';
  } catch {
    return false;
  }
}

/** Each is a secret of its own, so that a key is recognised when it was indented, escaped or cut. */
export function linesOfKey(key = ''): string[] {
  return key.match(/^[A-Za-z\d+/=]+$/gm) ?? [];
}
