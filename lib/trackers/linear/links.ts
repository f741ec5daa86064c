// What a ticket is linked to. It is read when an agent is briefed, and never by a probe.
import type { RelatedTicket, TicketLinks } from '../../domain/ticket.ts';
import { USER, type UserNode, whyNotSteer } from './comments.ts';
import { claimsOf, isTitled, type Linear } from './linear.ts';
import { readLists } from './lists.ts';
import { isWrittenBySteerers, type TriggerNode, triggerFields } from './trigger.ts';

/** More would crowd the prompt. The agent's Linear tools can list the rest. */
const MAX_RELATED = 15;
const PULL_URL = /^https?:\/\/[\w.:-]+\/[\w.-]+\/[\w.-]+\/pull\/\d+$/;

const LINKS = `query Links($id: String!) { issue(id: $id) {
  parent { id }
  children(first: ${MAX_RELATED}) { nodes { id } }
  attachments(first: 50) { nodes { title url creator { ${USER} } externalUserCreator { id } } }
  inverseRelations(first: 100) { nodes { type other: issue { id } } }
  relations(first: 100) { nodes { type other: relatedIssue { id } } }
} }`;

const RELATED = `${triggerFields(1)} state { name } attachments(first: 20) { nodes { url } }`;

interface AttachmentNode {
  title: string;
  url: string;
  creator: UserNode | null;
  externalUserCreator: { id: string } | null;
}

type Relations = { nodes: { type: string; other: { id: string } }[] };

interface LinksNode {
  parent: { id: string } | null;
  children: { nodes: { id: string }[] };
  attachments: { nodes: AttachmentNode[] };
  inverseRelations: Relations;
  relations: Relations;
}

type RelatedNode = TriggerNode & { state: { name: string }; attachments: { nodes: { url: string }[] } };

export async function readLinks(linear: Linear, key: string): Promise<TicketLinks> {
  const { issue } = await linear.api.request<{ issue: LinksNode }>(LINKS, { id: key });
  const attachments = issue.attachments.nodes
    .filter((one) => !claimsOf(linear).some((claim) => isTitled(one, claim)))
    .map((node) => toAttachment(node, linear));
  return { attachments, related: await readRelated(linear, issue) };
}

/** An integration makes its address itself, but may take its title from a customer's message. */
function toAttachment(node: AttachmentNode, linear: Linear): TicketLinks['attachments'][number] {
  const { title, url, creator, externalUserCreator } = node;
  if (!whyNotSteer(creator, externalUserCreator !== null, linear)) return { title, url };
  const isIntegration = !externalUserCreator && (creator === null || creator.app);
  return { title: null, url: isIntegration || PULL_URL.test(url) ? url : null };
}

async function readRelated(
  linear: Linear,
  { parent, children, inverseRelations, relations }: LinksNode,
): Promise<RelatedTicket[]> {
  const ofType = (wanted: string, { nodes }: Relations): string[] =>
    nodes.filter(({ type }) => type === wanted).map(({ other }) => other.id);
  const idsByRelation: [RelatedTicket['relation'], string[]][] = [
    ['parent', parent ? [parent.id] : []],
    ['blocker', ofType('blocks', inverseRelations)],
    ['sub-issue', children.nodes.map(({ id }) => id)],
    ['related', [...ofType('related', inverseRelations), ...ofType('related', relations)]],
  ];
  const wanted = idsByRelation.flatMap(([relation, ids]) => ids.map((id) => ({ relation, id }))).slice(0, MAX_RELATED);
  if (wanted.length === 0) return [];

  const filter = { id: { in: wanted.map(({ id }) => id) } };
  const { issues } = await readLists<{ issues: RelatedNode[] }>(linear.api, 'Related', {
    issues: { field: 'issues', first: wanted.length, select: RELATED, filter, includeArchived: true },
  });
  return wanted.flatMap(({ relation, id }) => {
    const node = issues.find((one) => one.id === id);
    if (!node) return [];
    // Nobody has handed these tickets to an agent, so only the words of those who may steer are passed on.
    const text = isWrittenBySteerers(node, linear) ? { title: node.title, description: node.description ?? '' } : null;
    const pullUrls = node.attachments.nodes.map(({ url }) => url).filter((url) => PULL_URL.test(url));
    return { relation, label: node.identifier, column: node.state.name, text, pullUrls };
  });
}
