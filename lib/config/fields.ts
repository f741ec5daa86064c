import * as z from 'zod/mini';
import { UsageError } from '../domain/errors.ts';

/** One setting: how its text is read, and what its value must be, in words that finish "but it must be". */
export interface Field<T> {
  schema: z.ZodMiniType<T, string>;
  must: string;
  /** The text that stands in when it is not set. */
  fallback: string | undefined;
  /** A path starts from the .env's folder. A `program` does too, unless it is a bare name. */
  kind?: 'path' | 'program';
}

type Reader<T> = Omit<Field<T>, 'fallback'>;

export const optional = <T>(reader: Reader<T>): Field<T | undefined> => ({ ...reader, fallback: undefined });
export const or = <T>(reader: Reader<T>, fallback: string): Field<T> => ({ ...reader, fallback });

function reading<T>(read: (text: string) => unknown, schema: z.ZodMiniType<T>, must: string): Reader<T> {
  return { schema: z.pipe(z.pipe(z.string(), z.transform(read)), schema), must };
}

export const text: Reader<string> = { schema: z.string(), must: 'text' };
export const path: Reader<string> = { ...text, kind: 'path' };
export const program: Reader<string> = { ...text, kind: 'program' };

export function matching(pattern: RegExp, must: string): Reader<string> {
  return { schema: z.string().check(z.regex(pattern)), must };
}

/** A credential is sent there, so it may not cross a network unencrypted. */
export const address: Reader<string> = reading(
  (value) => value.replace(/\/+$/, ''),
  z.string().check(
    z.regex(/^(https:\/\/|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$))/),
    z.refine((value) => URL.canParse(value)),
  ),
  'an address that starts with https://, or with http:// on this machine',
);

export function oneOf<const T extends string>(...choices: T[]): Reader<T> {
  const named = (value: string): T | undefined => choices.find((one) => one.toLowerCase() === value.toLowerCase());
  return reading(named, z.enum(choices), `one of: ${choices.join(', ')}`);
}

export const flag: Reader<boolean> = reading(
  (value) => (/^(1|true|yes|on)$/i.test(value) ? true : /^(0|false|no|off)$/i.test(value) ? false : undefined),
  z.boolean(),
  '1 or 0',
);

const decimal = (value: string): number => (/^\d*\.?\d+$/.test(value) ? Number(value) : Number.NaN);

export function amount(min: number, max: number): Reader<number> {
  return reading(decimal, z.number().check(z.gte(min), z.lte(max)), `a number from ${min} to ${max}, such as 0.5 or 2`);
}

export function whole(min: number, max: number): Reader<number> {
  return reading(decimal, z.int().check(z.gte(min), z.lte(max)), `a whole number from ${min} to ${max}`);
}

export const port: Reader<number | 'off'> = reading(
  (value) => (value.toLowerCase() === 'off' ? 'off' : decimal(value)),
  z.union([z.literal('off'), z.int().check(z.gte(0), z.lte(65_535))]),
  'a port, 0 for any free one, or off',
);

export const time: Reader<number> = reading(
  (value) => (/^\d{4}-\d\d-\d\d/.test(value) ? Date.parse(value) : Number.NaN),
  z.number(),
  'a date or a time, such as 2026-03-01 or 2026-03-01T18:00:00Z',
);

/** Commas inside `{a,b}` and `Bash(a,b)` belong to the entry. */
const ENTRY = /(?:\{[^{}]*\}|\([^()]*\)|[^,\n])+/g;

export const list: Reader<string[]> = reading(
  (value) => (value.match(ENTRY) ?? []).map((entry) => entry.trim()).filter(Boolean),
  z.array(z.string()),
  'a list with commas',
);

/** For entries that hold no spaces, which a shell's user may well have put between them. */
export function words(pattern: RegExp, must: string): Reader<string[]> {
  const split = (value: string): string[] => value.split(/[\s,]+/).filter(Boolean);
  return reading(split, z.array(z.string().check(z.regex(pattern))), `a list of ${must}`);
}

export function readField<T>(name: string, { schema, must, fallback }: Field<T>, given: string | undefined): T {
  const value = given ?? fallback;
  if (value === undefined) return undefined as T;
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new UsageError(`${name} is "${value}", but it must be ${must}`);
  return parsed.data;
}
