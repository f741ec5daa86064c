import { type Comment, limitBody, oldestFirst } from '../../domain/comment.ts';
import type { TicketDetails } from '../../domain/ticket.ts';
import { answerId, isDerivedId } from './ids.ts';
import { blockers, ISSUE, type IssueNode, toTicket } from './issue.ts';
import type { Linear } from './linear.ts';
import { readLists } from './lists.ts';
import { COMMENT, type CommentNode, hearComment, notesIn } from './notes.ts';

interface FullIssueNode extends IssueNode {
  description: string | null;
  branchName: string;
  labels: { nodes: { name: string }[] };
  attachments: { nodes: { title: string }[] };
}

const FULL_ISSUE = `${ISSUE} description branchName ${blockers(100)}
  labels(first: 50) { nodes { name } } attachments(first: 100) { nodes { title } }`;

/** A ticket as it stands now, or null if it is gone. */
export async function readBrief(linear: Linear, key: string): Promise<TicketDetails | null> {
  const { issues, comments } = await readLists<{ issues: FullIssueNode[]; comments: CommentNode[] }>(
    linear.api,
    'Brief',
    {
      issues: { field: 'issues', first: 1, select: FULL_ISSUE, filter: { id: { eq: key } }, includeArchived: true },
      comments: { field: 'comments', first: 100, select: COMMENT, filter: { issue: { id: { eq: key } } } },
    },
  );
  const [issue] = issues;
  if (!issue) return null;
  const ids = new Set(comments.map(({ id }) => id));
  const theirs = notesIn(comments.map((node) => hearComment(node, linear)));
  const ours = comments
    .filter(({ id }) => isDerivedId(id))
    .map(
      ({ id, body, createdAt }): Comment => ({
        id,
        author: 'you',
        body: limitBody(body).body,
        createdAt: Date.parse(createdAt),
      }),
    );
  return {
    ...toTicket(issue, linear.board),
    claimed: issue.attachments.nodes.some(({ title }) => title === linear.claim.title),
    description: issue.description ?? '',
    labels: issue.labels.nodes.map(({ name }) => name),
    branch: issue.branchName,
    thread: [...theirs, ...ours].sort(oldestFirst),
    unanswered: theirs.filter(({ id }) => !ids.has(answerId(id))).sort(oldestFirst),
  };
}

/** The id of the ticket that people call `label`. */
export async function findKey({ api }: Linear, label: string): Promise<string> {
  const query = 'query FindKey($id: String!) { issue(id: $id) { id } }';
  return (await api.request<{ issue: { id: string } }>(query, { id: label })).issue.id;
}
