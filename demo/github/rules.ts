// Rulesets and classic branch protection, as data in the shapes of GitHub's REST API.
import type { components } from '@octokit/openapi-types';

export type Rule = components['schemas']['repository-rule'];

export interface Ruleset {
  name: string;
  /** A ruleset in `evaluate` mode is neither enforced nor listed. */
  enforcement: 'active' | 'evaluate' | 'disabled';
  /** Each is a pattern such as `refs/heads/release/*`, or `~ALL`, or `~DEFAULT_BRANCH`. */
  conditions: { ref_name: { include: string[]; exclude?: string[] } };
  rules: Rule[];
  /** The logins that may bypass it. Its rules are listed to them all the same. */
  bypass?: string[];
}

/** The classic protection of one branch. Neither it nor the rulesets show what the other asks for. */
export interface Protection {
  required_status_checks?: { contexts: string[] };
  required_signatures?: { enabled: boolean };
  required_linear_history?: { enabled: boolean };
}

export interface Rules {
  /** The default branch. */
  base: string;
  rulesets: Ruleset[];
  /** By branch name. */
  protections: Record<string, Protection>;
}

/** The rules of every active ruleset that covers a branch, which need not exist. */
export function rulesFor({ rulesets, base }: Rules, branch: string): Rule[] {
  const matches = (pattern: string): boolean =>
    pattern === '~ALL' ||
    (pattern === '~DEFAULT_BRANCH' ? branch === base : glob(pattern).test(`refs/heads/${branch}`));
  return rulesets.flatMap(({ enforcement, conditions: { ref_name: names }, rules }) =>
    enforcement === 'active' && names.include.some(matches) && !names.exclude?.some(matches) ? rules : [],
  );
}

/** An active ruleset for these branches, or for the default branch. */
export function ruleset(rules: Rule[], include = ['~DEFAULT_BRANCH']): Ruleset {
  return { name: 'rules', enforcement: 'active', conditions: { ref_name: { include } }, rules };
}

/** As in Ruby's fnmatch, which GitHub uses, only a double star with a slash after it crosses a slash. */
function glob(pattern: string): RegExp {
  const wildcards: Record<string, string> = { '**/': '(.*/)?', '**': '[^/]*', '*': '[^/]*' };
  return new RegExp(`^${pattern.replace(/\*\*\/|\*\*?|[^\w/-]/g, (part) => wildcards[part] ?? `\\${part}`)}$`);
}
