import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { oneLine } from '../../text/format.ts';

/** Enough of a value to recognise it. */
const MAX_VALUE_SHOWN = 60;

export type Checked<T> = { value: T; problems?: undefined } | { problems: string[] };

/** The value, or a sentence for each thing that is wrong with it: where, what was given, and what is wanted. */
export function check<T>(schema: z.ZodType<T>, given: unknown): Checked<T> {
  const result = schema.safeParse(given, { reportInput: true });
  return result.success ? { value: result.data } : { problems: result.error.issues.map(describe) };
}

/** An object that refuses unknown fields, since a misspelt `blockedBy` would silently drop the order of the work. */
export function fieldsOnly<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape).join(', ') || 'none';
  return z.strictObject(shape, {
    error: (issue) => (issue.code === 'unrecognized_keys' ? `The fields are: ${known}` : undefined),
  });
}

function describe(issue: z.core.$ZodIssue): string {
  const place = toDotPath(issue.path) || 'the top level';
  if (issue.code === 'unrecognized_keys') {
    return `${place} has the unknown field ${issue.keys.map(show).join(', ')}. ${issue.message}`;
  }
  if (issue.input === undefined) return `${place} is missing`;
  const wanted = issue.code === 'invalid_type' ? `must be of the type ${issue.expected}` : issue.message;
  return `${place} is ${show(issue.input)}: ${wanted}`;
}

function show(value: unknown): string {
  return oneLine(JSON.stringify(value), MAX_VALUE_SHOWN);
}
