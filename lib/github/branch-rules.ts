import type { BranchRules, Pattern } from '../domain/rules.ts';
import { graphql } from './client.ts';
import { type Connection, restRepo } from './connection.ts';

interface Rule {
  type: string;
  ruleset_id?: number;
  parameters?: object;
}

/** Each of these stops a direct push to a branch that exists. */
const AGAINST_UPDATES = ['update', 'pull_request', 'merge_queue', 'required_status_checks', 'required_deployments'];
const RESTRICTIONS = ['creation', 'branch_name_pattern', ...AGAINST_UPDATES];

/** The branch need not exist. Classic protection can be read only if it does. */
export async function readBranchRules(github: Connection, branch: string): Promise<BranchRules> {
  const [rules, classic] = await Promise.all([readRulesets(github, branch), readProtection(github, branch)]);
  // Nothing is ever pushed to the base, so its restrictions are not worth a request.
  const binding = branch === github.repository.base ? [] : await bindingRestrictions(github, rules);
  const having = (some: Rule[], ...types: string[]): Rule[] => some.filter(({ type }) => types.includes(type));
  const patterns = (some: Rule[]): Pattern[] => some.flatMap(({ parameters }) => (parameters as Pattern) ?? []);
  return {
    signatures: having(rules, 'required_signatures').length > 0 || classic?.requiresSignatures === true,
    linearHistory: having(rules, 'required_linear_history').length > 0 || classic?.requiresLinearHistory === true,
    messages: patterns(having(rules, 'commit_message_pattern')),
    emails: patterns(having(rules, 'commit_author_email_pattern', 'committer_email_pattern')),
    names: patterns(having(binding, 'branch_name_pattern')),
    forbidsCreation: having(binding, 'creation').length > 0,
    forbidsUpdates: having(binding, ...AGAINST_UPDATES).length > 0,
  };
}

/** A private repository on the free plan answers 403, and an older Enterprise Server 404. Neither has rulesets. */
async function readRulesets(github: Connection, branch: string): Promise<Rule[]> {
  const { octokit } = github;
  try {
    return await octokit.paginate(octokit.rest.repos.getBranchRules, { ...restRepo(github), branch, per_page: 100 });
  } catch (error) {
    if ([403, 404].includes((error as { status: number }).status)) return [];
    throw error;
  }
}

type Protection = { requiresSignatures: boolean; requiresLinearHistory: boolean } | null | undefined;

async function readProtection(github: Connection, branch: string): Promise<Protection> {
  const { data } = await graphql<{ repository: { ref: { refUpdateRule: Protection } | null } }>(
    github.octokit,
    `query Protection($owner: String!, $repo: String!, $ref: String!) {
      repository(owner: $owner, name: $repo) {
        ref(qualifiedName: $ref) { refUpdateRule { requiresSignatures requiresLinearHistory } }
      }
    }`,
    { ...restRepo(github), ref: `refs/heads/${branch}` },
  );
  return data.repository.ref?.refUpdateRule;
}

/** GitHub lists a rule even to someone who may bypass it. Only its ruleset says who may. */
async function bindingRestrictions(github: Connection, rules: Rule[]): Promise<Rule[]> {
  const restrictions = rules.filter(({ type }) => RESTRICTIONS.includes(type));
  const bypassed = new Set<number | undefined>();
  for (const id of new Set(restrictions.flatMap(({ ruleset_id }) => ruleset_id ?? []))) {
    const { data } = await github.octokit.rest.repos.getRepoRuleset({ ...restRepo(github), ruleset_id: id });
    if (['always', 'exempt'].includes(data.current_user_can_bypass ?? 'never')) bypassed.add(id);
  }
  return restrictions.filter(({ ruleset_id }) => !bypassed.has(ruleset_id));
}

/** GitHub's word for why it does not accept a pushed commit's signature, such as `unknown_key`. */
export async function whyUnverified(github: Connection, commit: string): Promise<string | null> {
  const { data } = await github.octokit.rest.git.getCommit({ ...restRepo(github), commit_sha: commit });
  return data.verification.verified ? null : data.verification.reason;
}
