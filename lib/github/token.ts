// What a GitHub token must be able to do, and what its owner is told when it cannot.

import { ServiceError } from '../domain/errors.ts';
import { withDeadline, withRetries } from '../machine/retry.ts';
import { fullName, type Repository } from './connection.ts';

const TIMEOUT_MS = 30_000;

export const WANTED_TOKEN = 'a classic token with the repo and workflow scopes';
/** `gh auth login` alone may leave out the workflow scope. */
export const GH_LOGIN = '`gh auth login --scopes workflow`';

const addScope = (scope: string): string =>
  `Add it to the token, or if the token is gh's, run \`gh auth refresh --scopes ${scope}\``;

/** Why nothing can be pushed with this token, or null. It writes nothing. */
export async function whyCannotPush(repository: Repository, token: string): Promise<string | null> {
  const { login, canPush, scopes, cloneUrl } = repository;
  const name = fullName(repository);
  if (!canPush) return `${login} may not push to ${name}. Use the token of someone with write access`;
  if (scopes && !scopes.some((scope) => ['repo', 'public_repo'].includes(scope))) {
    return `The token lacks the repo scope. ${addScope('repo')}`;
  }
  // The API says what the user may do, and nothing says what a fine-grained token may.
  if (await withRetries(() => acceptsPush(cloneUrl, token))) return null;
  return `${login} may push to ${name}, but GitHub takes no push with this token. Unless the repository is archived, use ${WANTED_TOKEN}`;
}

/** The request that a push starts with. It lists the branches, and is refused to a token that may not push. */
function acceptsPush(cloneUrl: string, token: string): Promise<boolean> {
  const headers = { authorization: `Basic ${btoa(`x-access-token:${token}`)}` };
  return withDeadline(TIMEOUT_MS, async (signal) => {
    const response = await fetch(`${cloneUrl}/info/refs?service=git-receive-pack`, { headers, signal }).catch(
      () => null,
    );
    await response?.body?.cancel();
    if (response && (response.ok || [401, 403, 404].includes(response.status))) return response.ok;
    throw new ServiceError('GitHub', 'temporary', response ? `HTTP ${response.status}` : 'no answer');
  });
}

/** What such a token cannot do would show only hours later, when the work has been paid for. */
export function tokenWarning({ scopes }: Repository): string | null {
  if (scopes?.includes('workflow')) return null;
  return scopes
    ? `without the workflow scope, a change to .github/workflows cannot be pushed. ${addScope('workflow')}`
    : `a fine-grained token has no permission for checks, and where they cannot be read, nothing leaves draft. Use ${WANTED_TOKEN}`;
}
