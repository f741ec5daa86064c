// The fields of a marker that hold JSON, in base64url.
import * as z from 'zod';
import type { Details } from '../domain/marker.ts';
import type { View } from '../domain/view.ts';
import { head, tail } from '../text/format.ts';

/** Encoded. GitHub allows a comment 65,536 characters, and most of them are for its text. */
const DETAILS_LIMIT = 20_000;
const DETAIL_TEXT_LIMIT = 6_000;
/** Longer than every id and every word that a rule reads. */
const SHORTEST_TEXT_LIMIT = 40;

const text = z.string();
const texts = z.array(text).optional();
const response = z.object({ id: z.number(), outcome: z.enum(['fixed', 'disputed']), reason: text });
const finding = z.object({
  id: z.number(),
  severity: z.enum(['blocking', 'minor']),
  where: text,
  problem: text,
  concern: text.optional(),
  bot: text.optional(),
  response: response.optional(),
  ruling: z.object({ stands: z.boolean(), reason: text }).optional(),
  waivedBy: text.optional(),
});
const concern = z.object({ id: text, text, accepted: z.boolean(), reason: text });
const proof = z.object({
  check: z.object({
    command: text.nullable(),
    state: z.enum(['passed', 'flaky', 'failed', 'fails-on-base', 'not-run']),
    output: text.optional(),
  }),
  withoutChange: z.object({ state: z.enum(['fail', 'pass', 'no-test-changed', 'not-run']), output: text.optional() }),
});

export const DETAILS: z.ZodType<Details> = z.object({
  review: z
    .object({ summary: text, findings: z.array(finding), concerns: z.array(concern), denied: text.optional() })
    .optional(),
  responses: z.array(response).optional(),
  botFixes: z.array(z.object({ bot: text, where: text, problem: text, reason: text })).optional(),
  proof: proof.optional(),
  waivedBy: text.optional(),
  findings: texts,
  left: texts,
  solution: text.optional(),
  decisions: texts,
  screenshots: z.array(z.object({ caption: text, url: text, file: text.nullable() })).optional(),
  question: text.optional(),
  parts: z.array(z.object({ title: text, description: text })).optional(),
  filedAs: texts,
});
export const VIEWS: z.ZodType<View[]> = z.array(z.looseObject({ path: text, caption: text }));

export const encode = (value: object | undefined): string | undefined =>
  value && Buffer.from(JSON.stringify(value)).toString('base64url');

export function decode<T>(schema: z.ZodType<T>, encoded = ''): T | undefined {
  try {
    return encoded ? schema.parse(JSON.parse(Buffer.from(encoded, 'base64url').toString())) : undefined;
  } catch {
    // Anyone with write access can edit a comment. That should cost this field, not the whole pull request.
    return undefined;
  }
}

/** Shortens the texts until the whole fits. The comment itself shows more of each. */
export function encodeDetails(details: Details, textLimit = DETAIL_TEXT_LIMIT): string | undefined {
  const encoded = encode(
    JSON.parse(JSON.stringify(details), (name, value) => {
      if (typeof value !== 'string' || name === 'url' || name === 'file') return value;
      return name === 'output' ? tail(value, textLimit) : head(value, textLimit);
    }),
  );
  const fits = (encoded?.length ?? 0) <= DETAILS_LIMIT || textLimit / 2 < SHORTEST_TEXT_LIMIT;
  return fits ? encoded : encodeDetails(details, Math.floor(textLimit / 2));
}
