import { findIssue } from './issue-refs.ts';
import { type IssueSummary, SUMMARY, type SummaryNode, toSummary } from './issue-summary.ts';
import type { Planner } from './planner.ts';
import { type Relation, readRelations } from './relations.ts';
import { type Connection, nextCursor, PAGE_INFO, type PageRequest } from './requests.ts';

export interface IssueDetails {
  issue: IssueSummary & { description: string; archived: boolean };
  relations: { relation: string; identifier: string; title: string; status: string }[];
  comments: {
    id: string;
    replyTo: string | null;
    author: string | null;
    createdAt: string;
    body: string;
    quotedText?: string;
  }[];
  nextCursor: string | null;
}

interface CommentNode {
  id: string;
  body: string;
  createdAt: string;
  parentId: string | null;
  quotedText: string | null;
  user: { displayName: string } | null;
  externalUser: { name: string } | null;
  botActor: { name: string | null } | null;
}

type IssueNode = SummaryNode & {
  description: string | null;
  archivedAt: string | null;
  comments: Connection<CommentNode>;
};

/** Linear names a relation from its source only. These are its names as seen from each end. */
const FROM_SOURCE: Record<string, string> = { duplicate: 'duplicate of' };
const FROM_TARGET: Record<string, string> = { blocks: 'blocked by', duplicate: 'duplicated by' };

const ISSUE = `query PlanningIssue($id: String!, $first: Int, $after: String) {
  issue(id: $id) {
    ${SUMMARY} description archivedAt
    comments(first: $first, after: $after) {
      nodes { id body quotedText createdAt parentId user { displayName } externalUser { name } botActor { name } }
      ${PAGE_INFO}
    }
  }
}`;

export async function getIssue(planner: Planner, input: PageRequest & { issue: string }): Promise<IssueDetails> {
  const { id } = await findIssue(planner, input.issue);
  const [{ issue }, incoming, outgoing] = await Promise.all([
    planner.api.request<{ issue: IssueNode }>(ISSUE, { id, first: input.limit, after: input.cursor }),
    readRelations(planner, id, 'inverseRelations'),
    readRelations(planner, id, 'relations'),
  ]);
  // Afterwards, so that it sees any edit that the page holds.
  const visible = await planner.visibleComments?.(id);
  const shown = issue.comments.nodes.filter((comment) => visible?.includes(comment.id) ?? true);
  const comments = shown.map(({ id, parentId, user, externalUser, botActor, createdAt, body, quotedText }) => {
    const author = user?.displayName ?? externalUser?.name ?? botActor?.name ?? null;
    return { id, replyTo: parentId, author, createdAt, body, ...(quotedText && { quotedText }) };
  });
  return {
    issue: { ...toSummary(issue), description: issue.description ?? '', archived: issue.archivedAt !== null },
    relations: [...named(incoming, FROM_TARGET), ...named(outgoing, FROM_SOURCE)],
    comments: comments.reverse().sort((a, b) => a.createdAt.localeCompare(b.createdAt)),
    nextCursor: nextCursor(issue.comments),
  };
}

function named(relations: Relation[], names: Record<string, string>): IssueDetails['relations'] {
  return relations.map(({ type, other: { identifier, title, state } }) => ({
    relation: names[type] ?? type,
    identifier,
    title,
    status: state.name,
  }));
}
