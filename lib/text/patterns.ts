import { RE2JS } from 're2js';
import type { Pattern } from '../domain/rules.ts';

/** A pattern that cannot be judged here counts as met, which leaves the verdict to GitHub. */
export function meets(text: string, { operator, pattern, negate = false }: Pattern): boolean {
  switch (operator) {
    case 'starts_with':
      return text.startsWith(pattern) !== negate;
    case 'ends_with':
      return text.endsWith(pattern) !== negate;
    case 'contains':
      return text.includes(pattern) !== negate;
    case 'regex':
      return matchesRe2(text, pattern) !== negate;
  }
}

export function meetsAll(text: string, patterns: Pattern[]): boolean {
  return patterns.every((pattern) => meets(text, pattern));
}

export function describePattern({ operator, pattern, negate }: Pattern): string {
  const verbs = { starts_with: 'start with', ends_with: 'end with', contains: 'contain', regex: 'match' };
  return `must ${negate ? 'not ' : ''}${verbs[operator]} \`${pattern}\``;
}

/** Rulesets are written for RE2, which never backtracks. JavaScript would misread some of them, and hang on others. */
function matchesRe2(text: string, pattern: string): boolean | null {
  try {
    return RE2JS.compile(pattern).matcher(text).find();
  } catch {
    return null;
  }
}
