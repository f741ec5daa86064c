import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import type { Scope } from '../../domain/scopes.ts';
import { oneLine } from '../../text/format.ts';
import type { Planner } from '../planner.ts';

export interface Tool<Input = unknown, Output = object> {
  name: string;
  description: string;
  /** A token must have all of these. */
  scopes: Scope[];
  effect: 'reads' | 'adds' | 'changes';
  input: z.ZodType<Input>;
  output: z.ZodType<Output>;
  run(planner: Planner, input: Input): Promise<NoInfer<Output>>;
}

/** Exists so that the compiler checks a tool's schemas against the types of its `run`. */
export function tool<Input, Output extends object>(definition: Tool<Input, Output>): Tool {
  return definition;
}

export function missingScopes({ scopes }: Tool, granted: Scope[]): Scope[] {
  return granted.includes('*') ? [] : scopes.filter((scope) => !granted.includes(scope));
}

/** Enough of a value to recognise it. */
const MAX_VALUE_SHOWN = 60;

export type Validated<T> = { value: T; problems?: undefined } | { problems: string[] };

/**
 * Returns the parsed value, or one message for each problem, with its path, the given value and what is expected.
 * Models and exporters write null for a field that they leave out. So null counts as absent, unless the field takes it.
 */
export function validate<T>(schema: z.ZodType<T>, given: unknown): Validated<T> {
  const first = schema.safeParse(given, { reportInput: true });
  const nulls = (first.error?.issues ?? []).filter(
    ({ input, path }) => input === null && typeof path.at(-1) === 'string',
  );
  const result = nulls.length > 0 ? schema.safeParse(withoutFields(given, nulls), { reportInput: true }) : first;
  return result.success ? { value: result.data } : { problems: result.error.issues.map(describe) };
}

function withoutFields(given: unknown, fields: { path: PropertyKey[] }[]): unknown {
  const copy = structuredClone(given);
  for (const { path } of fields) {
    const owner = path.slice(0, -1).reduce((part, step) => Reflect.get(part, step), copy as object);
    Reflect.deleteProperty(owner, path.at(-1) as string);
  }
  return copy;
}

/** An object that refuses unknown fields, since a misspelt `blockedBy` would silently drop the order of the work. */
export function strictObject<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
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
