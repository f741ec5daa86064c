import { generateKeyPairSync } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { redactor } from '../../lib/config/secrets.ts';
import { scratch } from '../support/scratch.ts';
import { load } from './load.ts';

const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
const PEM = privateKey.export({ type: 'pkcs1', format: 'pem' }).toString();

function withKey(text: string | Buffer) {
  const file = join(scratch(), 'app.pem');
  writeFileSync(file, text);
  return `LO_GITHUB_APP_ID=12\nLO_GITHUB_APP_KEY_FILE="${file}"`;
}

test('an App takes the place of a token, and any line of its key is a secret', () => {
  const { credentials, secrets, agentEnv } = load(`${withKey(PEM.replaceAll('\n', '\r\n'))}\nGITHUB_TOKEN=left-over`);
  expect(credentials).toMatchObject({ github: undefined, githubAppKey: PEM.trim() });
  expect(redactor(secrets)(JSON.stringify(PEM.split('\n').slice(2, 4)))).toBe('["[redacted]","[redacted]"]');
  expect(JSON.stringify(agentEnv)).not.toMatch(/PRIVATE KEY|app\.pem/);
});

test('half of an App, or what is not its key, is refused by name', () => {
  const locked = privateKey.export({ type: 'pkcs8', format: 'pem', cipher: 'aes-256-cbc', passphrase: 'secret' });
  expect(() => load('LO_GITHUB_APP_ID=12')).toThrow('LO_GITHUB_APP_KEY_FILE must name its key');
  expect(() => load('LO_GITHUB_APP_KEY_FILE=app.pem')).toThrow('LO_GITHUB_APP_ID must be too');
  expect(() => load('LO_GITHUB_APP_ID=night-shift')).toThrow('must be the App ID or Client ID');
  expect(() => load('LO_GITHUB_APP_ID=12\nLO_GITHUB_APP_KEY_FILE=gone.pem')).toThrow('there is no such file');
  for (const wrong of [PEM.slice(0, 500), publicKey.export({ type: 'spki', format: 'pem' }), locked]) {
    expect(() => load(withKey(wrong))).toThrow('contains no RSA private key');
  }
});

test('a key that was pasted in place of its path is not shown in the error', () => {
  expect(() => load(`LO_GITHUB_APP_ID=12\nLO_GITHUB_APP_KEY_FILE="${PEM}"`)).toThrow(
    /^LO_GITHUB_APP_KEY_FILE contains a key, [^-]*$/,
  );
});
