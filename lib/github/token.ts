// What a GitHub token must be able to do, and what its owner is told when it cannot.

import { fullName, type Repository } from './connection.ts';

export const WANTED_TOKEN = 'a classic token with the repo and workflow scopes';
/** `gh auth login` alone may leave out the workflow scope. */
export const GH_LOGIN = '`gh auth login --scopes workflow`';

const addScope = (scope: string): string =>
  `Add it to the token, or if the token is gh's, run \`gh auth refresh --scopes ${scope}\``;

/** Why nothing can be pushed, as far as the API says. It knows the user's rights, and not a fine-grained token's. */
export function whyCannotPush(repository: Repository): string | null {
  const { login, botId, canPush, scopes } = repository;
  if (botId) return null;
  if (!canPush) return `${login} may not push to ${fullName(repository)}. Use the token of someone with write access`;
  const lacksScope = scopes && !scopes.some((scope) => ['repo', 'public_repo'].includes(scope));
  return lacksScope ? `The token lacks the repo scope. ${addScope('repo')}` : null;
}

/** What such a token cannot do would show only hours later, when the work has been paid for. */
export function tokenWarning({ botId, scopes }: Repository): string | null {
  if (botId || scopes?.includes('workflow')) return null;
  return scopes
    ? `without the workflow scope, a change to .github/workflows cannot be pushed. ${addScope('workflow')}`
    : `a fine-grained token may be unable to read checks, in which case pull requests stay drafts. Use ${WANTED_TOKEN}`;
}
