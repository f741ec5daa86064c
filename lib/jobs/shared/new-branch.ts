// Finds a name that GitHub would take for a new branch, and what the branch's first commit must be like.
import type { BranchRules, Pattern } from '../../domain/rules.ts';
import { branchNames, clashOf } from '../../plan/branch-names.ts';
import { demandsOnMessages } from '../../plan/conventions.ts';
import { type Authorship, isAcceptable, ownMessage } from '../../plan/messages.ts';
import { whyNotThisBranch } from '../../plan/push-blocks.ts';
import { type RepositoryAccess, readAuthorship, whyNoCommits } from './conventions.ts';

/** Each name costs a few requests. */
const MAX_NAMES = 10;

export interface NewBranch {
  /** A branch of this name may exist, but no rule and no other branch is in the way of its folder. */
  name: string;
  /** The names of all the branches on GitHub. */
  existing: string[];
  /** Why the wanted name will not do, if it is for a rule. */
  renamedFor: string | null;
  authorship: Authorship;
  /** Why GitHub would refuse the branch or its commits all the same. */
  problems: string[];
}

/** Writes nothing to GitHub. The clone must have been fetched. Every name that is tried has `keyword` in it. */
export async function planBranch(
  access: RepositoryAccess,
  wanted: string,
  label: string,
  keyword = label,
): Promise<NewBranch> {
  const existing = await access.workspace.clone.branches();
  const { rules, problem, ...named } = await chooseName(access, wanted, keyword, existing);
  const authorship = await readAuthorship(access, { label, base: access.github.repository.base, rules });
  const problems = [problem, await whyNoCommits(access, authorship), whyNoMessage(authorship)];
  return { ...named, existing, authorship, problems: problems.filter((one) => one !== null) };
}

/** A ruleset covers branches by name, so each name has rules of its own. */
async function chooseName(
  { github }: RepositoryAccess,
  wanted: string,
  keyword: string,
  existing: string[],
): Promise<Pick<NewBranch, 'name' | 'renamedFor'> & { rules: BranchRules; problem: string | null }> {
  const patterns: Pattern[] = [];
  const refused: { name: string; rules: BranchRules; problem: string }[] = [];
  while (refused.length < MAX_NAMES) {
    const name = branchNames(wanted, keyword, github.repository.login, patterns).find(
      (one) => clashOf(one, existing) !== 'folder' && !refused.some((tried) => tried.name === one),
    );
    if (!name) break;
    const rules = await github.readRules(name);
    const problem = whyNotThisBranch(name, rules);
    if (!problem) return { name, rules, problem, renamedFor: refused[0]?.problem ?? null };
    refused.push({ name, rules, problem });
    patterns.push(...rules.names);
  }
  // One of the names has no folder, so at least that one was tried.
  const first = refused[0] as (typeof refused)[number];
  const cure = `Change the rule, or let ${github.repository.login} bypass it`;
  return {
    ...first,
    renamedFor: null,
    problem: `${first.problem}, and no other branch name is allowed either. ${cure}`,
  };
}

function whyNoMessage(authorship: Authorship): string | null {
  const { conventions } = authorship;
  if (isAcceptable(ownMessage('Start work', authorship), conventions)) return null;
  return `a commit message ${demandsOnMessages(conventions).join(' and ')}, and no message that was tried for the first commit meets that rule`;
}
