import { UsageError } from '../domain/errors.ts';
import { SCOPES, type Scope } from '../domain/scopes.ts';
import { oneLine, spanMs } from '../text/format.ts';

/** It has to fit in a line of `token list`. */
const MAX_NAME = 60;

export function readName(given: string): string {
  const name = given.trim();
  if (name && name === oneLine(name, MAX_NAME)) return name;
  throw new UsageError(`--name is "${oneLine(given)}", but it must be one line of 1 to ${MAX_NAME} characters`);
}

export function readScopes(given: string[]): Scope[] {
  const scopes = given.flatMap((list) => list.split(',')).map((name) => name.trim());
  return [...new Set(scopes)].map((name) => {
    const scope = SCOPES.find((known) => known === name);
    if (scope) return scope;
    throw new UsageError(`--scope is "${name}", but the choices are: ${SCOPES.join(', ')}. In a shell, * needs quotes`);
  });
}

/** Null for a token that never expires. A date means its first moment, in UTC. */
export function readExpiry(given: string, now: number): number | null {
  if (given === 'never') return null;
  // A day that does not exist, such as 30 February, would be read as one in the next month.
  const date = new Date(given);
  const time = date.toJSON()?.slice(0, 10) === given ? date.getTime() : now + spanMs(given);
  if (time > now) return time;
  throw new UsageError(
    `--expires is "${given}", but it must be a span such as 90m, 12h or 30d, a future date such as 2030-01-31, or never`,
  );
}
