import { type Connection, fullName, restRepo } from './connection.ts';
import { isOurAccount } from './logins.ts';
import { readOrigin } from './markers.ts';

/** The open pull requests that would be ours, but for the login that opened them. */
export async function readPullsOfOtherLogins(github: Connection): Promise<{ number: number; login: string }[]> {
  const { octokit, repository, tag } = github;
  const pulls = await octokit.paginate(octokit.rest.pulls.list, { ...restRepo(github), state: 'open', per_page: 100 });
  return pulls.flatMap(({ number, title, body, head, user }) => {
    if (!user || head.repo?.full_name !== fullName(repository)) return [];
    if (isOurAccount(repository, { login: user.login, isBot: user.type === 'Bot' })) return [];
    return readOrigin({ number, title, body: body ?? '', branch: head.ref }, tag)
      ? [{ number, login: user.login }]
      : [];
  });
}
