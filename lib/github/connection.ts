import type { Octokit } from '@octokit/rest';
import { UsageError } from '../domain/errors.ts';
import { isNotFound } from './client.ts';

/** What GitHub says of the token and the repository. It is read once, at start. */
export interface Repository {
  login: string;
  /** Null for a token that has no scopes: a fine-grained one, or an app's. */
  scopes: string[] | null;
  id: number;
  owner: string;
  name: string;
  url: string;
  cloneUrl: string;
  base: string;
  /** The user's own right. The token may have less. */
  canPush: boolean;
}

/** Everything that reading from and writing to one repository needs. */
export interface Connection {
  octokit: Octokit;
  apiUrl: string;
  repository: Repository;
  /** LO_OWNER. */
  tag: string | undefined;
  /** LO_FEEDBACK_LOGINS. */
  steerers: string[];
  redact(text: string): string;
}

export function fullName({ owner, name }: Repository): string {
  return `${owner}/${name}`;
}

export function restRepo({ repository }: Connection): { owner: string; repo: string } {
  return { owner: repository.owner, repo: repository.name };
}

export async function readRepository(octokit: Octokit, wanted: string, base: string | undefined): Promise<Repository> {
  const [owner = '', repo = ''] = wanted.split('/');
  const user = await octokit.rest.users.getAuthenticated();
  const { data } = await octokit.rest.repos.get({ owner, repo }).catch((error) => {
    if (!isNotFound(error)) throw error;
    throw new UsageError(
      `The repository is "${wanted}", which ${user.data.login}'s token cannot see. Check LO_GITHUB_REPO, the checkout's origin, and GITHUB_TOKEN`,
    );
  });
  if (base) await checkBranch(octokit, data.owner.login, data.name, base, data.default_branch);
  return {
    login: user.data.login,
    scopes: user.headers['x-oauth-scopes']?.split(/,\s*/) ?? null,
    id: Number(data.id),
    owner: data.owner.login,
    name: data.name,
    url: data.html_url,
    cloneUrl: data.clone_url,
    base: base ?? data.default_branch,
    canPush: data.permissions?.push === true,
  };
}

async function checkBranch(
  octokit: Octokit,
  owner: string,
  name: string,
  branch: string,
  fallback: string,
): Promise<void> {
  const { repository } = await octokit.graphql<{ repository: { ref: object | null } }>(
    `query Branch($owner: String!, $name: String!, $ref: String!) {
      repository(owner: $owner, name: $name) { ref(qualifiedName: $ref) { target { oid } } }
    }`,
    { owner, name, ref: `refs/heads/${branch}` },
  );
  if (!repository.ref) {
    throw new UsageError(
      `LO_BASE is "${branch}", but ${owner}/${name} has no such branch. Its default branch is: ${fallback}`,
    );
  }
}
