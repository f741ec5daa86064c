import type { Variables } from './env-file.ts';

const SECRET_NAME = /KEY$|TOKEN$|SECRET|PASSWORD|CREDENTIAL|AUTHORIZATION/i;
/** Redacting a shorter value, such as "test", would hide ordinary words and protect nothing. */
export const MIN_SECRET_LENGTH = 8;

export function secretsIn(variables: Variables): string[] {
  return Object.entries(variables).flatMap(([name, value = '']) =>
    SECRET_NAME.test(name) ? [value.replace(/^(Bearer|Basic) /, '')] : [],
  );
}

/**
 * The tokens of GitHub, Linear and Claude, including those that we do not hold. A GitHub App's may end in a JWT, with
 * dots and dashes.
 */
const TOKEN_SHAPES =
  /(?:ghs_\d+_[\w-]+\.[\w-]+\.[\w-]+|gh[pousr]_[A-Za-z\d]{36,}|github_pat_\w{36,}|lin_(?:api|oauth)_[A-Za-z\d]{32,}|sk-ant-[a-z]+\d+-[\w-]{32,})/g;

/** Hides these secrets, and anything that has the shape of a token. */
export function redactor(secrets: string[]): (text: string) => string {
  const longestFirst = secrets.filter(({ length }) => length >= MIN_SECRET_LENGTH).sort((a, b) => b.length - a.length);
  return (text) =>
    longestFirst
      .reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text)
      .replace(TOKEN_SHAPES, '[redacted]');
}

/** A copy of plain data, with every string in it redacted. */
export function redactAll<T>(value: T, redact: (text: string) => string): T {
  return JSON.parse(JSON.stringify(value), (_name, part) => (typeof part === 'string' ? redact(part) : part));
}
