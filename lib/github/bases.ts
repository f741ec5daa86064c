// The branches that our pull requests would be merged into.
import type { Remote } from '../domain/world.ts';
import { CHECKS, CHECKS_FINGERPRINT, type CheckedCommit, readChecks } from './checks.ts';
import { graphql } from './client.ts';
import { type Connection, fullName, restRepo } from './connection.ts';
import { REQUIRED_CHECKS } from './required-checks.ts';

const BASE_CHECKS = `query BaseChecks($owner: String!, $repo: String!, $base: String!, $checksAfter: String) {
  repository(owner: $owner, name: $repo) { ref(qualifiedName: $base) { target { ... on Commit { ${CHECKS} } } } }
}`;

/** Fields of a Repository, `base0` and so on, that change with each branch's commit, checks and rules. */
export function baseFingerprints(branches: string[]): string {
  // A JSON string is a GraphQL string too.
  const field = (branch: string, index: number): string =>
    `base${index}: ref(qualifiedName: ${JSON.stringify(`refs/heads/${branch}`)}) {
      target { oid ... on Commit { ${CHECKS_FINGERPRINT} } } ${REQUIRED_CHECKS}
    }`;
  return branches.map(field).join('\n');
}

export async function readBases(github: Connection, branches: string[]): Promise<Remote['bases']> {
  type Data = { repository: { ref: { target: CheckedCommit } | null } };
  const bases = [];
  for (const branch of branches) {
    const read = async (checksAfter?: string): Promise<CheckedCommit | undefined> => {
      const variables = { ...restRepo(github), base: `refs/heads/${branch}`, checksAfter };
      const { data, checksForbidden } = await graphql<Data>(github.octokit, BASE_CHECKS, variables);
      return checksForbidden ? undefined : data.repository.ref?.target;
    };
    bases.push({ repo: fullName(github.repository), branch, checks: await readChecks(await read(), read) });
  }
  return bases;
}
