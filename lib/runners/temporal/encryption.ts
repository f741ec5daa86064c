// Temporal stores every payload, and shows it to whoever can open its UI. So what the gate and a machine tell each
// other is encrypted, with a key that they agree on by their public keys and that never travels.
import {
  createCipheriv,
  createDecipheriv,
  createHash,
  createPrivateKey,
  createPublicKey,
  diffieHellman,
  generateKeyPairSync,
  type KeyObject,
  randomBytes,
} from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import { layoutOf } from '../../config/layout.ts';

const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const MAX_PLAIN_BYTES = 64 * 2 ** 20;

/** Base64. The type says what is inside. */
export type Encrypted<T> = string & { readonly plain?: T };

export class Keys {
  readonly publicKey: string;
  readonly #privateKey: KeyObject;

  /** The private key is a file, so that it outlives a store that is deleted. It is made at the first call. */
  constructor(stateDir: string) {
    const file = layoutOf(stateDir).privateKey;
    if (!existsSync(file)) createKeyFile(stateDir, file);
    this.#privateKey = createPrivateKey(readFileSync(file));
    this.publicKey = createPublicKey(this.#privateKey).export({ type: 'spki', format: 'der' }).toString('base64');
  }

  encrypt<T>(otherKey: string, value: T): Encrypted<T> {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.#sharedWith(otherKey), nonce);
    const body = Buffer.concat([cipher.update(gzipSync(JSON.stringify(value))), cipher.final()]);
    return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString('base64');
  }

  /** Throws if it was not made by the holder of `otherKey` or by us, or was changed. */
  decrypt<T>(otherKey: string, encrypted: Encrypted<T>): T {
    const bytes = Buffer.from(encrypted, 'base64');
    const decipher = createDecipheriv('aes-256-gcm', this.#sharedWith(otherKey), bytes.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    const packed = Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]);
    return JSON.parse(gunzipSync(packed, { maxOutputLength: MAX_PLAIN_BYTES }).toString());
  }

  #sharedWith(otherKey: string): Buffer {
    const publicKey = createPublicKey({ key: Buffer.from(otherKey, 'base64'), type: 'spki', format: 'der' });
    return createHash('sha256')
      .update(diffieHellman({ privateKey: this.#privateKey, publicKey }))
      .digest();
  }
}

/** A link is whole or absent, and does not replace the key of a process that was quicker. */
function createKeyFile(stateDir: string, file: string): void {
  const draft = `${file}.${process.pid}`;
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  writeFileSync(draft, generateKeyPairSync('x25519').privateKey.export({ type: 'pkcs8', format: 'pem' }), {
    mode: 0o600,
  });
  try {
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(draft);
  }
}
