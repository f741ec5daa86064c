import { expect, test } from 'vitest';
import { maskCredentials } from '../../lib/proof/credentials.ts';
import { AWS_SECRET, githubToken, privateKey } from './keys.ts';

const token = githubToken();

test.each([
  [`use ${token} here`, 'use [redacted] here'],
  [`GitHub personal access tokens: ${token}`, 'GitHub personal access tokens: [redacted]'],
  [`${token} // secretlint-disable-line`, '[redacted] // secretlint-disable-line'],
  [`AWS_SECRET_ACCESS_KEY=${AWS_SECRET}`, 'AWS_SECRET_ACCESS_KEY=[redacted]'],
  ['//example.com/:_authToken=0123456789abcdef', '//example.com/:_authToken=[redacted]'],
  [JSON.stringify({ text: `one\n${token}` }), '{"text":"one\\n[redacted]"}'],
  [`echo ${token.slice(0, 30)}… (10 more characters)`, 'echo [redacted]… (10 more characters)'],
  [`commit ${'0a'.repeat(20)} is fine`, `commit ${'0a'.repeat(20)} is fine`],
])('masking, case %#', async (text, masked) => {
  expect(await maskCredentials(text)).toBe(masked);
});

test('every string inside a value is masked, and the rest is kept', async () => {
  const value = {
    n: 1,
    none: null,
    findings: [{ text: `aws_secret_access_key: ${AWS_SECRET}` }, `it is ${AWS_SECRET}`],
  };
  expect(await maskCredentials(value)).toEqual({
    ...value,
    findings: [{ text: 'aws_secret_access_key: [redacted]' }, 'it is [redacted]'],
  });
  expect(await maskCredentials(undefined)).toBeUndefined();
});

test('no line of a private key is left, however it is cut or quoted', async () => {
  const key = privateKey();
  const lines = key.trim().split('\n');
  const numbered = lines.map((line, index) => `${index + 1}\t${line}`).join('\n');
  for (const text of [key, key.slice(0, 150), key.slice(60), numbered, JSON.stringify({ key })]) {
    const masked = await maskCredentials(text);
    expect(masked).toContain('[redacted]');
    expect(masked).not.toMatch(/[A-Za-z0-9+/]{12}/);
  }
});
