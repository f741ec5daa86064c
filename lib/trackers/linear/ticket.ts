import type { Comment } from '../../domain/comment.ts';
import type { TicketDetails } from '../../domain/ticket.ts';
import { limitBody, oldestFirst } from '../../plan/comments.ts';
import { CLOSED_TYPES } from './board.ts';
import { COMMENT, type CommentNode, copyOf, onIssues, readWholeThread, thoseThatSteer } from './comments.ts';
import { DELEGATION, type DelegationNode, readDelegation } from './delegation.ts';
import { attachments, blockers, ISSUE, type IssueNode, toTicket } from './issue.ts';
import { answerId, fullLabelName, isDerivedId, type Linear } from './linear.ts';
import { readLists } from './lists.ts';
import { withSessions } from './sessions.ts';
import { SUB_ISSUE, type SubIssueNode, subIssueList, withSubIssues } from './sub-issues.ts';
import { readTrigger, type TriggerNode, triggerFields } from './trigger.ts';

interface FullIssueNode extends Omit<IssueNode, 'description'>, TriggerNode, DelegationNode {
  branchName: string;
  parent: { parent: { id: string } | null } | null;
  labels: { nodes: { name: string; parent: { name: string } | null }[] };
}

const FULL_ISSUE = `${ISSUE} branchName parent { parent { id } } ${blockers(100)} ${attachments(100)} ${triggerFields(50, 'name parent { name }')}`;

/** A ticket as it stands now, or null if it is gone. Its comments go through the same readers as a probe's. */
export async function readTicket(linear: Linear, key: string, copyFor?: string): Promise<TicketDetails | null> {
  const select = linear.board.agent ? `${FULL_ISSUE} ${DELEGATION}` : FULL_ISSUE;
  const { issues, subIssues, comments } = await readLists<{
    issues: FullIssueNode[];
    subIssues: SubIssueNode[];
    comments: CommentNode[];
  }>(linear.api, 'Brief', {
    issues: { field: 'issues', first: 1, select, filter: { id: { eq: key } }, includeArchived: true },
    subIssues: {
      ...subIssueList(linear, { id: { eq: key } }),
      first: 25,
      select: `${SUB_ISSUE} ${blockers(10)}`,
      onOverflow() {},
    },
    // Of a list that is too long, the newest are read. That is more than a prompt holds, and includes their answers.
    comments: {
      field: 'comments',
      first: 100,
      select: COMMENT,
      filter: onIssues({ id: { eq: key } }),
      onOverflow() {},
    },
  });
  const [issue] = issues;
  if (!issue) return null;
  const ids = new Set(comments.map(({ id }) => id));
  const read = withSessions(readWholeThread(comments, linear), linear.lastSessions?.());
  const theirs = thoseThatSteer(read)
    .filter((one) => one.key === key && one.place !== 'stop')
    .map((one) => (copyFor ? copyOf(one, copyFor) : one));
  const delegation = readDelegation(issue, linear);
  const inText = CLOSED_TYPES.includes(issue.state.type) ? [] : thoseThatSteer([readTrigger(issue, linear)]);
  const ours = comments
    .filter(({ id }) => isDerivedId(id))
    .map(({ id, body, createdAt }): Comment => {
      return { id, author: 'you', body: limitBody(body).body, createdAt: Date.parse(createdAt), isOurs: true };
    });
  return {
    ...withSubIssues(toTicket(issue, linear), subIssues, subIssues, linear),
    ...(delegation && !ids.has(answerId(delegation.request.id)) && { delegation }),
    description: issue.description ?? '',
    labels: issue.labels.nodes.map(({ name, parent }) => fullLabelName(name, parent?.name)),
    branch: issue.branchName,
    ancestors: [issue.parent, issue.parent?.parent].filter(Boolean).length,
    thread: [...theirs, ...ours].sort(oldestFirst),
    unanswered: [...theirs, ...inText].filter(({ id }) => !ids.has(answerId(id))).sort(oldestFirst),
  };
}

/** The id of the ticket that people call `label`. */
export async function findKey({ api }: Linear, label: string): Promise<string> {
  const query = 'query FindKey($id: String!) { issue(id: $id) { id } }';
  return (await api.request<{ issue: { id: string } }>(query, { id: label })).issue.id;
}
