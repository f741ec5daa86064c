import { isNotFound } from './client.ts';
import { type Connection, restRepo } from './connection.ts';

export interface Author {
  login: string;
  isBot: boolean;
}

/** REST calls a bot `name[bot]` and GraphQL calls it `name`. */
const bare = (login: string): string => login.toLowerCase().replace(/^@|\[bot\]$/g, '');

/** On line comments, REST calls Copilot's reviewer `Copilot`. */
function namesOf({ login, isBot }: Author): string[] {
  return isBot && login === 'Copilot' ? ['copilot', 'copilot-pull-request-reviewer'] : [bare(login)];
}

/** Why someone may not steer, or null if they may. */
export async function whyNotSteer(github: Connection, author: Author | null): Promise<string | null> {
  if (!author) return 'a deleted account';
  if (github.steerers.length > 0) {
    // A person can register the name that a listed bot has, so a bot must be listed as one.
    const isListed = github.steerers.some(
      (listed) => namesOf(author).includes(bare(listed)) && listed.endsWith('[bot]') === author.isBot,
    );
    return isListed ? null : 'not in LO_FEEDBACK_LOGINS';
  }
  if (author.isBot) return 'a bot that is not in LO_FEEDBACK_LOGINS';
  if (author.login === github.repository.login) return null;
  try {
    const { data } = await github.octokit.rest.repos.getCollaboratorPermissionLevel({
      ...restRepo(github),
      username: author.login,
    });
    return data.permission === 'admin' || data.permission === 'write' ? null : 'no write access';
  } catch (error) {
    if (isNotFound(error)) return 'no write access';
    throw error;
  }
}
