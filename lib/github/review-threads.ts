import type { ReviewThread } from '../domain/pull.ts';
import { graphql } from './client.ts';
import { type Connection, restRepo } from './connection.ts';
import { allPages, PAGE_INFO, type Page } from './pages.ts';

const THREADS = `query ReviewThreads($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      ${PAGE_INFO} nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId } } }
    }
  } }
}`;

const RESOLVE = 'mutation Resolve($id: ID!) { resolveReviewThread(input: { threadId: $id }) { clientMutationId } }';

interface ThreadNode {
  id: string;
  isResolved: boolean;
  comments: { nodes: { fullDatabaseId: string }[] };
}

/** Only GraphQL can resolve a thread, and by an id that no comment carries. One that is resolved or gone is left. */
export async function resolveThread(github: Connection, number: number, thread: ReviewThread): Promise<void> {
  type Data = { repository: { pullRequest: { reviewThreads: Page<ThreadNode> } } };
  const read = async (after?: string): Promise<Page<ThreadNode>> => {
    const { data } = await graphql<Data>(github.octokit, THREADS, { ...restRepo(github), number, after });
    return data.repository.pullRequest.reviewThreads;
  };
  const nodes = await allPages(await read(), read);
  const node = nodes.find(({ comments }) => comments.nodes[0]?.fullDatabaseId === thread.id);
  if (node && !node.isResolved) await graphql(github.octokit, RESOLVE, { id: node.id });
}
