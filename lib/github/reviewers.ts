// Through REST, which adds to the reviewers. GraphQL would need the `read:org` scope to name a team.
import { ServiceError } from '../domain/errors.ts';
import type { ReviewRequests } from '../domain/pull.ts';
import { isNotFound } from './client.ts';
import { type Connection, restRepo } from './connection.ts';

const KINDS: Record<string, ReviewRequests['events'][number]['kind']> = {
  ready_for_review: 'ready',
  review_requested: 'asked',
  review_request_removed: 'removed',
};

interface IssueEvent {
  event: string;
  requested_reviewer?: { login: string } | null;
  requested_team?: { slug: string } | null;
}

export async function readReviewRequests(github: Connection, number: number): Promise<ReviewRequests> {
  const { octokit } = github;
  const repo = restRepo(github);
  const ofUser = ({ login }: { login: string }): string => login.toLowerCase();
  const ofTeam = ({ slug }: { slug: string }): string => `${repo.owner}/${slug}`.toLowerCase();
  const { data } = await octokit.rest.pulls.get({ ...repo, pull_number: number });
  const events = await octokit.paginate(octokit.rest.issues.listEvents, {
    ...repo,
    issue_number: number,
    per_page: 100,
  });
  return {
    author: ofUser(data.user),
    pending: [...(data.requested_reviewers ?? []).map(ofUser), ...(data.requested_teams ?? []).map(ofTeam)],
    events: (events as IssueEvent[]).flatMap(({ event, requested_reviewer: user, requested_team: team }) => {
      const kind = KINDS[event];
      return kind ? [{ kind, reviewer: user ? ofUser(user) : team ? ofTeam(team) : null }] : [];
    }),
  };
}

/** One at a time, because GitHub refuses a whole list for one name in it. */
export async function requestReview(github: Connection, number: number, reviewer: string): Promise<void> {
  const repo = restRepo(github);
  const [organisation, team] = reviewer.split('/');
  if (team && organisation !== repo.owner.toLowerCase()) {
    throw new ServiceError('GitHub', 'refused', `only a team of ${repo.owner} can be asked`);
  }
  const who = team ? { team_reviewers: [team] } : { reviewers: [reviewer] };
  await github.octokit.rest.pulls.requestReviewers({ ...repo, pull_number: number, ...who });
}

/** Null if the account is gone. */
export async function loginOf({ octokit }: Connection, accountId: number): Promise<string | null> {
  try {
    return (await octokit.rest.users.getById({ account_id: accountId })).data.login;
  } catch (error) {
    if (isNotFound(error)) return null;
    throw error;
  }
}
