// What GitHub refuses to have pushed, in the words that it is reported to use.

import picomatch from 'picomatch';
import { lacksPermission } from './apps/apps.ts';
import type { Commit } from './git/commits.ts';
import type { User } from './records.ts';
import { type Rule, rulesFor } from './rules.ts';
import type { Site } from './site.ts';

export interface IncomingPush {
  branch: string;
  isNew: boolean;
  /** Those that no branch has yet. */
  commits: Commit[];
  /** Each new version of a file in them, even one that a later commit deletes. */
  files: { path: string; size: number; hasSecret: boolean }[];
}

/** The most that zlib can shrink a file by. */
const BEST_COMPRESSION = 1_032;

const binding = (site: Site, { login }: User, branch: string): Rule[] =>
  rulesFor({ ...site, rulesets: site.rulesets.filter(({ bypass }) => !bypass?.includes(login)) }, branch);

const mayNotChangeWorkflows = (site: Site, user: User): boolean =>
  user.scopes?.includes('workflow') === false || lacksPermission(site, user, 'workflows', 'write');

const isQueued = (site: Site, branch: string): boolean =>
  site.pulls.some((pull) => pull.branch === branch && pull.isInMergeQueue);

/** Saves four processes for each of the many pushes that nothing could be wrong with. */
export function mayBeRefused(site: Site, user: User, branch: string, bytes: number): boolean {
  return (
    binding(site, user, branch).length > 0 ||
    branch in site.protections ||
    isQueued(site, branch) ||
    mayNotChangeWorkflows(site, user) ||
    site.protectedSecrets.length > 0 ||
    bytes * BEST_COMPRESSION > site.largestFileBytes
  );
}

/** `lines` reach the client behind `remote:`, and `verdict` in brackets. */
export function whyRefused(site: Site, user: User, push: IncomingPush): { lines: string[]; verdict: string } | null {
  const { branch, files, commits } = push;
  const large = files.find(({ size }) => size > site.largestFileBytes);
  if (large) {
    const megabytes = (bytes: number): string => `${(bytes / 1024 / 1024).toFixed(2)} MB`;
    const lines = [
      `error: File ${large.path} is ${megabytes(large.size)}; this exceeds GitHub's file size limit of ${megabytes(site.largestFileBytes)}`,
      'error: GH001: Large files detected. You may want to try Git Large File Storage - https://git-lfs.github.com.',
    ];
    return { lines, verdict: 'pre-receive hook declined' };
  }
  const workflow = files.find(({ path }) => path.startsWith('.github/workflows/'));
  if (workflow && mayNotChangeWorkflows(site, user)) {
    const [who, right] = user.bot
      ? ['GitHub App', '`workflows` permission']
      : ['Personal Access Token', '`workflow` scope'];
    const verdict = `refusing to allow a ${who} to create or update workflow \`${workflow.path}\` without ${right}`;
    return { lines: [], verdict };
  }

  const protectedBranch = (...lines: string[]): { lines: string[]; verdict: string } => ({
    lines: [`error: GH006: Protected branch update failed for refs/heads/${branch}.`, ...lines],
    verdict: 'protected branch hook declined',
  });
  if (isQueued(site, branch)) {
    return protectedBranch(
      'error: A pull request for this branch has been added to a merge queue. Branches that',
      'are queued for merging cannot be updated. To modify this branch, dequeue the',
      'associated pull request.',
    );
  }
  if (site.protections[branch]?.required_signatures?.enabled && commits.some((one) => one.verification !== 'valid')) {
    return protectedBranch('error: Commits must have verified signatures.');
  }

  const violations = [
    ...binding(site, user, branch).flatMap((rule) => violation(rule, push) || []),
    ...files.flatMap(({ path, hasSecret }) =>
      hasSecret ? [`GITHUB PUSH PROTECTION\n    - Push cannot contain secrets\n      path: ${path}:1`] : [],
    ),
  ];
  if (violations.length === 0) return null;
  const lines = [
    `error: GH013: Repository rule violations found for refs/heads/${branch}.`,
    `Review all repository rules at ${site.url}/${site.repo}/rules?ref=${encodeURIComponent(`refs/heads/${branch}`)}`,
    ...violations.flatMap((text) => ['', ...`- ${text}`.split('\n')]),
  ];
  return { lines, verdict: 'push declined due to repository rule violations' };
}

function violation(rule: Rule, { branch, isNew, commits, files }: IncomingPush): string | false {
  const byCommit = (text: string, isWrong: (commit: Commit) => boolean): string | false => {
    const wrong = commits.filter(isWrong).map(({ sha }) => `  ${sha}`);
    return wrong.length > 0 && [text, `  Found ${wrong.length} violation(s):`, '', ...wrong].join('\n');
  };
  switch (rule.type) {
    case 'creation':
      return isNew && 'Cannot create ref due to creations being restricted.';
    case 'update':
      return !isNew && 'Cannot update this protected ref.';
    case 'pull_request':
      return !isNew && 'Changes must be made through a pull request.';
    case 'required_linear_history':
      return byCommit('This branch must not contain merge commits.', ({ isMerge }) => isMerge);
    case 'required_signatures':
      return byCommit('Commits must have verified signatures.', ({ verification }) => verification !== 'valid');
    case 'branch_name_pattern':
      return breaks(branch, rule) && `Branch name ${demand(rule)}`;
    case 'commit_message_pattern':
      return byCommit(`Commit message ${demand(rule)}`, ({ message }) => breaks(message, rule));
    case 'commit_author_email_pattern':
      return byCommit(`Commit author email address ${demand(rule)}`, ({ authorEmail }) => breaks(authorEmail, rule));
    case 'committer_email_pattern':
      return byCommit(`Committer email address ${demand(rule)}`, ({ committerEmail }) => breaks(committerEmail, rule));
    case 'file_path_restriction': {
      const isRestricted = picomatch(rule.parameters?.restricted_file_paths ?? [], { dot: true });
      const file = files.find(({ path }) => isRestricted(path));
      return file !== undefined && `File path is restricted\n  Found 1 violation:\n\n  ${file.path}`;
    }
    default:
      return false;
  }
}

type PatternRule = Pick<Extract<Rule, { type: 'commit_message_pattern' }>, 'parameters'>;

function breaks(text: string, { parameters }: PatternRule): boolean {
  if (!parameters) return false;
  const { operator, pattern, negate = false } = parameters;
  const tests = {
    starts_with: () => text.startsWith(pattern),
    ends_with: () => text.endsWith(pattern),
    contains: () => text.includes(pattern),
    regex: () => new RegExp(pattern).test(text),
  };
  return tests[operator]() === negate;
}

function demand({ parameters }: PatternRule): string {
  return `must ${parameters?.negate ? 'not ' : ''}match a given ${parameters?.operator} pattern: ${parameters?.pattern}`;
}
