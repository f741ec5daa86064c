// Credentials in the right shape that open nothing. They are put together here, so that no scanner finds one in this file.
import { generateKeyPairSync } from 'node:crypto';

export const githubToken = (letter = 'a') => `ghp_${`${letter}1B2`.repeat(9)}`;
export const AWS_SECRET = 'q7Zp'.repeat(10);
export const privateKey = () =>
  generateKeyPairSync('ec', { namedCurve: 'P-384' }).privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
