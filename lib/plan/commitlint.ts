// The rules of commitlint's usual preset that a message can break while it still reads as a Conventional Commit.
import type { LintRule } from '../domain/rules.ts';

export const LINE_LIMIT = 100;

interface Parts {
  header: string;
  subject: string;
  body: string[];
}

export const LINT_RULES: Record<LintRule, { demand: string; holds(parts: Parts): boolean }> = {
  'subject-case': {
    demand: 'must not start its subject, after the type, with a capital',
    holds: ({ subject }) => !/^\p{Lu}/u.test(subject),
  },
  'subject-full-stop': {
    demand: 'must not end its first line with a full stop',
    holds: ({ subject }) => !/(?<!\.\.)\.$/.test(subject),
  },
  'header-max-length': {
    demand: `must have at most ${LINE_LIMIT} characters in its first line`,
    holds: ({ header }) => header.length <= LINE_LIMIT,
  },
  'body-max-line-length': {
    demand: `must have at most ${LINE_LIMIT} characters in each later line`,
    holds: ({ body }) => body.every((line) => line.length <= LINE_LIMIT),
  },
};

/** A rule that the configuration names has been changed or turned off, so it is left to the linter. */
export function lintRulesOf(config: string): LintRule[] {
  if (!config.includes('config-conventional')) return [];
  return (Object.keys(LINT_RULES) as LintRule[]).filter((name) => !config.includes(name));
}
