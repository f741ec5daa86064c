// Learns how a repository wants its commits and titles.
import type { BranchRules, Conventions } from '../domain/rules.ts';
import { oneLine } from '../text/format.ts';
import { describePattern } from '../text/patterns.ts';
import { LINT_RULES, lintRulesOf } from './commitlint.ts';

/** What the base shows of its habits. */
export interface Sample {
  /** The latest commits, newest first, without merges. */
  commits: { author: string; message: string }[];
  /** The text of each file that may configure a linter or a sign-off. */
  files: Record<string, string>;
}

export const CONVENTIONAL_HEADER = /^([a-z][\w-]*)(?:\(([^()]+)\))?!?: (\S.*)/;

const ANGULAR_TYPES = ['build', 'ci', 'docs', 'feat', 'fix', 'perf', 'refactor', 'revert', 'style', 'test'];
const USUAL_TYPES = ['chore', ...ANGULAR_TYPES];
/** Fewer commits than this show no habit. */
const HABIT = 3;
/** With this many, a type or an empty scope that never occurs is probably not allowed. */
const LONG_HISTORY = 20;
const EXAMPLES = 8;

const LINTS_COMMITS = /config-(conventional|angular)|conventional-pre-commit|cz_conventional_commits|^cog\.toml$/m;
const HAS_OWN_FORMAT = /headerPattern|parserPreset/;
const LINTS_TITLES =
  /semantic-pull-request|semantic-pr|conventional.?(commit|pr)|commitlint-github-action|semantic\.ya?ml$/im;
const WANTS_SIGN_OFF = /signed-off-by|certificate of origin|^(\.github\/)?dco(\.\w+)?$|uses:.*\bdco\b/im;

/** `base` counts as well as `branch`: its rules let a push through, and then block the merge. */
export function conventionsOf(sample: Sample, base: BranchRules, branch: BranchRules): Conventions {
  // Dependabot and Renovate write Conventional Commits, and sign off, wherever they run.
  const messages = sample.commits.filter(({ author }) => !author.includes('[bot]')).map(({ message }) => message);
  const isHabit = (amount: number): boolean => amount >= HABIT && amount > messages.length / 2;
  const config = Object.entries(sample.files).flat().join('\n');
  const patterns = [...base.messages, ...branch.messages];
  const headers = messages.flatMap((message) => {
    const [, type, scope] = CONVENTIONAL_HEADER.exec(message) ?? [];
    return type ? [{ type, scope }] : [];
  });
  const isLinted = LINTS_COMMITS.test(config) && !HAS_OWN_FORMAT.test(config);
  // Git's and Go's own style, `parser: fix a crash`, looks the same but names an area.
  const isCustomary =
    LINTS_TITLES.test(config) || isHabit(headers.filter(({ type }) => USUAL_TYPES.includes(type)).length);
  return {
    conventional: isLinted ? 'linted' : isCustomary ? 'customary' : null,
    lintRules: isLinted ? lintRulesOf(config) : [],
    ...typesOf(config, headers),
    signOff:
      WANTS_SIGN_OFF.test(config) ||
      patterns.some(({ pattern, negate }) => !negate && /signed-off-by/i.test(pattern)) ||
      isHabit(messages.filter((message) => /^Signed-off-by: /m.test(message)).length),
    signatures: base.signatures || branch.signatures,
    // On the base alone it only rules out the merge button's first choice.
    linearHistory: branch.linearHistory,
    messages: patterns,
    emails: [...base.emails, ...branch.emails],
    examples: messages.slice(0, EXAMPLES).map((message) => oneLine(message.split('\n')[0] ?? '')),
  };
}

function typesOf(config: string, headers: { type: string; scope?: string }[]): Pick<Conventions, 'types' | 'prefix'> {
  const listed = /type-enum[^[\]]*\[[^[\]]*\[([^[\]]+)\]/.exec(config)?.[1]?.match(/[a-z][\w-]*/g);
  const declared = listed ?? (config.includes('config-angular') ? ANGULAR_TYPES : null);
  const used = byFrequency(headers.map(({ type }) => type));
  const isLong = headers.length >= LONG_HISTORY;
  const safe = declared ?? (isLong ? used : USUAL_TYPES);
  const type = ['chore', 'build', 'ci'].find((one) => safe.includes(one)) ?? safe[0];
  const scopes = headers.flatMap(({ scope }) => scope ?? []);
  const needsScope = /scope-empty\W+2\W+never/.test(config) || (isLong && scopes.length === headers.length);
  return {
    types: declared ?? [...new Set([...USUAL_TYPES, ...used])],
    prefix: needsScope ? `${type}(${byFrequency(scopes)[0] ?? 'repo'})` : `${type}`,
  };
}

function byFrequency(words: string[]): string[] {
  const times = (word: string): number => words.filter((one) => one === word).length;
  return [...new Set(words)].sort((a, b) => times(b) - times(a));
}

/** What a message must be like, a sentence for each demand. */
export function demandsOnMessages({ conventional, lintRules, types, messages }: Conventions): string[] {
  return [
    ...(conventional ? [`must follow Conventional Commits, with a type from: ${types.join(', ')}`] : []),
    ...lintRules.map((name) => LINT_RULES[name].demand),
    ...new Set(messages.map(describePattern)),
  ];
}
