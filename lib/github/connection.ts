import type { Octokit } from '@octokit/rest';
import { UsageError } from '../domain/errors.ts';
import { graphql, isNotFound } from './client.ts';
import { botLogin } from './logins.ts';

/** What GitHub says of the token and the repository. It is read once, at start. */
export interface Repository {
  /** An App's ends in `[bot]`. */
  login: string;
  /** The id of an App's account. Absent for a person. */
  botId?: number;
  /** The pull requests and markers of these are ours too. */
  formerLogins?: string[];
  /** Null for a token that has no scopes: a fine-grained one, or an app's. */
  scopes: string[] | null;
  id: number;
  owner: string;
  name: string;
  url: string;
  cloneUrl: string;
  base: string;
  /** The user's own right. The token may have less. It says nothing of an App. */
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

type Account = Pick<Repository, 'login' | 'botId' | 'scopes'>;

export async function readUser(octokit: Octokit): Promise<Account> {
  const { data, headers } = await octokit.rest.users.getAuthenticated();
  return { login: data.login, scopes: headers['x-oauth-scopes']?.split(/,\s*/) ?? null };
}

/** REST does not tell an App's token whose it is. */
export async function readBot(octokit: Octokit): Promise<Account> {
  type Data = { viewer: { login: string; databaseId: number } };
  const { viewer } = (await graphql<Data>(octokit, 'query Viewer { viewer { login databaseId } }', {})).data;
  return { login: botLogin(viewer.login), botId: viewer.databaseId, scopes: null };
}

export async function readRepository(
  octokit: Octokit,
  wanted: string,
  base: string | undefined,
  readAccount = readUser,
): Promise<Repository> {
  const [owner = '', repo = ''] = wanted.split('/');
  const account = await readAccount(octokit);
  const { data } = await octokit.rest.repos.get({ owner, repo }).catch((error) => {
    if (!isNotFound(error)) throw error;
    throw new UsageError(
      `The repository is "${wanted}", which ${account.login}'s token cannot see. Check LO_GITHUB_REPO, the checkout's origin, and GITHUB_TOKEN`,
    );
  });
  if (base) await checkBranch(octokit, data.owner.login, data.name, base, data.default_branch);
  return {
    ...account,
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
