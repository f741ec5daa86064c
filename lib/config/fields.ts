import * as z from 'zod/mini';
import { UsageError } from '../domain/errors.ts';

/** How one setting is parsed and validated. */
export interface Field<T> {
  schema: z.ZodMiniType<T, string>;
  /** Completes the error message "… but it must be". */
  must: string;
  /** The default, as it would be written in the .env. */
  fallback: string | undefined;
  /** A `path` is relative to the .env's folder. So is a `program`, unless it has no slash. */
  kind?: 'path' | 'program';
}

type FieldType<T> = Omit<Field<T>, 'fallback'>;

export const optional = <T>(type: FieldType<T>): Field<T | undefined> => ({ ...type, fallback: undefined });
export const withDefault = <T>(type: FieldType<T>, fallback: string): Field<T> => ({ ...type, fallback });

function parsedWith<T>(parse: (text: string) => unknown, schema: z.ZodMiniType<T>, must: string): FieldType<T> {
  return { schema: z.pipe(z.pipe(z.string(), z.transform(parse)), schema), must };
}

export const text: FieldType<string> = { schema: z.string(), must: 'text' };
export const path: FieldType<string> = { ...text, kind: 'path' };
export const program: FieldType<string> = { ...text, kind: 'program' };

export function matching(pattern: RegExp, must: string): FieldType<string> {
  return { schema: z.string().check(z.regex(pattern)), must };
}

/** Credentials are sent to it, so plain HTTP is allowed only on loopback. */
export const apiUrl: FieldType<string> = parsedWith(
  (value) => value.replace(/\/+$/, ''),
  z.string().check(
    z.regex(/^(https:\/\/|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$))/),
    z.refine((value) => URL.canParse(value)),
  ),
  'an address that starts with https://, or with http:// on this machine',
);

export function oneOf<const T extends string>(...choices: T[]): FieldType<T> {
  const named = (value: string): T | undefined => choices.find((one) => one.toLowerCase() === value.toLowerCase());
  return parsedWith(named, z.enum(choices), `one of: ${choices.join(', ')}`);
}

export const flag: FieldType<boolean> = parsedWith(
  (value) => (/^(1|true|yes|on)$/i.test(value) ? true : /^(0|false|no|off)$/i.test(value) ? false : undefined),
  z.boolean(),
  '1 or 0',
);

const parseDecimal = (value: string): number => (/^\d*\.?\d+$/.test(value) ? Number(value) : Number.NaN);

export function number(min: number, max: number): FieldType<number> {
  return parsedWith(
    parseDecimal,
    z.number().check(z.gte(min), z.lte(max)),
    `a number from ${min} to ${max}, such as 0.5 or 2`,
  );
}

export function integer(min: number, max: number): FieldType<number> {
  return parsedWith(parseDecimal, z.int().check(z.gte(min), z.lte(max)), `a whole number from ${min} to ${max}`);
}

export const port: FieldType<number | 'off'> = parsedWith(
  (value) => (value.toLowerCase() === 'off' ? 'off' : parseDecimal(value)),
  z.union([z.literal('off'), z.int().check(z.gte(0), z.lte(65_535))]),
  'a port, 0 for any free one, or off',
);

export const date: FieldType<number> = parsedWith(
  (value) => (/^\d{4}-\d\d-\d\d/.test(value) ? Date.parse(value) : Number.NaN),
  z.number(),
  'a date or a time, such as 2026-03-01 or 2026-03-01T18:00:00Z',
);

/** Commas inside `{a,b}` and `Bash(a,b)` belong to the entry. */
const ENTRY = /(?:\{[^{}]*\}|\([^()]*\)|[^,\n])+/g;

export const list: FieldType<string[]> = parsedWith(
  (value) => (value.match(ENTRY) ?? []).map((entry) => entry.trim()).filter(Boolean),
  z.array(z.string()),
  'a comma-separated list',
);

/** A list whose entries have no spaces, so that spaces separate them as commas do. */
export function wordList(pattern: RegExp, must: string): FieldType<string[]> {
  const split = (value: string): string[] => value.split(/[\s,]+/).filter(Boolean);
  return parsedWith(split, z.array(z.string().check(z.regex(pattern))), `a list of ${must}`);
}

export function orOff<T>({ schema, must }: FieldType<T>): FieldType<T | 'off'> {
  return { schema: z.union([oneOf('off').schema, schema]), must: `${must}, or off` };
}

export function readField<T>(name: string, { schema, must, fallback }: Field<T>, given: string | undefined): T {
  const value = given ?? fallback;
  if (value === undefined) return undefined as T;
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new UsageError(`${name} is "${value}", but it must be ${must}`);
  return parsed.data;
}
