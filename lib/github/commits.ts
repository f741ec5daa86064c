import type { Commit } from '../domain/stats.ts';
import { graphql } from './client.ts';
import { type Connection, restRepo } from './connection.ts';
import { allPages, PAGE_INFO, type Page } from './pages.ts';

const QUERY = `query Commits($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
    commits(first: 100, after: $after) { ${PAGE_INFO} nodes { commit { oid parents(first: 2) { nodes { oid } } } } }
  } }
}`;

type Commits = Page<{ commit: { oid: string; parents: { nodes: { oid: string }[] } } }>;

/** A pull request's commits, oldest first. GitHub lists 250 at most. */
export async function readCommits(github: Connection, number: number): Promise<Commit[]> {
  const read = async (after?: string): Promise<Commits> => {
    const variables = { ...restRepo(github), number, after };
    const { data } = await graphql<{ repository: { pullRequest: { commits: Commits } } }>(
      github.octokit,
      QUERY,
      variables,
    );
    return data.repository.pullRequest.commits;
  };
  const nodes = await allPages(await read(), read);
  return nodes.map(({ commit }) => ({ sha: commit.oid, parents: commit.parents.nodes.map(({ oid }) => oid) }));
}
